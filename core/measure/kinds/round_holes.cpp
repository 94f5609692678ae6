#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_settings.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/holes/traced_rim.hpp"
#include "core/measure/kinds/common.hpp"
#include "core/measure/kinds/scatter.hpp"

namespace sheetlight::kinds {
namespace {

/// The first search about a place, which holds most holes whole.
constexpr double kFirstReachMm = 12;
/// A hole that the first search missed is large, and shows among so many points of any wider one.
constexpr std::size_t kScoutingPoints = 20'000;
/// A hole is measured on the face around it, out to this many diameters from its centre.
constexpr double kRimDiameters = 0.6;
/// The search ends once it has reached this many times the upper limit; a wider hole is not the one that is
/// meant.
constexpr double kReachInLimits = 1.5;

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

constexpr Quantity kNarrowest{"narrowest_mm", Words("Narrowest")};
constexpr Quantity kWidest{"widest_mm", Words("Widest")};

/// The same quantity, whose limits also hold for these further values.
constexpr Quantity with_extremes(Quantity quantity, std::string_view one, std::string_view other = {}) {
  quantity.extremes = {one, other};
  return quantity;
}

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
                       {"narrowest_mm", hole.narrowest_mm},
                       {"widest_mm", hole.widest_mm},
                       {"depth_mm", hole.depth_mm ? Json(*hole.depth_mm) : Json()},
                       {"centre_mm", input.place_json(hole.centre_mm)},
                       {"normal", Json::array_of(hole.normal)},
                       {"rms_mm", hole.rms_mm},
                       {"form_mm", hole.form_mm}});
}

Measurement measure_holes(const MeasureInput& input) {
  FoundHoles found = find_holes(input.cloud, input.vision, input.request.holes, input.progress);
  if (!found.failure.empty()) return Measurement::failed(found.failure);
  Measurement result;
  Json list = Json::array();
  std::vector<std::optional<double>> traced_mm;
  for (HoleFit& hole : found.holes) {
    traced_mm.push_back(trace_rim(input.cloud, hole));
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
      .set("narrowest_mm", std::ranges::min(found.holes, {}, &HoleFit::narrowest_mm).narrowest_mm)
      .set("widest_mm", largest(&HoleFit::widest_mm))
      .set("normal", Json::array_of(found.holes[0].normal))
      .set("rms_mm", largest(&HoleFit::rms_mm))
      .set("form_mm", largest(&HoleFit::form_mm));
  result.label_mm = found.holes[0].centre_mm;
  state_scatter(result, found.holes[0], input.cloud.points_mm, traced_mm[0]);
  return result;
}

std::optional<HoleFit> hole_nearest(const Eigen::Vector3d& place_mm, const PointCloud& cloud,
                                    const MeasureInput& input) {
  HoleOptions options = input.request.holes;
  if (!input.request.at_mm.empty()) options.near_mm = place_mm;
  const std::vector<HoleFit> holes = find_holes(cloud, input.vision, options, input.progress.silent()).holes;
  if (holes.empty()) return std::nullopt;
  return std::ranges::min(holes, {}, [&](const HoleFit& hole) {
    return std::pair(off_rim_mm(hole, place_mm), (hole.centre_mm - place_mm).norm());
  });
}

PointCloud cube_around(const Eigen::Vector3d& place_mm, double reach_mm, const PointCloud& cloud) {
  return crop(cloud, Eigen::AlignedBox3d(place_mm.array() - reach_mm, place_mm.array() + reach_mm));
}

/// Searches ever larger boxes around the place, since the hole's size is not known.
std::optional<HoleFit> hole_at(const Eigen::Vector3d& place_mm, const MeasureInput& input) {
  constexpr int kMostDoublings = 20;
  std::size_t searched = 0;
  for (int round = 0; searched < input.cloud.size() && round < kMostDoublings; ++round) {
    const double reach_mm = std::ldexp(kFirstReachMm, round);
    const std::optional<double> largest_mm = input.request.largest_size_mm;
    if (round > 0 && largest_mm && reach_mm > 2 * kReachInLimits * *largest_mm) break;
    PointCloud near = cube_around(place_mm, reach_mm, input.cloud);
    searched = near.size();
    const bool scouting = round > 0 && near.size() > kScoutingPoints;
    if (scouting) near = select(near, fitting::sample_indices(near.points_mm, kScoutingPoints));
    std::optional<HoleFit> hole = hole_nearest(place_mm, near, input);
    if (!hole) continue;
    const double needed_mm =
        (hole->centre_mm - place_mm).cwiseAbs().maxCoeff() + kRimDiameters * hole->diameter_mm;
    if (!scouting && (needed_mm < reach_mm || searched == input.cloud.size())) return hole;
    hole = hole_nearest(place_mm,
                        cube_around(hole->centre_mm, std::max(kFirstReachMm, hole->diameter_mm), input.cloud),
                        input);
    if (hole) return hole;
  }
  return std::nullopt;
}

Measurement measure_hole(const MeasureInput& input) {
  const MeasureRequest& request = input.request;
  const Eigen::Vector3d place =
      request.at_mm.empty()
          ? Eigen::Vector3d(request.box_mm.value_or(bounds(input.cloud).cast<double>()).center())
          : request.at_mm[0];
  std::optional<HoleFit> hole =
      request.at_mm.empty() ? hole_nearest(place, input.cloud, input) : hole_at(place, input);
  if (!hole)
    return Measurement::failed(
        phrase("there is no round hole in a flat face near {}", input.place_text(place)));
  const std::optional<double> traced_mm = trace_rim(input.cloud, *hole);
  Measurement result;
  result.values = hole_json(*hole, input);
  result.datum = {Datum::Kind::Line, hole->centre_mm, hole->normal};
  result.label_mm = hole->centre_mm;
  result.outlines_mm = {ring(hole->centre_mm, hole->normal, hole->diameter_mm)};
  state_scatter(result, *hole, input.cloud.points_mm, traced_mm);
  return result;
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
                                .quantities = {with_extremes(kDiameter, kNarrowest.key, kWidest.key),
                                               {"depth_mm", Words("Depth")},
                                               kForm,
                                               kRms,
                                               kNarrowest,
                                               kWidest},
                                .fit = measure_hole,
                                .gap_mm = gap_to_hole_mm};
  return kind;
}

const MeasureKind& holes() {
  static const MeasureKind kind{
      .name = "holes",
      .label = Words("All holes"),
      .summary = Words("Every round hole in the flat faces"),
      .icon = "holes",
      .settings = hole_settings,
      .conflict = hole_conflict,
      .quantities = {{"count", Words("Count"), Quantity::Role::Count},
                     with_extremes({"smallest_mm", Words("Smallest")}, kNarrowest.key),
                     with_extremes({"largest_mm", Words("Largest")}, kWidest.key),
                     kForm,
                     kRms,
                     kNarrowest,
                     kWidest},
      .fit = measure_holes};
  return kind;
}

}  // namespace sheetlight::kinds
