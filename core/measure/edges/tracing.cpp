#include "core/measure/edges/tracing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "core/fitting/figure.hpp"
#include "core/fitting/search.hpp"
#include "core/measure/pointing.hpp"

namespace sheetlight::edges {
namespace {

using fitting::Consensus;
using fitting::PointList;

/// The border of a raster's region lies within this of the edge that it shows.
constexpr double kBorderSlackCells = 1.2;

Eigen::Vector3d lifted(const Eigen::Vector2d& place_mm) { return {place_mm.x(), place_mm.y(), 0}; }

/// From a start that may be far off, within a band that narrows to the border's own.
template <class Outline>
Consensus<Outline> fit_border(const Outline& start, Points border, double cell_mm) {
  Consensus<Outline> fit{start};
  for (const double slacks : {4.0, 4.0, 4.0, 2.0, 2.0, 2.0, 1.0, 1.0, 1.0}) {
    fit.band_mm = slacks * kBorderSlackCells * cell_mm;
    fitting::improve(fit, border);
  }
  return fit;
}

/// Whether the face lies behind most of the stations, and not before them.
bool lies_behind(const FlatFace& face, const std::vector<Station>& stations) {
  int votes = 0;
  for (const Station& station : stations) {
    const Eigen::Vector2d step_mm = 2 * face.raster.cell_mm * station.outward;
    votes += int{face.covers(station.place_mm - step_mm)} - int{face.covers(station.place_mm + step_mm)};
  }
  return votes >= 0;
}

template <class Outline>
std::optional<Traced<Outline>> trace(const Caliper& caliper, const Outline& start, bool face_inside,
                                     double least_share) {
  constexpr int kN = Outline::kUnknowns;
  constexpr double kFirstBandSpacings = 3;
  constexpr double kNarrowestSpacings = 0.8;  // a slanted grid moves its points in and out by a half
  constexpr double kMostRmsSpacings = 1.5;    // with this share of its length more, for its form
  constexpr double kMostRmsShare = 0.002;
  const double spacing_mm = caliper.spacing_mm();
  Traced<Outline> traced;
  traced.face_inside = face_inside;
  Consensus<Outline> fit{start};
  double curls_mm = 0;
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<Station> stations = stations_of(fit.shape, caliper.pitch_mm());
    traced.stations = stations.size();
    traced.points_mm.clear();
    traced.longest_gap = 0;
    curls_mm = 0;
    for (std::size_t gap = 0; Station station : stations) {
      if (!face_inside) station = {station.place_mm, -station.outward, -station.curvature};
      const std::optional<EdgeReading> reading = caliper.read(station);
      gap = reading ? 0 : gap + 1;
      traced.longest_gap = std::max(traced.longest_gap, gap);
      if (!reading) continue;
      traced.points_mm.emplace_back(
          lifted(station.place_mm + reading->offset_mm * station.outward).cast<float>());
      curls_mm += reading->doubt_mm;
    }
    fit.band_mm = kFirstBandSpacings * spacing_mm;
    for (int round = 0; round < 3; ++round) fitting::improve(fit, traced.points_mm);
    fitting::settle(fit, traced.points_mm, kNarrowestSpacings * spacing_mm);
    const auto count = static_cast<double>(fit.count);
    if (fit.count <= kN + 1 || count < least_share * static_cast<double>(stations.size()) ||
        !(fit.rms_mm < kMostRmsSpacings * spacing_mm + kMostRmsShare * count * caliper.pitch_mm()))
      return std::nullopt;
  }
  traced.outline = fit.shape;
  traced.rms_mm = fit.rms_mm;
  std::vector<double> distances_mm;
  for (const Eigen::Vector3f& point : traced.points_mm)
    distances_mm.push_back(fit.shape.distance(point.cast<double>()));
  traced.form_mm = std::ranges::max(distances_mm) - std::ranges::min(distances_mm);
  const double variance_mm2 = independent_variance(distances_mm, fit.band_mm);
  curls_mm /= static_cast<double>(traced.points_mm.size());
  traced.doubt_mm = std::hypot(caliper.least_doubt_mm(), curls_mm);
  traced.curled = curls_mm > spacing_mm / 4;
  for (int i = 0; i < kN; ++i) {
    if (fit.information(i, i) > 0)
      traced.covariance.col(i) = variance_mm2 * fitting::solve(fit.information, fitting::Vector6d::Unit(i));
  }
  return traced;
}

/// The stretch of the border that follows the line without a break, and holds the place.
Segment stretch_about(const Consensus<Segment>& line, Points border, const Eigen::Vector2d& place_mm,
                      double cell_mm) {
  constexpr double kWidestNickMm = 2.5;
  const double widest_mm = std::max(kWidestNickMm, 3 * cell_mm);
  std::vector<double> along;
  for (const Eigen::Vector3f& point : line.inliers(border))
    along.push_back(line.shape.along(point.cast<double>()));
  std::ranges::sort(along);
  double from_mm = line.shape.along(lifted(place_mm));
  double to_mm = from_mm;
  for (const double at_mm : along) to_mm = at_mm <= to_mm + widest_mm ? std::max(to_mm, at_mm) : to_mm;
  for (const double at_mm : along | std::views::reverse)
    from_mm = at_mm >= from_mm - widest_mm ? std::min(from_mm, at_mm) : from_mm;
  return {line.shape.middle + line.shape.direction() * (from_mm + to_mm) / 2, line.shape.outward,
          (to_mm - from_mm) / 2};
}

PointList border_within(Points border, const Eigen::Vector2d& place_mm, double reach_mm) {
  return fitting::points_where(
      border, [&](const Eigen::Vector3d& p) { return (p.head<2>() - place_mm).norm() <= reach_mm; });
}

/// The point of the border that a click means.
std::optional<Eigen::Vector2d> foot_on(Points border, const Eigen::Vector2d& place_mm) {
  const PointList nearest = points_nearest(border, lifted(place_mm), 1);
  if (nearest.empty() || (nearest[0].head<2>().cast<double>() - place_mm).norm() > kPointingReachMm)
    return std::nullopt;
  return nearest[0].head<2>().cast<double>();
}

/// Where a straight edge runs into a rounded corner, its last points fall away. How many do, at the front.
std::size_t rounded_off(const std::vector<double>& distances_mm, double band_mm) {
  std::size_t count = 0;
  while (count < distances_mm.size() / 4 && std::abs(distances_mm[count]) > band_mm) ++count;
  return count;
}

}  // namespace

