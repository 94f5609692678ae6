#pragma once

#include <vector>

#include <opencv2/core/mat.hpp>

#include "calibration/solve/bundle/bundle.hpp"
#include "core/base/progress.hpp"

namespace sheetlight::calibration {

/// The order of the unknowns in normal equations: a sight's own, and then, counted from 0 again, the shared.
namespace unknown {
inline constexpr int kPosition = 6;  ///< After the pose.
inline constexpr int kOwn = 7;
inline constexpr int kCamera = 0;
inline constexpr int kLine = kLensUnknowns;
inline constexpr int kStart = kLine + 6;
constexpr int sheet(std::size_t laser) { return kStart + 6 + 3 * static_cast<int>(laser); }
inline int bow(const Model& model, std::size_t board) { return sheet(model.sheets.size() + board); }
}  // namespace unknown

/// J'J, J'r and r'r of some residuals, each divided by its sigma and weighted by the loss.
struct NormalEquations {
  cv::Mat1d matrix;
  cv::Mat1d gradient;
  double squares = 0;
  int count = 0;

  explicit NormalEquations(int size) : matrix(size, size, 0.0), gradient(size, 1, 0.0) {}
};

/// Over a sight's own unknowns and the shared ones.
struct SightEquations {
  NormalEquations all;
  /// The part of `all` from each sheet's stripe, and last from the stage.
  std::vector<NormalEquations> parts;
};

struct Linearisation {
  std::vector<SightEquations> sights;
  cv::Mat1d priors;  ///< J'J over the shared unknowns.
};

/// Minimises the residuals. False when that fails.
bool adjust(Bundle& bundle, const Progress& progress);

/// At the bundle's present values, and with the camera's derivatives even when it is held.
Linearisation linearise(Bundle bundle);

}  // namespace sheetlight::calibration
