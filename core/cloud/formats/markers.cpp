#include "core/cloud/formats/markers.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cfloat>

#include <Eigen/Geometry>

#include "core/base/parallel.hpp"
#include "core/cloud/read_settings.hpp"

namespace sheetlight::formats {

namespace {

/// The lowest 16- and 32-bit numbers, also in thousandths; rows of nines; and the lowest float. They are
/// compared as floats, since a file may have passed through those.
constexpr std::array kUsualMarkers{-32.768,   -32768.,  -2147483.648, -2147483648.,
                                   -99.9999,  -999.999, -999.9999,    -9999.,
                                   -9999.999, -99999.,  -99999.9999,  double{-FLT_MAX}};
constexpr auto as_float = [](double marker) { return static_cast<float>(marker); };
constexpr float kHighestMarker = -32.768F;

/// A surface that passes through a marker's height has more points this near to it than exactly on it.
constexpr double kBesideMarker = 0.02;
/// So few points on a marker's height, between the others' heights, are taken for chance.
constexpr std::size_t kChanceHits = 2;
/// A true point at the origin is repeated at most this often, as when passes overlap.
constexpr std::size_t kMostTrueRepeats = 4;
/// The origin is apart from a cloud beyond this share of its diagonal, once it has enough points to tell.
constexpr double kApartShare = 0.1;
constexpr std::size_t kFewestToTell = 8;

template <class Point, class Test>
std::size_t clear_where(std::span<Point> points, const Test& is_marker) {
  std::size_t count = 0;
  for (Point& point : points) {
    if (!point.allFinite() || !is_marker(point)) continue;
    point.setConstant(NAN);
    ++count;
  }
  return count;
}

template <class Point>
bool stands_apart(std::span<Point> points, float marker) {
  std::size_t on = 0;
  std::size_t beside = 0;
  bool any_below = false;
  for (const Point& point : points) {
    const auto z = static_cast<float>(point.z());
    on += z == marker ? 1 : 0;
    beside += z != marker && std::abs(z - marker) < kBesideMarker ? 1 : 0;
    any_below = any_below || (z < marker && !is_usual_marker(z));
  }
  return on > beside && (on > kChanceHits || !any_below);
}

template <class Point>
bool origin_is_marker(std::span<Point> points) {
  std::size_t zeros = 0;
  std::size_t others = 0;
  double nearest = HUGE_VAL;
  Eigen::AlignedBox3d box;
  for (const Point& point : points) {
    if (point.isZero(0)) {
      ++zeros;
    } else if (point.allFinite()) {
      ++others;
      box.extend(point.template cast<double>());
      nearest = std::min<double>(nearest, point.norm());
    }
  }
  if (zeros > kMostTrueRepeats) return true;
  if (others < kFewestToTell) return false;
  // One corner of a coarse grid is far from its neighbours too, but within their box.
  const double gap = zeros > 1 ? nearest : box.exteriorDistance(Eigen::Vector3d::Zero());
  return gap > kApartShare * box.diagonal().norm();
}

template <class Point>
MarkersFound clear_all(std::span<Point> points, const ReadOptions& options) {
  MarkersFound found;
  const auto at_height = [](float z) {
    return [z](const Point& point) { return static_cast<float>(point.z()) == z; };
  };
  if (options.invalid) {
    const std::size_t count = clear_where(points, at_height(static_cast<float>(*options.invalid)));
    found.points += count;
    if (count > 0)
      found.remarks.push_back(phrase("{} of its {} points have z = {} and were left out", count,
                                     points.size(), *options.invalid));
  }
  if (!options.usual_markers) return found;

  std::array<std::atomic<bool>, kUsualMarkers.size()> seen{};
  std::atomic<bool> origin_seen = false;
  parallel_ranges(points.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
    for (const Point& point : points.subspan(begin, end - begin)) {
      const auto z = static_cast<float>(point.z());
      if (z == 0 && point.isZero(0)) origin_seen.store(true, std::memory_order_relaxed);
      if (!(z <= kHighestMarker)) continue;
      if (const auto* marker = std::ranges::find(kUsualMarkers, z, as_float); marker != kUsualMarkers.end())
        seen[marker - kUsualMarkers.begin()].store(true, std::memory_order_relaxed);
    }
  });
  const auto tell = [&](std::size_t count, const std::string& marker) {
    found.points += count;
    found.remarks.push_back(phrase(
        "{} of its {} points have {}, which marks a point that was not measured, and were left out; {} keeps them",
        count, points.size(), marker, SetTo{setting::kInvalid, "none"}));
  };
  for (std::size_t i = 0; i < kUsualMarkers.size(); ++i) {
    const float marker = as_float(kUsualMarkers[i]);
    if (seen[i] && stands_apart(points, marker))
      tell(clear_where(points, at_height(marker)), fmt::format("z = {}", kUsualMarkers[i]));
  }
  if (origin_seen && origin_is_marker(points))
    tell(clear_where(points, [](const Point& point) { return point.isZero(0); }), "x, y, z = 0, 0, 0");
  return found;
}

}  // namespace

bool is_usual_marker(double z) { return std::ranges::count(kUsualMarkers, as_float(z), as_float) > 0; }

MarkersFound clear_markers(std::span<Eigen::Vector3f> points, const ReadOptions& options) {
  return clear_all(points, options);
}

MarkersFound clear_markers(std::span<Eigen::Vector3d> points, const ReadOptions& options) {
  return clear_all(points, options);
}

}  // namespace sheetlight::formats
