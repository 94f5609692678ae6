#include "core/cloud/local_origin.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

/// Up to 8192 mm a float is within 0.25 um of any number.
constexpr double kNearZeroMm = 8000;
constexpr double kOriginStepMm = 1000;
constexpr std::size_t kMiddleSamples = 1000;

template <class Point>
Eigen::Vector3d median_place(std::span<const Point> points_mm) {
  std::array<std::vector<double>, 3> values;
  for (std::size_t i = 0; i < points_mm.size(); i += points_mm.size() / kMiddleSamples + 1) {
    for (int axis = 0; axis < 3 && points_mm[i].allFinite(); ++axis)
      values[axis].push_back(points_mm[i][axis]);
  }
  return {median(values[0]), median(values[1]), median(values[2])};
}

}  // namespace

Eigen::Vector3d origin_near(const Eigen::Vector3d& place_mm) {
  return place_mm.unaryExpr([](double mm) {
    const bool far = std::abs(mm) > kNearZeroMm && std::abs(mm) < kFarthestOriginMm;
    return far ? kOriginStepMm * std::round(mm / kOriginStepMm) : 0.0;
  });
}

Eigen::Vector3d middle_of(std::span<const Eigen::Vector3f> points_mm) { return median_place(points_mm); }
Eigen::Vector3d middle_of(std::span<const Eigen::Vector3d> points_mm) { return median_place(points_mm); }

double float_step_mm(double reach_mm) {
  return std::exp2(std::floor(std::log2(reach_mm))) * std::numeric_limits<float>::epsilon();
}

std::optional<std::string> long_cloud_warning(double reach_mm) {
  if (!(reach_mm >= kFineReachMm)) return std::nullopt;
  return phrase(
      "the points reach {:.0f} m from their middle, so as one cloud the outermost are measured only to {:.2g} mm; "
      "pieces of up to 60 m keep 0.001 mm",
      reach_mm / 1000, float_step_mm(reach_mm));
}

}  // namespace sheetlight