std::optional<Traced<Segment>> straight_edge_near(const FlatFace& face, const Eigen::Vector2d& place_mm) {
  constexpr double kFirstReachCells = 6;
  constexpr double kLeastShare = 0.6;
  constexpr double kMostSagSpacings =
      2;  // with this share of its length more; an arc has it over a short one
  constexpr double kMostSagShare = 0.01;
  const double cell_mm = face.raster.cell_mm;
  const PointList border = face.outline_near(place_mm);
  const std::optional<Eigen::Vector2d> foot_mm = foot_on(border, place_mm);
  if (!foot_mm) return std::nullopt;
  const fitting::Spread spread =
      fitting::spread_of(border_within(border, *foot_mm, kFirstReachCells * cell_mm));
  Consensus<Segment> line{{spread.centre.head<2>(), Eigen::Vector2d(spread.axes(1, 2), -spread.axes(0, 2)),
                           kFirstReachCells * cell_mm},
                          kBorderSlackCells * cell_mm};
  // NOLINTNEXTLINE(bugprone-float-loop-counter): it grows by a factor.
  for (double reach_mm = line.shape.half_length; reach_mm < 8 * line.shape.half_length; reach_mm *= 1.5) {
    line.shape = stretch_about(line, border_within(border, *foot_mm, reach_mm), *foot_mm, cell_mm);
    fitting::improve(line, fitting::points_where(border, [&](const Eigen::Vector3d& p) {
                       return std::abs(line.shape.along(p)) <= line.shape.half_length;
                     }));
  }
  if (!lies_behind(face, stations_of(line.shape, cell_mm))) line.shape.outward *= -1;
  std::optional<Traced<Segment>> traced = trace(face.caliper, line.shape, true, kLeastShare);
  if (!traced) return std::nullopt;

  // The raster cannot tell where a corner begins, and the calipers can.
  std::vector<double> distances_mm;
  for (const Eigen::Vector3f& point : traced->points_mm)
    distances_mm.push_back(traced->outline.distance(point.cast<double>()));
  const double spacing_mm = face.caliper.spacing_mm();
  const double band_mm = std::max(2 * traced->rms_mm, spacing_mm / 4);
  const std::size_t front = rounded_off(distances_mm, band_mm);
  std::ranges::reverse(distances_mm);
  const std::size_t back = rounded_off(distances_mm, band_mm);
  const double length_mm = 2 * traced->outline.half_length;
  if (front > 0 && back > 0 && traced->form_mm > kMostSagSpacings * spacing_mm + kMostSagShare * length_mm &&
      traced->rms_mm > traced->form_mm / 5)
    return std::nullopt;
  if (front + back > 0) {
    Segment straight = traced->outline;
    const double pitch_mm = face.caliper.pitch_mm();
    straight.middle +=
        straight.direction() * pitch_mm * (static_cast<double>(front) - static_cast<double>(back));
    straight.half_length -= pitch_mm * static_cast<double>(front + back);
    traced = trace(face.caliper, straight, true, kLeastShare);
  }
  if (traced)
    traced->covariance(0, 0) += face.caliper.grid_variance_mm2(
        {traced->outline.middle, traced->outline.outward}, traced->outline.half_length);
  return traced;
}

