#include "core/measure/edges/outlines.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>

namespace sheetlight::edges {
namespace {

constexpr double kQuarterTurn = std::numbers::pi / 2;

Eigen::Vector2d heading(double turn_rad) { return {std::cos(turn_rad), std::sin(turn_rad)}; }

void add_arc(std::vector<Station>& stations, const fitting::Circle& circle, double from_rad, double to_rad,
             double pitch_mm) {
  const auto count =
      static_cast<int>(std::clamp(std::round(circle.radius * (to_rad - from_rad) / pitch_mm), 1.0, 1e5));
  for (int i = 0; i < count; ++i) {
    const Eigen::Vector2d outward = heading(from_rad + (to_rad - from_rad) * (i + 0.5) / count);
    stations.push_back({circle.centre + circle.radius * outward, outward, 1 / circle.radius});
  }
}

void add_straight(std::vector<Station>& stations, const Segment& segment, double pitch_mm) {
  const auto count = static_cast<int>(std::clamp(std::round(2 * segment.half_length / pitch_mm), 0.0, 1e5));
  for (int i = 0; i < count; ++i)
    stations.push_back(
        {segment.middle + segment.direction() * segment.half_length * ((2.0 * i + 1) / count - 1),
         segment.outward});
}

/// A point in a box's own frame, folded into its first quadrant.
struct FoldedPoint {
  FoldedPoint(const RoundedBox& box, const Eigen::Vector3d& p)
      : local(box.axes().transpose() * (p.head<2>() - box.centre)) {
    const Eigen::Vector2d beyond = local.cwiseAbs() - box.half_size + Eigen::Vector2d::Constant(box.radius);
    normal = beyond.minCoeff() > 0 ? Eigen::Vector2d(beyond.normalized())
                                   : Eigen::Vector2d::Unit(beyond.x() > beyond.y() ? 0 : 1);
    distance = normal.dot(beyond) - box.radius;
  }
  Eigen::Vector2d local;
  Eigen::Vector2d normal;
  double distance;
};

/// Andrew's monotone chain.
std::vector<Eigen::Vector2d> hull_of(Points points_mm) {
  std::vector<Eigen::Vector2d> sorted;
  for (const Eigen::Vector3f& point : points_mm) sorted.emplace_back(point.head<2>().cast<double>());
  std::ranges::sort(sorted, {}, [](const Eigen::Vector2d& p) { return std::pair(p.x(), p.y()); });
  std::vector<Eigen::Vector2d> hull;
  for (int side = 0; side < 2 && !sorted.empty(); ++side) {
    const std::size_t base = hull.size();
    for (const Eigen::Vector2d& point : sorted) {
      while (hull.size() >= base + 2) {
        const Eigen::Vector2d last = hull.back() - hull[hull.size() - 2];
        const Eigen::Vector2d next = point - hull.back();
        if (last.x() * next.y() > last.y() * next.x()) break;
        hull.pop_back();
      }
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(sorted);
  }
  return hull;
}

}  // namespace

double RoundedBox::distance(const Eigen::Vector3d& p) const { return FoldedPoint(*this, p).distance; }

fitting::Vector6d RoundedBox::gradient(const Eigen::Vector3d& p) const {
  const FoldedPoint point(*this, p);
  const Eigen::Vector2d outward = point.normal.cwiseProduct(point.local.cwiseSign());
  const Eigen::Vector2d shift = -(axes() * outward);
  const double of_radius = point.normal.sum() - 1;
  return {shift.x(),
          shift.y(),
          outward.x() * point.local.y() - outward.y() * point.local.x(),
          -point.normal.x(),
          -point.normal.y() + (corners == Corners::Full ? of_radius : 0),
          corners == Corners::Rounded ? of_radius : 0};
}

RoundedBox RoundedBox::moved(const fitting::Vector6d& step) const {
  RoundedBox next{centre + step.head<2>(), turn_rad + step[2], (half_size + step.segment<2>(3)).cwiseAbs(), 0,
                  corners};
  next.radius = corners == Corners::Full ? next.half_size.y()
                                         : std::clamp(radius + step[5], 0.0, next.half_size.minCoeff());
  return next;
}

std::array<Segment, 4> RoundedBox::sides() const {
  std::array<Segment, 4> all;
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector2d outward = heading(turn_rad + i * kQuarterTurn);
    all[i] = {centre + half_size[i % 2] * outward, outward, std::max(half_size[1 - i % 2] - radius, 0.0)};
  }
  return all;
}

double Fillet::turn_toward(const Eigen::Vector3d& p) const {
  const Eigen::Vector2d offset = circle.from_centre(p);
  const double middle_rad = (from_rad + to_rad) / 2;
  const double half_rad = std::abs(to_rad - from_rad) / 2;
  return middle_rad +
         std::clamp(std::remainder(std::atan2(offset.y(), offset.x()) - middle_rad, 4 * kQuarterTurn),
                    -half_rad, half_rad);
}

double Fillet::distance(const Eigen::Vector3d& p) const {
  return heading(turn_toward(p)).dot(circle.from_centre(p)) - circle.radius;
}

Eigen::Matrix<double, 5, 1> Fillet::gradient(const Eigen::Vector3d& p) const {
  const double turn_rad = turn_toward(p);
  const Eigen::Vector2d outward = heading(turn_rad);
  const double aside = heading(turn_rad + kQuarterTurn).dot(circle.from_centre(p));
  return {-1, -outward.x(), -outward.y(), std::min(aside, 0.0), std::max(aside, 0.0)};
}

std::vector<Station> stations_of(const Segment& segment, double pitch_mm) {
  constexpr double kClearPitches = 1;  // a caliper reaches this far to each side
  std::vector<Station> stations;
  add_straight(stations, {segment.middle, segment.outward, segment.half_length - kClearPitches * pitch_mm},
               pitch_mm);
  return stations;
}

std::vector<Station> stations_of(const fitting::Circle& circle, double pitch_mm) {
  std::vector<Station> stations;
  add_arc(stations, circle, 0, 4 * kQuarterTurn, pitch_mm);
  return stations;
}

std::vector<Station> stations_of(const RoundedBox& box, double pitch_mm) {
  std::vector<Station> stations;
  for (int i = 0; const Segment& side : box.sides()) {
    const double turn_rad = box.turn_rad + kQuarterTurn * i++;
    if (box.corners == RoundedBox::Corners::Sharp) {
      std::ranges::copy(stations_of(side, pitch_mm), std::back_inserter(stations));
      continue;
    }
    add_straight(stations, side, pitch_mm);
    add_arc(stations,
            {side.middle + side.half_length * side.direction() - box.radius * side.outward, box.radius},
            turn_rad, turn_rad + kQuarterTurn, pitch_mm);
  }
  return stations;
}

std::vector<Station> stations_of(const Fillet& fillet, double pitch_mm) {
  const auto leg = [&](double turn_rad, double side) {
    const Eigen::Vector2d outward = heading(turn_rad);
    return Segment{fillet.circle.centre + fillet.circle.radius * outward +
                       side * fillet.leg / 2 * heading(turn_rad + kQuarterTurn),
                   outward, fillet.leg / 2};
  };
  std::vector<Station> stations;
  add_straight(stations, leg(fillet.from_rad, -1), pitch_mm);
  add_arc(stations, fillet.circle, fillet.from_rad, fillet.to_rad, pitch_mm);
  add_straight(stations, leg(fillet.to_rad, 1), pitch_mm);
  return stations;
}

RoundedBox box_about(Points points_mm) {
  const std::vector<Eigen::Vector2d> hull = hull_of(points_mm);
  RoundedBox best{.corners = RoundedBox::Corners::Sharp};
  double least_mm2 = std::numeric_limits<double>::infinity();
  // One side of the least rectangle lies along the hull.
  for (std::size_t i = 0; i < hull.size(); ++i) {
    const Eigen::Vector2d side = hull[(i + 1) % hull.size()] - hull[i];
    RoundedBox box{.turn_rad = std::atan2(side.y(), side.x()), .corners = best.corners};
    const Eigen::Matrix2d axes = box.axes();
    Eigen::AlignedBox2d bounds;
    for (const Eigen::Vector2d& point : hull) bounds.extend(axes.transpose() * point);
    if (bounds.volume() >= least_mm2) continue;
    least_mm2 = bounds.volume();
    box.centre = axes * bounds.center();
    box.half_size = bounds.sizes() / 2;
    best = box;
  }
  if (best.half_size.x() < best.half_size.y()) {
    best.half_size.reverseInPlace();
    best.turn_rad += kQuarterTurn;
  }
  return best;
}

}  // namespace sheetlight::edges
