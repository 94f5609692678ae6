#include "core/measure/compare/coverage.hpp"

#include <algorithm>
#include <numbers>

#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

/// The points that lie open towards `side`.
std::vector<std::uint32_t> open_towards(const PointCloud& surface, const Eigen::Vector3d& side) {
  constexpr int kCells = 250;             // across the surface
  constexpr float kFacingCosine = 0.87F;  // a steeper face may be turned away from the camera
  constexpr float kOwnRiseCells = 1;      // what such a face rises within its own cell
  const Eigen::Matrix3f frame = fitting::frame_about(side).cast<float>();
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : surface.points_mm) box.extend(frame * point);
  const float cell_mm = box.sizes().head<2>().maxCoeff() / kCells;
  if (!(cell_mm > 0)) return {};
  // In cells, inside a border of one.
  const auto place_of = [&](std::size_t i) -> Eigen::Vector3f {
    return ((frame * surface.points_mm[i] - box.min()) / cell_mm).array() + 1;
  };
  Eigen::ArrayXXf shade = Eigen::ArrayXXf::Zero(kCells + 3, kCells + 3);
  const auto shade_at = [&](const Eigen::Vector3f& p) -> float& {
    return shade(static_cast<int>(p.x()), static_cast<int>(p.y()));
  };
  for (std::size_t i = 0; i < surface.size(); ++i) {
    const Eigen::Vector3f place = place_of(i);
    shade_at(place) = std::max(shade_at(place), place.z());
  }
  // Two sweeps spread a cone of shade from every height.
  for (const int way : {1, -1}) {
    for (int row = 0; row <= kCells; ++row) {
      for (int column = 0; column <= kCells; ++column) {
        const int x = way > 0 ? 1 + column : kCells + 1 - column;
        const int y = way > 0 ? 1 + row : kCells + 1 - row;
        shade(x, y) =
            std::max({shade(x, y), std::max(shade(x - way, y), shade(x, y - way)) - 1,
                      std::max(shade(x - 1, y - way), shade(x + 1, y - way)) - std::numbers::sqrt2_v<float>});
      }
    }
  }
  std::vector<std::uint32_t> open;
  for (std::uint32_t i = 0; i < surface.size(); ++i) {
    const Eigen::Vector3f place = place_of(i);
    if (frame.row(2).dot(surface.normals[i]) > kFacingCosine && place.z() + kOwnRiseCells >= shade_at(place))
      open.push_back(i);
  }
  return open;
}

std::vector<bool> shown_by(const ComparedPoints& scan, const PointCloud& reference) {
  constexpr float kReachInSpacings = 4;  // bridges the gap between profiles, and the last one before an edge
  fitting::PointList points;
  std::vector<float> sizes_mm;
  for (std::size_t i = 0; i < scan.points_mm.size(); ++i) {
    if (std::isnan(scan.deviation_mm[i])) continue;
    points.push_back(scan.points_mm[i]);
    sizes_mm.push_back(std::abs(scan.deviation_mm[i]));
  }
  const NeighbourIndex index(points);
  std::vector<bool> shown;
  for (const Eigen::Vector3f& place : reference.points_mm) {
    // A surface that is there but out of place is a deviation, and is not missing too.
    const auto nearest = index.nearest(place);
    shown.push_back(nearest && std::sqrt(nearest->squared_mm2) <=
                                   std::hypot(kReachInSpacings * scan.spacing_mm, sizes_mm[nearest->index]));
  }
  return shown;
}

}  // namespace

double missing_share(const PointCloud& reference, std::span<const std::uint8_t> wanted,
                     const ComparedPoints& scan) {
  struct Side {
    std::vector<std::uint32_t> open;
    std::ptrdiff_t shown = 0;
  };
  const std::vector<bool> shown = shown_by(scan, reference);
  const Eigen::Matrix3d axes = fitting::frame_about(scan.up.value_or(Eigen::Vector3d::UnitZ()));
  std::array<Side, 6> sides;
  for (int i = 0; i < 6; ++i) {
    Side& side = sides[i];
    side.open = open_towards(reference, (i % 2 == 0 ? 1.0 : -1.0) * axes.row(2 - i / 2));
    std::erase_if(side.open, [&](std::uint32_t at) { return wanted[at] == 0; });
    side.shown = std::ranges::count_if(side.open, [&](std::uint32_t at) { return shown[at]; });
  }
  const Side& surest =
      scan.up && !sides[0].open.empty() ? sides[0] : *std::ranges::max_element(sides, {}, &Side::shown);
  double expected = 0;
  double seen = 0;
  for (const Side& side : sides) {
    // Seen from one side, a thin part's other faces lie within reach of the points without having been
    // scanned.
    if (&side != &surest && (scan.up || 2 * side.shown <= std::ssize(side.open))) continue;
    expected += static_cast<double>(side.open.size());
    seen += static_cast<double>(side.shown);
  }
  return expected > 0 ? 1 - seen / expected : 0;
}

}  // namespace sheetlight