std::optional<Traced<Fillet>> corner_near(const FlatFace& face, const Eigen::Vector2d& place_mm) {
  constexpr double kFirstReachCells = 8;
  constexpr double kLeastBorderShare = 0.95;
  constexpr double kLeastTurnRad = 0.5;    // a shorter arc hardly tells its radius
  constexpr double kLeastRadiusCells = 2;  // the raster rounds a sharp corner by less
  constexpr double kLeastShare = 0.8;
  const double cell_mm = face.raster.cell_mm;
  const PointList border = face.outline_near(place_mm);
  const std::optional<Eigen::Vector2d> foot_mm = foot_on(border, place_mm);
  if (!foot_mm) return std::nullopt;
  // The reach grows for as long as one corner explains the border, or until its legs are as long as its arc.
  std::optional<Fillet> best;
  PointList near;
  for (double reach_mm = kFirstReachCells * cell_mm; near.size() < border.size(); reach_mm *= 1.25) {
    near = border_within(border, *foot_mm, reach_mm);
    if (near.size() < fitting::kFewestPoints) continue;
    const fitting::FigureFit round = [&] {
      fitting::PlaceList places;
      for (const Eigen::Vector3f& point : near) places.emplace_back(point.cast<double>());
      return fitting::fit_figure(fitting::Element::Circle, places);
    }();
    if (!round.ok()) continue;
    Fillet start{{round.figure.point_mm.head<2>(), round.figure.radius_mm}};
    const Eigen::Vector2d toward = start.circle.from_centre(fitting::spread_of(near).centre);
    const double half_rad = std::min(reach_mm / start.circle.radius, std::numbers::pi) / 2;
    start.from_rad = std::atan2(toward.y(), toward.x()) - half_rad;
    start.to_rad = start.from_rad + 2 * half_rad;
    Consensus<Fillet> fit = fit_border(start, near, cell_mm);
    if (const Consensus<Fillet> again = best ? fit_border(*best, near, cell_mm) : fit;
        again.count > fit.count)
      fit = again;
    const double turn_rad = fit.shape.to_rad - fit.shape.from_rad;
    if (static_cast<double>(fit.count) < kLeastBorderShare * static_cast<double>(near.size()) ||
        !(turn_rad > kLeastTurnRad)) {
      if (best) break;
      continue;
    }
    const Eigen::Vector3d foot = lifted(*foot_mm);
    const double turn_to_foot = fit.shape.turn_toward(foot);
    const Eigen::Vector2d on_arc =
        fit.shape.circle.radius * Eigen::Vector2d(std::cos(turn_to_foot), std::sin(turn_to_foot));
    if ((fit.shape.circle.from_centre(foot) - on_arc).norm() > kPointingReachMm / 2) return std::nullopt;
    best = fit.shape;
    const double arc_mm = turn_rad * std::abs(best->circle.radius);
    best->leg = std::max(reach_mm - arc_mm / 2, 0.0);
    if (best->leg > std::max(arc_mm, kFirstReachCells * cell_mm)) break;
  }
  if (!best || best->circle.radius < kLeastRadiusCells * cell_mm) return std::nullopt;
  const auto traced = trace(face.caliper, *best, lies_behind(face, stations_of(*best, cell_mm)), kLeastShare);
  return traced && traced->outline.circle.radius >= kLeastRadiusCells * cell_mm ? traced : std::nullopt;
}

