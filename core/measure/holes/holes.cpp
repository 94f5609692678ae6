#include "core/measure/holes/holes.hpp"

#include <algorithm>

#include "core/base/grazing.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/height_map.hpp"
#include "core/measure/holes/curl.hpp"
#include "core/measure/holes/rim.hpp"
#include "core/measure/shapes.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/relief.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {
namespace {

using fitting::LevelledCloud;
using fitting::PointList;
using fitting::Rim;

constexpr int kMostDrilledFaces = 8;
constexpr std::uint8_t kFace = 255;

/// The face's own points, without the few strays that happen to lie in its plane far away.
PointList face_points(const LevelledCloud& levelled) {
  constexpr std::size_t kSample = 5000;  // enough for a quantile
  constexpr double kBulk = 0.98;         // of the points; nothing of the face is twice as far
  PointList face = fitting::points_where(
      levelled.points_mm, [&](const Eigen::Vector3d& p) { return std::abs(p.z()) <= levelled.band_mm; });
  if (face.empty()) return face;
  std::vector<double> distances;
  for (const Eigen::Vector3f& point : fitting::sample_of(face, kSample)) distances.push_back(point.norm());
  const double reach_mm = 2 * quantile_in_place(distances, kBulk);
  std::erase_if(face, [=](const Eigen::Vector3f& point) { return point.norm() > reach_mm; });
  return face;
}

/// The height map cut at the face's level: white where most of a cell's neighbours are face.
Image picture_of(const HeightMap& map) {
  constexpr int kMajority = 5;  // of nine cells
  Image picture(map.width, map.height, PixelFormat::Mono8);
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      int seen = 0;
      for (int i = 0; i < 9; ++i) seen += map.seen(x + i % 3 - 1, y + i / 3 - 1) ? 1 : 0;
      picture.row(y)[x] = seen >= kMajority ? kFace : 0;
    }
  }
  return picture;
}

/// A circle of the same area, in cells, for each compact gap that the face surrounds.
std::vector<fitting::Circle> enclosed_gaps(Image picture) {
  constexpr double kLeastCells = 9;   // a smaller gap is a few lost points
  constexpr double kLeastFill = 0.4;  // of its square; a circle fills 0.79, a slot or a shadow less
  std::vector<fitting::Circle> gaps;
  std::vector<Eigen::Vector2i> open;
  const Eigen::AlignedBox2i inside(Eigen::Vector2i(1, 1),
                                   Eigen::Vector2i(picture.width() - 2, picture.height() - 2));
  const auto visit = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= picture.width() || y >= picture.height() || picture.row(y)[x] == kFace) return;
    picture.row(y)[x] = kFace;
    open.emplace_back(x, y);
  };
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x) {
      Eigen::AlignedBox2i box;
      Eigen::Vector2d sum = Eigen::Vector2d::Zero();
      double area = 0;
      for (visit(x, y); !open.empty(); ++area) {
        const Eigen::Vector2i cell = open.back();
        open.pop_back();
        box.extend(cell);
        sum += cell.cast<double>();
        for (const int step : {-1, 1}) {
          visit(cell.x() + step, cell.y());
          visit(cell.x(), cell.y() + step);
        }
      }
      if (area < kLeastCells || !inside.contains(box) ||
          area < kLeastFill * std::pow(box.sizes().maxCoeff(), 2))
        continue;
      gaps.push_back({sum / area, std::sqrt(area / std::numbers::pi)});
    }
  }
  return gaps;
}

std::vector<fitting::Circle> propose_circles(const HeightMap& map, Vision& vision) {
  constexpr double kLeastAxisRatio = 0.8;          // the map is square to the face
  constexpr double kLargestVotedRadiusPx = 100.0;  // larger holes are found as gaps
  const Image picture = picture_of(map);
  const std::vector<fitting::Circle> gaps = enclosed_gaps(picture);
  CircleOptions options;
  options.polarity = Polarity::Dark;
  options.min_axis_ratio = kLeastAxisRatio;
  options.max_radius_px = std::min(kLargestVotedRadiusPx, std::min(map.width, map.height) / 2.0);
  std::vector<fitting::Circle> circles;
  if (options.max_radius_px > options.min_radius_px) {
    for (const auto& found : vision.find_circles(picture.view(), options).circles) {
      circles.push_back({{found.x_px, found.y_px}, found.radius_px});
    }
  }
  circles.insert(circles.end(), gaps.begin(), gaps.end());
  for (fitting::Circle& circle : circles) {
    circle = {map.position_mm(circle.centre.x(), circle.centre.y()), circle.radius * map.cell_mm};
  }
  return circles;
}

