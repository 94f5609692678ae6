#include "core/measure/drawing/calibration_share.hpp"

#include <algorithm>
#include <cmath>

#include "core/geometry/rig.hpp"

namespace sheetlight {
namespace {

/// Across all that the measurement draws.
double drawn_extent_mm(const Measurement& measurement) {
  Eigen::AlignedBox3d box;
  for (const Polyline& outline : measurement.outlines_mm) {
    for (const Eigen::Vector3d& point : outline) box.extend(point);
  }
  return box.isEmpty() ? 0 : box.sizes().maxCoeff();
}

/// The weights with which a strain's terms stretch a size.
using StrainWeights = Eigen::Matrix3d;

StrainWeights stretch_along(const Eigen::Vector3d& way) {
  return way.normalized() * way.normalized().transpose();
}
StrainWeights stretch_around(const Eigen::Vector3d& axis) {
  return (Eigen::Matrix3d::Identity() - stretch_along(axis)) / 2;
}

/// A ball or a rod shows only its top, which is flatter where it is wider or lower.
StrainWeights stretch_of_round(const std::optional<Eigen::Vector3d>& axis, const Eigen::Vector3d& up) {
  constexpr double kByHeight = -0.5;  // for what lies within 70 degrees of the top
  constexpr double kLyingSine = 0.7;
  if (axis && axis->cross(up).norm() < kLyingSine) return stretch_around(*axis);
  return (1 - kByHeight) * (axis ? stretch_along(axis->cross(up)) : stretch_around(up)) +
         kByHeight * stretch_along(up);
}

/// Nothing for a size whose direction is not known.
std::optional<StrainWeights> stretch_of(const Measurement& measurement, const MeasureKind& kind,
                                        std::string_view key, const Eigen::Vector3d& up,
                                        const Eigen::Matrix3d& scan_from_values) {
  const auto told = [&](std::string_view name) {
    return measurement.values.has(name)
               ? std::optional<Eigen::Vector3d>(scan_from_values *
                                                Eigen::Vector3d(measurement.values[name].numbers(3).data()))
               : std::nullopt;
  };
  const std::optional<Eigen::Vector3d> axis = told("axis");
  const std::optional<Eigen::Vector3d> face = told("normal");
  const Eigen::Vector3d normal = face.value_or(up);
  // A distance and a thickness are drawn as one line, and a position as its x and then its y.
  const Polyline line = measurement.outlines_mm.empty() ? Polyline() : measurement.outlines_mm[0];
  if ((key == "distance_mm" || key == "thickness_mm") && line.size() == 2)
    return stretch_along(line[1] - line[0]);
  if (kind.ends_in_frame() && line.size() == 3 && (key == "x_mm" || key == "y_mm"))
    return stretch_along(key == "x_mm" ? line[1] - line[0] : line[2] - line[1]);
  if (key == "height_mm" || key == "depth_mm" || key == "flush_mm") return stretch_along(normal);
  if (key == "length_mm" && axis) return stretch_along(*axis);
  if (key == "width_mm" && axis) return stretch_along(normal.cross(*axis));
  if (key == "diameter_mm" || key == "radius_mm")
    return face ? stretch_around(*face) : stretch_of_round(axis, up);
  return face ? std::optional(stretch_around(*face)) : std::nullopt;
}

/// The calibration's strain about one measurement.
class StrainNear {
 public:
  StrainNear(const CalibrationError& error, const std::optional<Eigen::Vector3d>& place_mm) : error_(error) {
    if (error.strains.empty() || !place_mm) return;
    modes_ = std::ranges::min_element(error.strains, {}, [&](const CalibrationError::Strains& each) {
               return (each.place_mm - *place_mm).cross(error.travel).norm();
             })->modes;
  }

  /// Without weights, in a typical direction.
  [[nodiscard]] double of(const std::optional<StrainWeights>& weights) const {
    if (modes_.empty()) return error_.shape_mm / error_.reach_mm;
    double variance = std::pow(error_.unexplained_mm / error_.reach_mm, 2);
    for (const Eigen::Matrix3d& strain : modes_)
      variance += weights ? std::pow(strain.cwiseProduct(*weights).sum(), 2) : strain.squaredNorm() / 3;
    return std::sqrt(variance);
  }

 private:
  const CalibrationError& error_;
  std::span<const Eigen::Matrix3d> modes_;
};

double calibration_share(const Measurement& measurement, const MeasureKind& kind, const Quantity& quantity,
                         const CalibrationError& error, const Eigen::Matrix3d& scan_from_values) {
  const StrainNear strain(error, measurement.label_mm);
  const double value = std::abs(measurement.quantity(quantity.key).value_or(0));
  const std::string_view unit = quantity_unit(quantity.key);
  if (unit == "°") return to_degrees(strain.of({}));
  if (unit != "mm") return (unit == "mm²" ? 2 : 3) * strain.of({}) * value;
  if (quantity.role == Quantity::Role::Size)
    return strain.of(stretch_of(measurement, kind, quantity.key, error.up, scan_from_values)) * value;
  // The distortion is smooth: it stretches a short length in proportion, and bows it by the square.
  const double drawn_mm = drawn_extent_mm(measurement);
  const double extent_mm = drawn_mm > 0 ? drawn_mm : error.reach_mm;
  return kind.ends.empty() ? error.shape_mm * std::pow(extent_mm / (2 * error.reach_mm), 2)
                           : strain.of({}) * extent_mm;
}

}  // namespace

void state_calibration(Measurement& measurement, const MeasureKind& kind,
                       const std::optional<CalibrationError>& error,
                       const Eigen::Matrix3d& scan_from_values) {
  for (ValueUncertainty uncertainty : std::vector(measurement.uncertainties)) {
    const Quantity* quantity = kind.find(uncertainty.key);
    if (quantity == nullptr || quantity_unit(uncertainty.key) == "%") continue;
    uncertainty.calibration =
        error ? std::optional(calibration_share(measurement, kind, *quantity, *error, scan_from_values))
              : std::nullopt;
    measurement.state(uncertainty);
  }
}

}  // namespace sheetlight