std::optional<Traced<fitting::Circle>> trace_circle(const Caliper& caliper, const fitting::Circle& guess,
                                                    bool face_inside, double least_share) {
  return trace(caliper, guess, face_inside, least_share);
}

std::optional<Traced<fitting::Circle>> circle_along(const FlatFace& face, Points border) {
  constexpr double kLeastShare = 0.7;     // a slot's end has a half
  constexpr double kMostOffShare = 0.03;  // of the radius, for an oval one
  if (border.size() < 2 * fitting::kFewestPoints) return std::nullopt;
  Consensus<fitting::Circle> round =
      fitting::search_circle(fitting::sample_of(border, fitting::kSearchPoints));
  if (!round.failure.empty()) return std::nullopt;
  round = fit_border(round.shape, border, face.raster.cell_mm);
  round.band_mm += kMostOffShare * round.shape.radius;
  if (static_cast<double>(round.inliers(border).size()) < kLeastShare * static_cast<double>(border.size()) ||
      round.shape.radius > face.raster.cell_mm * static_cast<double>(border.size()))
    return std::nullopt;
  return trace(face.caliper, round.shape, lies_behind(face, stations_of(round.shape, face.raster.cell_mm)),
               kLeastShare);
}

std::optional<Traced<RoundedBox>> box_along(const FlatFace& face, Points border, bool face_inside) {
  constexpr double kLeastShare = 0.75;
  constexpr double kSharpCells = 2;  // the raster rounds a sharp corner by less
  constexpr double kFullCells = 1.5;
  const double cell_mm = face.raster.cell_mm;
  RoundedBox start = box_about(border);
  start.corners = RoundedBox::Corners::Rounded;
  Consensus<RoundedBox> fit;
  for (const double share : {0.9, 0.3}) {
    start.radius = share * start.half_size.y();
    if (const auto other = fit_border(start, border, cell_mm);
        other.count > fit.count || (other.count == fit.count && other.rms_mm < fit.rms_mm))
      fit = other;
  }
  if (static_cast<double>(fit.count) < kLeastShare * static_cast<double>(border.size())) return std::nullopt;
  RoundedBox& box = fit.shape;
  if (box.radius > std::max(box.half_size.y() - kFullCells * cell_mm, box.half_size.y() * 3 / 4)) {
    box.corners = RoundedBox::Corners::Full;
    box.radius = box.half_size.y();
  } else if (box.radius < kSharpCells * cell_mm) {
    box.corners = RoundedBox::Corners::Sharp;
    box.radius = 0;
  }
  std::optional<Traced<RoundedBox>> traced = trace(face.caliper, box, face_inside, kLeastShare);
  if (!traced) return std::nullopt;
  for (const Segment& side : traced->outline.sides()) {
    if (side.half_length < face.caliper.pitch_mm()) continue;
    // Where one side lies farther out, the size grows by that and the centre follows by half of it.
    fitting::Vector6d step = fitting::Vector6d::Zero();
    step.head<2>() = side.outward / 2;
    step[std::abs(side.outward.dot(traced->outline.axes().col(0))) > 0.5 ? 3 : 4] = 0.5;
    traced->covariance +=
        step * step.transpose() *
        face.caliper.grid_variance_mm2(
            {side.middle, face_inside ? side.outward : Eigen::Vector2d(-side.outward)}, side.half_length);
  }
  return traced;
}

}  // namespace sheetlight::edges
