#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/measure/kinds/common.hpp"

namespace sheetlight::kinds {
namespace {

/// The first search about a place, which holds most holes whole.
constexpr double kFirstReachMm = 12;
/// A place means a hole when it is no farther outside the rim than this, and this share of the diameter.
constexpr double kRimSlackMm = 1.5;
constexpr double kRimSlackShare = 0.1;
/// A hole is measured on the face around it, out to this many diameters from its centre.
constexpr double kRimDiameters = 0.6;

constexpr Setting kMinHoleDiameter{.name = "min-diameter",
                                   .label = Words("Smallest hole"),
                                   .help = Words("Only holes at least this wide"),
                                   .unit = "mm",
                                   .range = {.lowest = 0},
                                   .unset = Words("Any"),
                                   .stored_as = "min_diameter_mm"};
constexpr Setting kMaxHoleDiameter{.name = "max-diameter",
                                   .label = Words("Largest hole"),
                                   .help = Words("Only holes at most this wide"),
                                   .unit = "mm",
                                   .range = {.lowest = 0},
                                   .unset = Words("Any"),
                                   .stored_as = "max_diameter_mm"};
constexpr Setting kOutside{
    .name = "up",
    .label = Words("Outside x, y, z"),
    .help = Words(
        "The way out of the part, which tells holes from bosses in a cloud without viewpoints or normals"),
    .shape = "X,Y,Z",
    .range = {-1e7, 1e7},
    .unset = Words("Automatic")};

Bindings hole_settings(MeasureRequest& request) {
  HoleOptions& holes = request.holes;
  return {bind_unless(kMinHoleDiameter, holes.min_diameter_mm),
          bind_unless(kMaxHoleDiameter, holes.max_diameter_mm, HoleOptions().max_diameter_mm),
          bind_direction(kOutside, holes.up)};
}

std::optional<SettingConflict> hole_conflict(const MeasureRequest& request) {
  const HoleOptions& holes = request.holes;
  if (holes.max_diameter_mm >= holes.min_diameter_mm) return std::nullopt;
  return SettingConflict{kMaxHoleDiameter,
                         phrase("at least the smallest diameter, {}", holes.min_diameter_mm)};
}

Json hole_json(const HoleFit& hole, const MeasureInput& input) {
  return Json::object({{"diameter_mm", hole.diameter_mm},
                       {"depth_mm", hole.depth_mm ? Json(*hole.depth_mm) : Json()},
                       {"centre_mm", input.place_json(hole.centre_mm)},
                       {"normal", Json::array_of(hole.normal)},
                       {"rms_mm", hole.rms_mm},
                       {"form_mm", hole.form_mm}});
}

Measurement measure_holes(const MeasureInput& input) {
  const FoundHoles found = find_holes(input.cloud, input.vision, input.request.holes, input.progress);
  if (!found.failure.empty()) return Measurement::failed(found.failure);
  Measurement result;
  Json list = Json::array();
  for (const HoleFit& hole : found.holes) {
    list.push(hole_json(hole, input));
    result.outlines_mm.push_back(ring(hole.centre_mm, hole.normal, hole.diameter_mm));
  }
  result.values.set("count", found.holes.size()).set("holes", list);
  if (found.holes.empty()) return result;
  const auto largest = [&](double HoleFit::* member) {
    return std::ranges::max(found.holes, {}, member).*member;
  };
  result.values.set("smallest_mm", std::ranges::min(found.holes, {}, &HoleFit::diameter_mm).diameter_mm)
      .set("largest_mm", largest(&HoleFit::diameter_mm))
      .set("normal", Json::array_of(found.holes[0].normal))
      .set("rms_mm", largest(&HoleFit::rms_mm))
      .set("form_mm", largest(&HoleFit::form_mm));
  result.label_mm = found.holes[0].centre_mm;
  return result;
}

/// Searches ever larger boxes around the place, since the hole's size is not known.
Measurement measure_hole(const MeasureInput& input) {
  const PointCloud& cloud = input.cloud;
  const MeasureRequest& request = input.request;
  const Eigen::Vector3d place =
      request.at_mm.empty() ? Eigen::Vector3d(request.box_mm.value_or(bounds(cloud).cast<double>()).center())
                            : request.at_mm[0];
  const auto off_axis_mm = [&](const HoleFit& hole) {
    return (place - hole.centre_mm).cross(hole.normal).norm();
  };
  const auto off_rim_mm = [&](const HoleFit& hole) {
    return std::max(off_axis_mm(hole) - hole.diameter_mm / 2, 0.0);
  };
  std::size_t searched = 0;
  for (int round = 0; searched < cloud.size() && round < 20; ++round) {
    const double reach_mm = std::ldexp(request.at_mm.empty() ? 1e9 : kFirstReachMm, round);
    const Eigen::Vector3d half = Eigen::Vector3d::Constant(reach_mm);
    const PointCloud near = crop(cloud, Eigen::AlignedBox3d(place - half, place + half));
    searched = near.size();
    const std::vector<HoleFit> holes =
        find_holes(near, input.vision, request.holes, input.progress.silent()).holes;
    if (holes.empty()) continue;
    const HoleFit hole = std::ranges::min(holes, {}, [&](const HoleFit& candidate) {
      return std::pair(off_rim_mm(candidate), (candidate.centre_mm - place).norm());
    });
    const bool whole =
        (hole.centre_mm - place).cwiseAbs().maxCoeff() + kRimDiameters * hole.diameter_mm < reach_mm;
    if (!request.at_mm.empty() && (off_rim_mm(hole) > kRimSlackMm + kRimSlackShare * hole.diameter_mm ||
                                   (!whole && searched < cloud.size())))
      continue;
    Measurement result;
    result.values = hole_json(hole, input);
    result.datum = {Datum::Kind::Line, hole.centre_mm, hole.normal};
    result.label_mm = hole.centre_mm;
    result.outlines_mm = {ring(hole.centre_mm, hole.normal, hole.diameter_mm)};
    return result;
  }
  return Measurement::failed(
      phrase("there is no round hole in a flat face near {}", input.place_text(place)));
}

/// From its rim, or from whatever is seen through it.
double gap_to_hole_mm(const Measurement& hole, const Eigen::Vector3d& place_mm) {
  const auto [along_mm, outside_mm] = axial_offset(hole, place_mm);
  return std::hypot(std::max(outside_mm, 0.0), std::max(along_mm, 0.0));
}

}  // namespace

const MeasureKind& hole() {
  static const MeasureKind kind{.name = "hole",
                                .label = Words("Hole"),
                                .summary = Words("A round hole's diameter and depth"),
                                .icon = "target",
                                .places = {Words("Click the hole's rim")},
                                .settings = hole_settings,
                                .conflict = hole_conflict,
                                .quantities = {kDiameter, {"depth_mm", Words("Depth")}, kForm, kRms},
                                .fit = measure_hole,
                                .gap_mm = gap_to_hole_mm};
  return kind;
}

const MeasureKind& holes() {
  static const MeasureKind kind{.name = "holes",
                                .label = Words("All holes"),
                                .summary = Words("Every round hole in the flat faces"),
                                .icon = "holes",
                                .settings = hole_settings,
                                .conflict = hole_conflict,
                                .quantities = {{"count", Words("Count"), Quantity::Role::Count},
                                               {"smallest_mm", Words("Smallest")},
                                               {"largest_mm", Words("Largest")},
                                               kForm,
                                               kRms},
                                .fit = measure_holes};
  return kind;
}

}  // namespace sheetlight::kinds
