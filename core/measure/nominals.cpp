#include "core/measure/nominals.hpp"

#include <algorithm>
#include <cmath>

#include "core/surface/pairs.hpp"

namespace sheetlight {

bool has_drawn_size(const MeasureKind& kind) {
  return kind.gives_datum() &&
         (kind.quantities[0].key == "diameter_mm" || kind.quantities[0].key == "radius_mm");
}

std::optional<DrawnSize> drawn_size(const CadModel& model, const MeasureKind& kind,
                                    const Measurement& measurement,
                                    const Eigen::Isometry3d& model_from_part) {
  constexpr double kMostOffSize = 0.3;  // of the radius; a hole that is more wrong is another one
  constexpr double kLeastReachMm = 1;   // what an alignment may be off by
  constexpr double kMostTiltDeg = 15;
  constexpr double kBeyondEndMm = 2;  // a chamfer lies between a hole's rim and its bore
  const Quantity* sized = kind.quantities.data();
  if (!has_drawn_size(kind) || !measurement.datum || !measurement.quantity(sized->key)) return std::nullopt;
  const double radii = sized->key == "diameter_mm" ? 2 : 1;
  const double radius_mm = *measurement.quantity(sized->key) / radii;
  const Eigen::Vector3d centre_mm = model_from_part * measurement.datum->point_mm;
  const Eigen::Vector3d direction = model_from_part.linear() * measurement.datum->direction;
  const bool has_axis = measurement.datum->kind == Datum::Kind::Line;
  std::optional<DrawnSize> best;
  double least_mm = INFINITY;
  for (const DrawnFeature& feature : model.features) {
    Eigen::Vector3d off_mm = centre_mm - feature.from_mm;
    double beyond_mm = 0;
    if (!feature.is_sphere) {
      const Eigen::Vector3d axis = (feature.to_mm - feature.from_mm).normalized();
      beyond_mm = std::max({-axis.dot(off_mm), axis.dot(centre_mm - feature.to_mm), 0.0});
      off_mm -= axis * axis.dot(off_mm);
      if (has_axis && fitting::acute_deg(axis, direction) > kMostTiltDeg) continue;
    }
    const double off_size_mm = std::abs(feature.radius_mm - radius_mm);
    if ((feature.is_sphere && has_axis) || off_size_mm > kMostOffSize * feature.radius_mm ||
        beyond_mm > kBeyondEndMm + feature.radius_mm / 2 ||
        off_mm.norm() > std::max(kLeastReachMm, feature.radius_mm / 2))
      continue;
    if (const double miss_mm = off_size_mm + off_mm.norm() + beyond_mm / 2; miss_mm < least_mm) {
      least_mm = miss_mm;
      // A model in inches gives 6.349999999.
      best = {sized, std::round(1e6 * radii * feature.radius_mm) / 1e6};
    }
  }
  return best;
}

std::optional<Eigen::Isometry3d> model_from_mesh(const CadModel& model, const PointCloud& mesh) {
  constexpr double kRoundingMm = 0.01;  // of floats, after several moves
  if (mesh.size() != model.corners_mm.size()) return std::nullopt;
  std::vector<Eigen::Vector3d> places_mm;
  for (std::size_t i = 0; i < mesh.size(); ++i) places_mm.push_back(mesh.place_mm(i));
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  const auto fits = [&] {
    return std::ranges::equal(places_mm, model.corners_mm,
                              [&](const Eigen::Vector3d& now, const Eigen::Vector3d& drawn) {
                                return (pose * now - drawn).norm() < kRoundingMm;
                              });
  };
  if (fits()) return pose;
  try {
    pose = pose_from_pairs(places_mm, model.corners_mm);
  } catch (const InputError&) {
    return std::nullopt;  // a rod is too slender to tell its turn
  }
  return fits() ? std::optional(pose) : std::nullopt;
}

}  // namespace sheetlight