/// How far outside a rim a place may lie and still mean the hole.
double rim_slack_mm(double diameter_mm) {
  constexpr double kSlackMm = 1.5;     // a click or an anchor is no surer
  constexpr double kSlackShare = 0.1;  // of the diameter, since a large hole is clicked from farther away
  return kSlackMm + kSlackShare * diameter_mm;
}

std::vector<Rim> rims_of(LevelledCloud& levelled, const std::optional<Eigen::Vector3d>& near_mm,
                         Vision& vision, const Progress& progress) {
  constexpr std::size_t kFewestFacePoints = 100;  // fewer cannot surround a hole
  const PointList face = face_points(levelled);
  std::vector<Rim> rims;
  if (face.size() < kFewestFacePoints) return rims;
  const HeightMap map = make_height_map(face);
  levelled.cell_mm = map.cell_mm;
  for (const fitting::Circle& guess : propose_circles(map, vision)) {
    progress.throw_if_cancelled();
    // Twice the slack, since a guess may be off as well.
    if (near_mm && guess.distance(*near_mm) > 2 * rim_slack_mm(2 * guess.radius)) continue;
    const auto covers = [&](const Rim& rim) {
      return (rim.circle.centre - guess.centre).norm() < rim.circle.radius;
    };
    if (std::ranges::any_of(rims, covers)) continue;
    if (const std::optional<Rim> rim = measure_rim(levelled, guess)) rims.push_back(*rim);
  }
  return rims;
}

/// Which side of the face, 0 for -z and 1 for +z, is outside the part.
std::size_t outer_side(const PointCloud& cloud, const PlaneFit& plane, const std::vector<Rim>& rims,
                       const HoleOptions& options, const std::optional<Eigen::Vector3d>& relief_up) {
  if (const auto up = options.up ? options.up : outward_normal(cloud, plane.plane_mm(), plane.band_mm)) {
    return up->dot(plane.normal) >= 0 ? 1 : 0;
  }
  if (const double cosine = relief_up ? relief_up->dot(plane.normal) : 0; std::abs(cosine) > kWallCosine)
    return cosine > 0 ? 1 : 0;
  const auto filled = [&](std::size_t side) {
    return std::ranges::count_if(rims, [=](const Rim& rim) { return rim.filled[side]; });
  };
  return !is_level(plane.normal) && filled(1) > filled(0) ? 0 : 1;
}

/// A through hole shows on both faces of a part that was scanned all round.
bool is_same_hole(const HoleFit& a, const HoleFit& b) {
  constexpr double kMostSine = 0.1;         // 6 degrees between the faces
  constexpr double kMostOffset = 0.1;       // of the diameter, from the axis
  constexpr double kMostDifference = 0.05;  // of the diameter; more is a counterbore
  const Eigen::Vector3d offset = b.centre_mm - a.centre_mm;
  return a.normal.cross(b.normal).norm() < kMostSine &&
         offset.cross(a.normal).norm() < kMostOffset * a.diameter_mm &&
         std::abs(a.diameter_mm - b.diameter_mm) < kMostDifference * a.diameter_mm;
}

}  // namespace

double off_rim_mm(const HoleFit& hole, const Eigen::Vector3d& place_mm) {
  return std::max((place_mm - hole.centre_mm).cross(hole.normal).norm() - hole.diameter_mm / 2, 0.0);
}

