#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "acquisition/simulator/renderer.hpp"
#include "calibration/solve/solve.hpp"

namespace sheetlight::test {

using Poses = std::vector<Eigen::Isometry3d>;  ///< Each is a camera_from_board.

/// A simulated rig with a board in front of it, for calibration's tests and benchmarks.
class Studio {
 public:
  Studio(Rig rig, std::string_view spec, std::uint64_t seed = 1, double margin_mm = 8);

  /// Tilted every way, and with the stripe of `laser` across the board.
  [[nodiscard]] Poses poses(int count, int laser = 0) const;
  /// The board riding on the stage, at `count` stops to either side of the middle of the picture.
  [[nodiscard]] Poses ride(int count, double step, double from_axis_mm = 20) const;

  /// In room light, or with a laser in `stripe_ambient_level`.
  [[nodiscard]] Image photograph(const Eigen::Isometry3d& pose, std::optional<int> laser = {});
  calibration::Observations observe(const Poses& poses, std::optional<int> laser = {});
  /// The camera and each laser from `count` poses, then the motion from five stops. Throws when one fails.
  calibration::Result calibrate(int count = 12);

  /// Where a board point truly appears.
  [[nodiscard]] Eigen::Vector2d true_pixel(const Eigen::Isometry3d& pose, int id) const;
  /// The mean square distance, over its working volume, from what `rig` measures to the truth.
  [[nodiscard]] double true_error_mm2(const Rig& rig) const;

  Rig truth;
  calibration::Board board;
  sim::Board card;
  sim::RenderOptions render;
  double ambient_level = 200;
  double stripe_ambient_level = 0;
  std::optional<double> wall_mm;  ///< The depth of a white wall behind the board.
  bool twins = true;              ///< Whether each stripe picture comes with one of the board alone.
  /// When set, nothing is rendered: observations are the true pixels with this much normal noise.
  std::optional<double> noise_px;
  /// With `noise_px`: the board is part of a cylinder, and its pattern's left and right edges stand this much
  /// behind its middle.
  double bow_mm = 0;

 private:
  [[nodiscard]] double rise_mm(double x_mm) const;
  calibration::View compute(const Eigen::Isometry3d& pose, std::optional<int> laser);

  std::uint64_t seed_;
  std::mt19937_64 random_;
  std::int64_t frame_ = 0;
  Eigen::Vector2d first_point_mm_ = Eigen::Vector2d::Zero();  // on the card
};

struct BallErrors {
  double diameter_mm = 0;  ///< Of the worse ball.
  double spacing_mm = 0;
};

/// Scans two 25.4 mm balls 60 mm apart, pictured by sim::accuracy_rig(), with `rig` in its place.
BallErrors scan_balls(const Rig& rig);

}  // namespace sheetlight::test
