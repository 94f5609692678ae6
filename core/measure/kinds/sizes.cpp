#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/cloud/cloud_edit.hpp"
#include "core/geometry/rig.hpp"
#include "core/measure/edges/envelope.hpp"
#include "core/measure/kinds/extraction.hpp"
#include "core/measure/pointing.hpp"

namespace sheetlight::kinds {
namespace {

using edges::FlatFace;
using edges::RoundedBox;
using edges::Traced;

constexpr Quantity kWidth{"width_mm", Words("Width")};
constexpr Quantity kCornerRadius{"radius_mm", Words("Corner radius"), Quantity::Role::Size, "R "};

template <class Outline>
Polyline drawn(const FlatFace& face, const Outline& outline, bool closed) {
  Polyline line;
  for (const edges::Station& station : edges::stations_of(outline, face.caliper.pitch_mm()))
    line.push_back(face.in_cloud(station.place_mm));
  if (closed && !line.empty()) line.push_back(line[0]);
  return line;
}

/// What every traced outline gives. `first` is the place of the centre's x among the outline's unknowns.
template <class Outline>
Measurement result_about(const MeasureInput& input, const FlatFace& face, const Traced<Outline>& traced,
                         const Eigen::Vector2d& centre_mm, int first, Json values) {
  const Eigen::Vector3d centre = face.in_cloud(centre_mm);
  values.set("centre_mm", input.place_json(centre)).set("normal", Json::array_of(face.normal()));
  Measurement result{.values = values.set(kForm.key, traced.form_mm),
                     .datum = Datum{Datum::Kind::Line, centre, face.normal()},
                     .label_mm = centre,
                     .outlines_mm = {drawn(face, traced.outline, !std::is_same_v<Outline, edges::Fillet>)}};
  for (int axis = 0; axis < 2; ++axis)
    result.datum->sways.push_back({face.way_in_cloud(Eigen::Vector2d::Unit(axis)) *
                                   std::sqrt(traced.covariance(first + axis, first + axis))});
  result.state({std::string(kForm.key), traced.rms_mm});
  remark_on(traced, result);
  return result;
}

Measurement box_result(const MeasureInput& input, const FlatFace& face, const Traced<RoundedBox>& traced) {
  const RoundedBox& box = traced.outline;
  const int longer = box.half_size.x() >= box.half_size.y() ? 0 : 1;
  Json values =
      Json::object({{kLength.key, 2 * box.half_size[longer]}, {kWidth.key, 2 * box.half_size[1 - longer]}});
  if (box.corners != RoundedBox::Corners::Sharp) values.set(kCornerRadius.key, box.radius);
  values.set("axis",
             Json::array_of(fitting::with_largest_positive(face.way_in_cloud(box.axes().col(longer)))));
  Measurement result = result_about(input, face, traced, box.centre, 0, values);
  result.state(uncertainty_of(kLength, traced, 3 + longer, 2));
  result.state(uncertainty_of(kWidth, traced, 4 - longer, 2));
  result.state(uncertainty_of(kCornerRadius, traced, box.corners == RoundedBox::Corners::Full ? 4 : 5, 1));
  return result;
}

/// Tells how far below the face the cells show a level, if they do.
void add_drop(const FlatFace& face, const relief::Mask& cells, std::string_view key, Measurement& result) {
  std::vector<double> heights_mm;
  for (const Eigen::Vector3f& point : face.points_mm) {
    if (const auto cell = face.raster.cell_under(point); cell && cells(*cell) && point.z() < -face.band_mm)
      heights_mm.push_back(point.z());
  }
  const auto level = edges::level_among(std::move(heights_mm), face.band_mm);
  result.values.set(key, level ? Json(-level->height_mm) : Json());
  // The face is known about as well.
  if (level) result.state({std::string(key), std::numbers::sqrt2 * level->sigma_mm});
}

Measurement measure_size(const MeasureInput& input) {
  const edges::Envelope box = edges::measure_envelope(input.cloud, sole_place(input));
  if (!box.failure.empty()) return Measurement::failed(box.failure);
  const auto corner = [&](int i, double height) -> Eigen::Vector3d {
    return box.cloud_from_box * box.size_mm.cwiseProduct(Eigen::Vector3d((i + 1) % 4 < 2 ? -0.5 : 0.5,
                                                                         i % 4 < 2 ? -0.5 : 0.5, height));
  };
  const Eigen::Vector3d centre = (corner(0, 0) + corner(2, 1)) / 2;
  Measurement result{
      .values = Json::object(
          {{kLength.key, box.size_mm.x()},
           {kWidth.key, box.size_mm.y()},
           {kHeight.key, box.size_mm.z()},
           {"centre_mm", input.place_json(centre)},
           {"axis", Json::array_of(fitting::with_largest_positive(box.cloud_from_box.linear().col(0)))},
           {"normal", Json::array_of(Eigen::Vector3d(box.cloud_from_box.linear().col(2)))}}),
      .label_mm = (corner(0, 1) + corner(1, 1)) / 2};
  for (int i = 0; i < 4; ++i)
    result.outlines_mm.push_back({corner(i + 1, 0), corner(i, 0), corner(i, 1), corner(i + 1, 1)});
  for (int axis = 0; const Quantity& quantity : {kLength, kWidth, kHeight}) {
    result.state({std::string(quantity.key), box.sigma_mm[axis], box.bias_mm[axis]});
    ++axis;
  }
  if (box.curled) {
    result.warnings.push_back(input.cloud.facts.space_time
                                  ? phrase("a side of it slopes or is rounded, and so is less certain")
                                  : curl_warning());
  }
  if (box.other_parts > 0 && input.request.at_mm.empty())
    result.warnings.push_back(
        phrase("{} things stand on the table, and this is the largest", box.other_parts + 1));
  if (box.cut_by_view)
    result.doubts.push_back(
        {phrase("the table does not show beyond each of its sides, so the part may reach out of the scan")});
  if (!box.on_table) {
    result.warnings.push_back(phrase("no table shows, so the height is only that of what was seen"));
    result.doubts.push_back({result.warnings.back(), {kHeight.key}});
  }
  return result;
}

/// The slot in one plane of the scan that a place lies in or beside.
std::optional<Measurement> slot_in(const MeasureInput& input, const PointCloud& near, const PlaneFit& plane) {
  constexpr std::size_t kFewestCells = 12;
  constexpr double kBesideMm = 2.5;    // a click on the rim
  constexpr double kMostRaised = 0.5;  // of its cells; more, and it is a boss
  const std::optional<FlatFace> face = FlatFace::on(near, plane);
  if (!face) return std::nullopt;
  const Eigen::Vector2d place_mm = face->flat(input.request.at_mm[0]);
  std::vector<std::pair<double, relief::Cells>> openings;
  for (relief::Cells& cells : relief::regions_of(relief::filled(face->cells) && !face->cells)) {
    const double gap_mm = edges::gap_to(face->raster, cells, place_mm);
    if (cells.size() >= kFewestCells && gap_mm <= kBesideMm) openings.emplace_back(gap_mm, std::move(cells));
  }
  if (openings.empty()) return std::nullopt;
  relief::Mask opening = face->raster.none();
  relief::set_cells(opening, std::ranges::min(openings).second);
  const relief::Layer heights_mm = relief::median_heights(face->raster, face->points_mm);
  if (static_cast<double>((opening && heights_mm > static_cast<float>(face->band_mm)).count()) >
      kMostRaised * static_cast<double>((opening && heights_mm > relief::kNothing).count() + 1) +
          std::sqrt(static_cast<double>(opening.count())))
    return std::nullopt;
  opening = relief::filled(opening);
  const auto traced =
      edges::box_along(*face, edges::border_between(face->raster, face->cells, opening), false);
  if (!traced) return std::nullopt;
  Measurement result = box_result(input, *face, *traced);
  add_drop(*face, relief::eroded(opening, 1), "depth_mm", result);
  return result;
}

/// Searches ever larger cubes about the place, since neither the slot's size nor its face is known.
Measurement measure_slot(const MeasureInput& input) {
  constexpr double kFirstSlotReachMm = 16;
  constexpr int kMostFaces = 6;
  constexpr int kMostDoublings = 12;
  constexpr std::size_t kPlanePoints = 20'000;
  const Eigen::Vector3d& place_mm = input.request.at_mm[0];
  for (std::size_t searched = 0, round = 0; searched < input.cloud.size() && round < kMostDoublings;
       ++round) {
    const double reach_mm = std::ldexp(kFirstSlotReachMm, static_cast<int>(round));
    const PointCloud near =
        crop(input.cloud, Eigen::AlignedBox3d(place_mm.array() - reach_mm, place_mm.array() + reach_mm));
    if (std::exchange(searched, near.size()) == near.size()) continue;
    std::vector<PlaneFit> planes = find_planes(fitting::sample_of(near.points_mm, kPlanePoints), kMostFaces);
    std::ranges::stable_sort(planes, {},
                             [&](const PlaneFit& plane) { return std::abs(plane.height_of(place_mm)); });
    for (const PlaneFit& plane : planes) {
      input.progress.throw_if_cancelled();
      if (std::optional<Measurement> slot = slot_in(input, near, plane)) return std::move(*slot);
    }
  }
  return Measurement::failed(
      phrase("there is no slot or rectangular opening with a flat face all round it near {}",
             input.place_text(place_mm)));
}

Measurement measure_boss(const MeasureInput& input) {
  constexpr double kAroundMm = 5;  // past the shadow of a low boss, and to the sides of a tall one
  const Eigen::Vector3d& place_mm = input.request.at_mm[0];
  std::optional<FlatFace> face = FlatFace::at(input.cloud, place_mm);
  if (!face) return Measurement::failed(phrase("there is no flat top at {}", input.place_text(place_mm)));
  const relief::Mask top = relief::filled(face->piece_at(face->flat(place_mm)));
  const fitting::PointList border = edges::border_between(face->raster, top, !top);
  const auto box = edges::box_along(*face, border, true);
  const auto round = edges::circle_along(*face, border);
  Measurement result;
  if (round && (!box || box->outline.half_size.maxCoeff() - box->outline.radius < face->raster.cell_mm)) {
    const double diameter_mm = 2 * round->outline.radius;
    result = result_about(
        input, *face, *round, round->outline.centre, 1,
        Json::object({{kDiameter.key, diameter_mm}, {kLength.key, diameter_mm}, {kWidth.key, diameter_mm}}));
    for (const Quantity& quantity : {kDiameter, kLength, kWidth})
      result.state(uncertainty_of(quantity, *round, 0, 2));
  } else if (box) {
    result = box_result(input, *face, *box);
  } else {
    return Measurement::failed(
        phrase("the top at {} is neither round nor rectangular", input.place_text(place_mm)));
  }
  // The face's own raster ends just beyond it.
  Eigen::AlignedBox2d around;
  for (const Eigen::Vector3f& point : border) around.extend(point.head<2>().cast<double>());
  const relief::Raster own = std::exchange(
      face->raster, relief::Raster::over({around.min().array() - kAroundMm, around.max().array() + kAroundMm},
                                         face->raster.cell_mm));
  relief::Mask under = face->raster.none();
  for (Eigen::Index cell = 0; cell < under.size(); ++cell) {
    if (const auto there = own.cell_at(face->raster.centre_mm(cell))) under(cell) = top(*there);
  }
  add_drop(*face, relief::dilated(under, face->raster.cells_in(kAroundMm / 2)) && !relief::dilated(under, 1),
           kHeight.key, result);
  return result;
}

Measurement measure_corner(const MeasureInput& input) {
  const Eigen::Vector3d& place_mm = input.request.at_mm[0];
  const std::optional<FlatFace> face = FlatFace::at(input.cloud, place_mm);
  const auto traced = face ? edges::corner_near(*face, face->flat(place_mm)) : std::nullopt;
  if (!traced)
    return Measurement::failed(
        phrase("there is no rounded corner of a flat face near {}", input.place_text(place_mm)));
  const edges::Fillet& fillet = traced->outline;
  Measurement result =
      result_about(input, *face, *traced, fillet.circle.centre, 1,
                   Json::object({{kCornerRadius.key, fillet.circle.radius},
                                 {"angle_deg", to_degrees(fillet.to_rad - fillet.from_rad)}}));
  result.label_mm = result.outlines_mm[0][result.outlines_mm[0].size() / 2];
  result.state(uncertainty_of(kCornerRadius, *traced, 0, 1));
  const fitting::Matrix6d& covariance = traced->covariance;
  result.state(
      {"angle_deg", to_degrees(std::sqrt(covariance(3, 3) + covariance(4, 4) - 2 * covariance(3, 4)))});
  return result;
}

/// From its outline, or from whatever lies inside that.
double gap_to_outline_mm(const Measurement& feature, const Eigen::Vector3d& place_mm) {
  const Eigen::Vector3d& normal = feature.datum->direction;
  const Polyline& outline = feature.outlines_mm[0];
  const Eigen::Vector3d nearest = std::ranges::min(
      outline, {}, [&](const Eigen::Vector3d& p) { return (p - place_mm).cross(normal).norm(); });
  const auto from_axis = [&](const Eigen::Vector3d& p) {
    return (p - feature.datum->point_mm).cross(normal).norm();
  };
  const bool inside = outline.front() == outline.back() && from_axis(place_mm) < from_axis(nearest);
  return std::hypot(inside ? 0 : (nearest - place_mm).cross(normal).norm(),
                    std::max(normal.dot(place_mm - nearest), 0.0));
}

}  // namespace

const MeasureKind& size() {
  static const MeasureKind kind{
      .name = "size",
      .label = Words("Size"),
      .summary = Words("The length, width and height of the part on the table, in its own directions"),
      .icon = "size",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the part")},
      .mesh_use = MeshUse::Solid,
      .quantities = {kLength, kWidth, {kHeight.key, kHeight.label}},
      .fit = measure_size};
  return kind;
}

const MeasureKind& slot() {
  static const MeasureKind kind{
      .name = "slot",
      .label = Words("Slot"),
      .summary = Words("The length and width of a slot or a rectangular opening"),
      .icon = "slot",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the slot's rim or its floor")},
      .needs_places = true,
      .quantities = {kWidth, kLength, {"depth_mm", Words("Depth")}, kCornerRadius, kForm},
      .fit = measure_slot,
      .gap_mm = gap_to_outline_mm};
  return kind;
}

const MeasureKind& boss() {
  static const MeasureKind kind{
      .name = "boss",
      .label = Words("Boss"),
      .summary = Words("The height and size of a round or rectangular boss, stud or pad"),
      .icon = "boss",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click its flat top")},
      .needs_places = true,
      .quantities = {{kHeight.key, kHeight.label}, kDiameter, kLength, kWidth, kCornerRadius, kForm},
      .fit = measure_boss,
      .gap_mm = gap_to_outline_mm};
  return kind;
}

const MeasureKind& radius() {
  static const MeasureKind kind{.name = "radius",
                                .label = Words("Radius"),
                                .summary = Words("The radius of a face's rounded corner, outer or inner"),
                                .icon = "radius",
                                .tool_set = ToolSet::Sizes,
                                .places = {Words("Click the face, beside its rounded corner")},
                                .needs_places = true,
                                .quantities = {kCornerRadius, {"angle_deg", Words("Angle")}, kForm},
                                .fit = measure_corner,
                                .gap_mm = gap_to_outline_mm};
  return kind;
}

}  // namespace sheetlight::kinds
