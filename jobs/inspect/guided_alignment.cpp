#include "jobs/inspect/guided_alignment.hpp"

#include <algorithm>
#include <cmath>

#include "core/cloud/cloud_edit.hpp"
#include "core/measure/compare/triangle_tree.hpp"
#include "core/measure/drawing/datum_frame.hpp"
#include "core/measure/measure_kind.hpp"
#include "core/scan/backend.hpp"
#include "core/surface/pairs.hpp"

namespace sheetlight {
namespace {

Eigen::Vector3d seen_from(const PointCloud& cloud) {
  return cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
}

Datum pointed_datum(const PointCloud& cloud, const std::string& name, const PointedFeature& feature,
                    Vision& vision, const Progress& progress) {
  constexpr double kOffFaceMm = 0.05;  // beyond a mesh's facets, and within any wall
  if (feature.kind == nullptr) return {.point_mm = feature.at_mm};
  const Measurement found =
      measure(cloud, {.kind = feature.kind, .at_mm = {feature.at_mm}}, vision, progress);
  if (!found.ok() || !found.datum) {
    throw InputError(phrase("{} has no {} at {:g},{:g},{:g}: {}", name, feature.kind->name, feature.at_mm.x(),
                            feature.at_mm.y(), feature.at_mm.z(), found.failure));
  }
  // A face's normal points out of the part, so that it means the same in both scans.
  Datum datum = *found.datum;
  if (datum.kind != Datum::Kind::Plane) return datum;
  double outward = datum.direction.dot(seen_from(cloud));
  if (!cloud.faces.empty()) {
    const Eigen::Vector3d beside =
        feature.at_mm + datum.direction * (datum.direction.dot(datum.point_mm - feature.at_mm) + kOffFaceMm);
    std::uint32_t hint = 0;
    outward = TriangleTree(cloud).signed_distance_mm((beside - cloud.origin_mm).cast<float>(), hint);
  }
  if (outward < 0) datum.direction = -datum.direction;
  return datum;
}

Eigen::Isometry3d frame_of_datums(std::vector<Datum> datums, const std::string& name) {
  // A table's middle may lie anywhere, but the frame's axes point to the primary's.
  if (Datum& primary = datums[0]; primary.kind == Datum::Kind::Plane) {
    const Eigen::Vector3d inside_mm = (datums[1].point_mm + datums[2].point_mm) / 2;
    primary.point_mm = inside_mm - primary.direction * primary.direction.dot(inside_mm - primary.point_mm);
  }
  const DatumFrame frame = datum_frame(datums[0], datums[1], datums[2]);
  if (!frame.failure.empty())
    throw InputError(phrase("the datums of {} fix no frame: {}", name, frame.failure));
  return frame.cloud_from_frame;
}

double miss_from_mm(const Datum& datum, const Eigen::Vector3d& place_mm) {
  const Eigen::Vector3d offset = place_mm - datum.point_mm;
  if (datum.kind == Datum::Kind::Point) return offset.norm();
  return datum.kind == Datum::Kind::Plane ? std::abs(offset.dot(datum.direction))
                                          : offset.cross(datum.direction).norm();
}

}  // namespace

GuidedAlignment align_guided(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                             const AlignmentGuide& guide, Backend& backend, const Progress& progress) {
  constexpr double kMistakenMm = 2;       // more than a careless click is off
  constexpr double kMistakenShare = 0.1;  // of the places' extent
  constexpr double kLooseMm = 0.3;
  if (guide.datums && guide.pairs.size() != 3)
    throw UsageError(phrase("aligning by datums takes three of them, not {}", guide.pairs.size()));
  if (guide.pairs.size() < 3)
    throw UsageError(phrase("aligning takes three or more pairs of places, not {}", guide.pairs.size()));
  const std::shared_ptr<Vision> vision = backend.make_vision();
  std::vector<Datum> from;
  std::vector<Datum> to;
  std::vector<Eigen::Vector3d> from_mm;
  std::vector<Eigen::Vector3d> to_mm;
  Eigen::AlignedBox3d extent_mm;
  for (const auto& [on_moving, on_fixed] : guide.pairs) {
    progress.report(phrase("Fitting the features"),
                    static_cast<double>(from.size()) / static_cast<double>(guide.pairs.size()));
    from_mm.push_back(
        from.emplace_back(pointed_datum(moving.cloud, moving.name, on_moving, *vision, progress.silent()))
            .point_mm);
    to_mm.push_back(
        to.emplace_back(pointed_datum(fixed, fixed_name, on_fixed, *vision, progress.silent())).point_mm);
    extent_mm.extend(to_mm.back());
    if (!guide.datums && (from.back().kind == Datum::Kind::Plane || to.back().kind == Datum::Kind::Plane))
      throw UsageError(phrase("a face is no place; align by datums to use one"));
  }
  GuidedAlignment found;
  if (guide.datums && guide.turned_over) from[0].direction = -from[0].direction;
  found.fixed_from_moving =
      guide.datums ? frame_of_datums(to, fixed_name) * frame_of_datums(from, moving.name).inverse()
                   : pose_from_pairs(from_mm, to_mm);
  found.turned_over = fixed.faces.empty() &&
                      (found.fixed_from_moving.linear() * seen_from(moving.cloud)).dot(seen_from(fixed)) < 0;
  for (std::size_t i = 0; i < to.size(); ++i) {
    const Eigen::Vector3d moved_mm = found.fixed_from_moving * from_mm[i];
    found.misses_mm.push_back(guide.datums ? miss_from_mm(to[i].as_wall(), moved_mm)
                                           : (moved_mm - to_mm[i]).norm());
    found.rms_mm += found.misses_mm[i] * found.misses_mm[i] / static_cast<double>(to.size());
    if (!guide.datums && found.turned_over && from[i].kind == Datum::Kind::Line)
      throw InputError(
          phrase("a hole's centre lies on another face in each of the two sides, so the part would lose "
                 "its thickness; pair balls, or align by datums"));
  }
  found.rms_mm = std::sqrt(found.rms_mm);
  const auto worst = std::ranges::max_element(found.misses_mm);
  const std::string miss =
      phrase("pair {} is still {:.2f} mm apart", worst - found.misses_mm.begin() + 1, *worst);
  if (*worst > std::max(kMistakenMm, kMistakenShare * extent_mm.diagonal().norm())) {
    throw InputError(phrase("cannot align {} to {}: {}; choose the same places in the same order on both",
                            moving.name, fixed_name, miss));
  }
  if (*worst > kLooseMm) moving.warnings.push_back(miss);
  transform(moving.cloud, found.fixed_from_moving);
  return found;
}

void join_sides(Workpiece& top, Workpiece bottom, const Progress& progress) {
  for (Workpiece* side : {&top, &bottom}) {
    if (side->cloud.facts.table_removed) continue;
    const CleanReport report =
        clean(side->cloud, {.remove_table = true, .remove_outliers = false, .normals = false}, progress);
    if (report.table > 0)
      side->warnings.push_back(
          phrase("{} points of the table were left out of {}", report.table, side->name));
  }
  merge_scan(top, bottom);
  // It was seen from both sides, and stands on nothing.
  top.cloud.facts.up.reset();
  top.cloud.facts.table.reset();
  top.cloud.facts.table_removed = true;
}

}  // namespace sheetlight
