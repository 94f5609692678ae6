#include "core/surface/meshing/repair.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <Eigen/Geometry>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/meshing/half_edges.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

/// Gives each fan of faces around a point its own copy of the point.
void split_pinches(PointCloud& mesh, const std::vector<std::uint32_t>& opposite) {
  Groups fans(opposite.size());
  for (std::uint32_t edge = 0; edge < opposite.size(); ++edge) {
    if (opposite[edge] != kOpenEdge) fans.join(edge, next_edge(opposite[edge]));
  }
  std::vector<Eigen::Vector3f> points;
  std::vector<std::uint32_t> point_of_fan(opposite.size(), kOpenEdge);
  for (std::uint32_t edge = 0; edge < opposite.size(); ++edge) {
    std::uint32_t& corner = mesh.faces[edge / 3][edge % 3];
    std::uint32_t& point = point_of_fan[fans.leader_of(edge)];
    if (point == kOpenEdge) {
      point = static_cast<std::uint32_t>(points.size());
      points.push_back(mesh.points_mm[corner]);
    }
    corner = point;
  }
  mesh.points_mm = std::move(points);
}

/// Without pinches, at most one open edge leaves each point, so they form simple loops.
void fill_holes(PointCloud& mesh, const std::vector<std::uint32_t>& opposite) {
  std::vector<std::uint32_t> after(mesh.size(), kOpenEdge);
  for (std::uint32_t edge = 0; edge < opposite.size(); ++edge) {
    const Triangle& face = mesh.faces[edge / 3];
    if (opposite[edge] == kOpenEdge) after[face[edge % 3]] = face[(edge + 1) % 3];
  }
  for (std::uint32_t start = 0; start < after.size(); ++start) {
    const auto middle = static_cast<std::uint32_t>(mesh.size());
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    int count = 0;
    for (std::uint32_t at = start; after[at] != kOpenEdge; ++count) {
      mesh.faces.push_back({after[at], at, middle});
      sum += mesh.points_mm[at].cast<double>();
      at = std::exchange(after[at], kOpenEdge);
    }
    if (count > 0) mesh.points_mm.emplace_back((sum / count).cast<float>());
  }
}

Groups shells_of(const PointCloud& mesh) {
  Groups shells(mesh.size());
  for (const Triangle& face : mesh.faces) {
    shells.join(face[0], face[1]);
    shells.join(face[0], face[2]);
  }
  return shells;
}

void keep_solids(PointCloud& mesh) {
  constexpr double kCrumbShare = 0.002;
  Groups shells = shells_of(mesh);
  std::vector<double> volumes(mesh.size());
  for (const Triangle& face : mesh.faces) {
    const std::uint32_t shell = shells.leader_of(face[0]);
    const auto arm = [&](int i) -> Eigen::Vector3d {
      return (mesh.points_mm[face[i]] - mesh.points_mm[shell]).cast<double>();
    };
    volumes[shell] += arm(0).cross(arm(1)).dot(arm(2)) / 6;
  }
  const auto [lowest, highest] = std::ranges::minmax(volumes);
  const double largest = -lowest > highest ? lowest : highest;
  if (largest < 0) {
    for (Triangle& face : mesh.faces) std::swap(face[1], face[2]);
  }
  std::vector<std::uint8_t> keep(mesh.size());
  for (std::uint32_t i = 0; i < mesh.size(); ++i)
    keep[i] = volumes[shells.leader_of(i)] / largest > kCrumbShare ? 1 : 0;
  keep_only(mesh, keep);
}

}  // namespace

void drop_bad_faces(PointCloud& mesh) {
  const std::vector<std::uint32_t> opposite = opposite_edges(mesh);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < mesh.faces.size(); ++i) {
    const auto edges = std::span(opposite).subspan(3 * i, 3);
    if (std::ranges::find(edges, kBadEdge) == edges.end()) mesh.faces[kept++] = mesh.faces[i];
  }
  mesh.faces.resize(kept);
}

void close_surface(PointCloud& mesh) {
  drop_bad_faces(mesh);
  if (mesh.faces.empty()) {
    mesh = {};
    return;
  }
  const std::vector<std::uint32_t> opposite = opposite_edges(mesh);
  split_pinches(mesh, opposite);
  fill_holes(mesh, opposite);
  keep_solids(mesh);
}

void drop_scraps(PointCloud& mesh, std::span<const Eigen::Vector3f> measured_mm) {
  constexpr double kScrapShare = 0.03;
  if (mesh.empty()) return;
  Groups shells = shells_of(mesh);
  const NeighbourIndex index(mesh.points_mm);
  std::vector<double> support(mesh.size());
  for (const Eigen::Vector3f& point : measured_mm) ++support[shells.leader_of(index.nearest(point)->index)];
  const double least = kScrapShare * std::ranges::max(support);
  std::vector<std::uint8_t> keep(mesh.size());
  for (std::uint32_t i = 0; i < mesh.size(); ++i) keep[i] = support[shells.leader_of(i)] >= least ? 1 : 0;
  keep_only(mesh, keep);
}

void separate_points(PointCloud& mesh) {
  // Large enough to survive in a float, and in the six decimals that other programs round to.
  const Eigen::AlignedBox3f box = bounds(mesh);
  const float hair_mm =
      2e-6F * std::max({box.min().cwiseAbs().maxCoeff(), box.max().cwiseAbs().maxCoeff(), 5.F});
  std::vector<std::uint32_t> order(mesh.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto place_of = [&](std::uint32_t i) {
    const Eigen::Vector3f& point = mesh.points_mm[i];
    return std::tuple(point.x(), point.y(), point.z());
  };
  for (bool moved = true; moved;) {
    moved = false;
    std::ranges::sort(order, {}, place_of);
    for (std::size_t first = 0, i = 1; i < order.size(); ++i) {
      if (place_of(order[i]) != place_of(order[first])) {
        first = i;
        continue;
      }
      mesh.points_mm[order[i]] += hair_mm * static_cast<float>(i - first) * Eigen::Vector3f(1, 2, 3);
      moved = true;
    }
  }
}

}  // namespace sheetlight
