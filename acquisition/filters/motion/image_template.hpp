#pragma once

#include <optional>

#include <Eigen/Core>

#include "core/image/image_view.hpp"

namespace sheetlight::motion {

/// A square of a key frame that can be found again to a small fraction of a pixel, whatever the brightness
/// and contrast (inverse compositional Lucas-Kanade). Pictures are Mono8.
class ImageTemplate {
 public:
  static constexpr int kRadius = 10;

  /// Nothing at the picture's edge, or where the texture runs in only one direction.
  static std::optional<ImageTemplate> cut(const ImageView& picture, int x, int y);

  /// Whether it would lie inside `picture`. `shape` takes a step in the template to one in the picture.
  static bool fits(const ImageView& picture, const Eigen::Vector2d& centre, const Eigen::Matrix2d& shape);

  /// Where its centre is, starting within a few pixels of it. Nothing when the picture does not look like it.
  [[nodiscard]] std::optional<Eigen::Vector2d> find(const ImageView& picture, Eigen::Vector2d centre,
                                                    const Eigen::Matrix2d& shape) const;

 private:
  static constexpr int kSide = 2 * kRadius + 1;
  using Values = Eigen::Matrix<float, kSide * kSide, 1>;

  Values grey_;  ///< With a mean of 0 and a length of 1.
  /// The slopes of `grey_`, without the parts that a change of brightness or contrast would explain.
  Values slope_x_;
  Values slope_y_;
  Eigen::Matrix2d inverse_hessian_;
};

}  // namespace sheetlight::motion