FoundHoles find_holes(const PointCloud& cloud, Vision& vision, const HoleOptions& options,
                      const Progress& progress) {
  constexpr double kLeastBandMm = 1e-3;  // for points without noise
  FoundHoles found;
  constexpr double kOnFaceMm = 0.5;  // a click or an anchor is surer than this in height
  std::vector<PlaneFit> planes = find_planes(cloud.points_mm, kMostDrilledFaces);
  if (planes.empty()) found.failure = phrase("there is no flat face: {}", fit_plane(cloud.points_mm).failure);
  const auto holds_place = [&](const PlaneFit& plane) {
    return options.near_mm && std::abs(plane.height_of(*options.near_mm - cloud.origin_mm)) <= kOnFaceMm;
  };
  // Where the cloud itself tells the outside, the faces may be searched in any order.
  const bool oriented = options.up || cloud.facts.up || !cloud.viewpoints_mm.empty();
  if (oriented) std::ranges::stable_partition(planes, holds_place);
  // Every face of a relief is seen from the same side as the first.
  std::optional<Eigen::Vector3d> relief_up;
  for (std::size_t index = 0; index < planes.size(); ++index) {
    progress.report(phrase("Finding holes"), static_cast<double>(index) / static_cast<double>(planes.size()));
    const PlaneFit& plane = planes[index];
    const Eigen::Matrix3d frame = fitting::frame_about(plane.normal);
    LevelledCloud levelled{.band_mm = std::max(plane.band_mm, kLeastBandMm),
                           .camera = fitting::camera_slope_of(cloud, plane.plane_mm()),
                           .curls = !cloud.facts.space_time};
    levelled.points_mm.reserve(cloud.size());
    for (std::size_t i = 0; i < cloud.size(); ++i) {
      // A rim is found by counting points, to which those would add.
      if (cloud.facts.space_time && !cloud.confidence.empty() && is_grazing(cloud.confidence[i])) continue;
      levelled.points_mm.emplace_back(
          (frame * (cloud.points_mm[i].cast<double>() - plane.centre_mm)).cast<float>());
    }
    std::optional<Eigen::Vector3d> near_mm = options.near_mm;
    if (near_mm) near_mm = frame * (*near_mm - cloud.origin_mm - plane.centre_mm);
    const std::vector<Rim> rims = rims_of(levelled, near_mm, vision, progress);
    const std::size_t outer = outer_side(cloud, plane, rims, options, relief_up);
    for (const Rim& rim : rims) {
      const HoleFit hole{
          .centre_mm = cloud.origin_mm + plane.centre_mm + frame.topRows<2>().transpose() * rim.circle.centre,
          .normal = (outer == 1 ? 1.0 : -1.0) * plane.normal,
          .diameter_mm = 2 * rim.circle.radius,
          .narrowest_mm = 2 * rim.circle.radius - rim.narrower_mm,
          .widest_mm = 2 * rim.circle.radius + rim.wider_mm,
          .depth_mm = rim.level_mm[1 - outer],
          .rms_mm = rim.rms_mm,
          .form_mm = rim.form_mm};
      if (rim.filled[outer] || hole.diameter_mm < options.min_diameter_mm ||
          hole.diameter_mm > options.max_diameter_mm)
        continue;
      if (options.near_mm && off_rim_mm(hole, *options.near_mm) > rim_slack_mm(hole.diameter_mm)) continue;
      if (std::ranges::none_of(found.holes,
                               [&](const HoleFit& other) { return is_same_hole(hole, other); })) {
        found.holes.push_back(hole);
      }
    }
    // No hole of another face can be nearer than one that opens around the place.
    if (holds_place(plane) && std::ranges::any_of(found.holes, [&](const HoleFit& hole) {
          return off_rim_mm(hole, *options.near_mm) == 0;
        }))
      break;
    if (index == 0 && planes.size() > 1 && is_relief(cloud.points_mm, plane.normal))
      relief_up = (outer == 1 ? 1.0 : -1.0) * plane.normal;
  }
  std::ranges::sort(found.holes, {}, [](const HoleFit& hole) {
    return std::pair(std::round(hole.centre_mm.x()), hole.centre_mm.y());
  });
  return found;
}

}  // namespace sheetlight
