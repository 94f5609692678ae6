#include "core/measure/kinds/common.hpp"

#include <numbers>

#include "core/fitting/tools.hpp"

namespace sheetlight::kinds {

Polyline ring(const Eigen::Vector3d& centre_mm, const Eigen::Vector3d& normal, double diameter_mm) {
  constexpr int kSides = 64;
  const Eigen::Matrix3d frame = fitting::frame_about(normal);
  Polyline line;
  for (int i = 0; i <= kSides; ++i) {
    const double turn = 2 * std::numbers::pi * i / kSides;
    line.emplace_back(centre_mm + frame.transpose() * Eigen::Vector3d(std::cos(turn), std::sin(turn), 0) *
                                      diameter_mm / 2);
  }
  return line;
}

Measurement result_of(const Fit& fit, Json values, const Eigen::Vector3d& label_mm) {
  Measurement result;
  result.values = std::move(values);
  result.values.set("rms_mm", fit.rms_mm)
      .set("form_mm", fit.form_mm)
      .set("points", fit.points)
      .set("inliers", fit.inliers);
  result.label_mm = label_mm;
  if (fit.inliers * 2 < fit.points) {
    result.warnings.push_back(
        phrase("only {} of the {} points lie on it; check that it is the surface you meant", fit.inliers,
               fit.points));
  }
  return result;
}

AxialOffset axial_offset(const Measurement& feature, const Eigen::Vector3d& place_mm) {
  const Eigen::Vector3d offset = place_mm - feature.datum->point_mm;
  return {feature.datum->direction.dot(offset),
          offset.cross(feature.datum->direction).norm() - feature.quantity(kDiameter.key).value_or(0) / 2};
}

}  // namespace sheetlight::kinds
