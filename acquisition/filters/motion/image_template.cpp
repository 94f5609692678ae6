#include "acquisition/filters/motion/image_template.hpp"

#include "core/vision/pixels/grey_pixels.hpp"

namespace sheetlight::motion {
namespace {

constexpr int kMostSteps = 10;
constexpr double kLeastCorrelation = 0.7;

}  // namespace

std::optional<ImageTemplate> ImageTemplate::cut(const ImageView& picture, int x, int y) {
  if (!fits(picture, {x, y}, Eigen::Matrix2d::Identity())) return std::nullopt;
  ImageTemplate square;
  for (int i = 0; i < kSide * kSide; ++i) {
    const std::uint8_t* pixel = picture.row(y + i / kSide - kRadius) + x + i % kSide - kRadius;
    const vision::Gradient gradient = vision::sobel(pixel, static_cast<int>(picture.stride_bytes()));
    square.grey_[i] = *pixel;
    square.slope_x_[i] = static_cast<float>(gradient.x) / 8;
    square.slope_y_[i] = static_cast<float>(gradient.y) / 8;
  }
  square.grey_.array() -= square.grey_.mean();
  const float length = square.grey_.norm();
  if (length < 1) return std::nullopt;
  square.grey_ /= length;
  for (Values* slope : {&square.slope_x_, &square.slope_y_}) {
    *slope = (slope->array() - slope->mean()) / length;
    *slope -= slope->dot(square.grey_) * square.grey_;
  }
  const double xx = square.slope_x_.squaredNorm();
  const double xy = square.slope_x_.dot(square.slope_y_);
  const double yy = square.slope_y_.squaredNorm();
  const double determinant = xx * yy - xy * xy;
  if (!(determinant > 0.04 * (xx + yy) * (xx + yy))) return std::nullopt;
  square.inverse_hessian_ << yy / determinant, -xy / determinant, -xy / determinant, xx / determinant;
  return square;
}

bool ImageTemplate::fits(const ImageView& picture, const Eigen::Vector2d& centre,
                         const Eigen::Matrix2d& shape) {
  const Eigen::Vector2d reach = kRadius * shape.cwiseAbs().rowwise().sum().array() + 1;
  return centre.x() >= reach.x() && centre.y() >= reach.y() && centre.x() + reach.x() <= picture.width - 1 &&
         centre.y() + reach.y() <= picture.height - 1;
}

std::optional<Eigen::Vector2d> ImageTemplate::find(const ImageView& picture, Eigen::Vector2d centre,
                                                   const Eigen::Matrix2d& shape) const {
  const auto pitch = static_cast<std::ptrdiff_t>(picture.stride_bytes());
  Values seen;
  for (int step = 0; step < kMostSteps && fits(picture, centre, shape); ++step) {
    for (int row = 0; row < kSide; ++row) {
      Eigen::Vector2d at = centre + shape * Eigen::Vector2d(-kRadius, row - kRadius);
      for (int column = 0; column < kSide; ++column, at += shape.col(0)) {
        const int left = static_cast<int>(at.x());
        const int top = static_cast<int>(at.y());
        const std::uint8_t* pixel = picture.data + top * pitch + left;
        const double upper = pixel[0] + (at.x() - left) * (pixel[1] - pixel[0]);
        const double lower = pixel[pitch] + (at.x() - left) * (pixel[pitch + 1] - pixel[pitch]);
        seen[row * kSide + column] = static_cast<float>(upper + (at.y() - top) * (lower - upper));
      }
    }
    seen.array() -= seen.mean();
    const double length = seen.norm();
    const double correlation = seen.dot(grey_) / length;
    if (!(correlation > 0.2)) break;
    const Eigen::Vector2d error =
        inverse_hessian_ * Eigen::Vector2d(slope_x_.dot(seen), slope_y_.dot(seen)) / length;
    // Sobel's slopes understate fine texture, so whole steps would overshoot on it.
    centre -= (step < 2 ? 0.9 : 0.6) * (shape * error);
    if (error.norm() < 0.02) return correlation >= kLeastCorrelation ? std::optional(centre) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace sheetlight::motion
