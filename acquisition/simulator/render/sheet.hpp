#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "acquisition/simulator/render/render_context.hpp"

namespace sheetlight::sim {

/// The laser light in each pixel of a frame, as a share of the laser's level. Few pixels have any, so
/// they are listed too.
class LaserLight {
 public:
  /// Makes it dark, in time that grows with the lit pixels only.
  void reset(int width, int height);
  void add(int x, int y, float light);
  void scale(float factor);
  /// By a Gaussian.
  void blur(double sigma_px);

  [[nodiscard]] float at(int x, int y) const { return plane_[y * width_ + x]; }
  [[nodiscard]] const std::vector<Eigen::Vector2i>& lit() const { return lit_; }

 private:
  int width_ = 0;
  std::vector<float> plane_;
  std::vector<Eigen::Vector2i> lit_;
  std::vector<std::pair<Eigen::Vector2i, float>> sharp_;
};

/// How many standard deviations of a sheet's thickness are drawn.
inline constexpr double kSheetReach = 3.8;

/// One laser: a fan from its emitter, Gaussian across its thickness.
struct Sheet {
  Sheet(const Laser& laser, const std::optional<Eigen::Vector3d>& emitter_mm, const Optics& optics,
        const RenderOptions& options);

  /// The sheet where it passes a point.
  struct Section {
    double sigmas = 0;  ///< Of that point, from the sheet's middle.
    double peak = 1;    ///< The light in its middle, which is 1 at the focus.

    [[nodiscard]] double light() const { return peak * std::exp(-sigmas * sigmas / 2); }
  };
  [[nodiscard]] Section at(const Eigen::Vector3d& point_mm) const;

  Eigen::Vector3d normal;
  double distance_mm;
  Eigen::Vector3d emitter;
  bool across;
  std::vector<Eigen::Vector3d> fan;  ///< Directions a few pixels apart, over all that the frame sees.
  double waist_mm;                   ///< Its sigma at the focus.
  double reach_mm;                   ///< From its plane, beyond which the frame sees none of its light.

 private:
  [[nodiscard]] double bend_mm(const Eigen::Vector3d& point_mm) const;
  [[nodiscard]] double sigma_mm(const Eigen::Vector3d& point_mm) const;

  Eigen::Vector3d bow_;
  double divergence_;
  double focus_mm_ = 0;
};

}  // namespace sheetlight::sim
