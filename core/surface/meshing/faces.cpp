#include <algorithm>
#include <numeric>
#include <random>

#include <Eigen/Geometry>

#include "core/surface/mesh.hpp"
#include "core/surface/meshing/half_edges.hpp"

namespace sheetlight {
namespace {

Eigen::Vector3d area_vector(const PointCloud& mesh, const Triangle& face) {
  const Eigen::Vector3f& corner = mesh.points_mm[face[0]];
  return (mesh.points_mm[face[1]] - corner)
             .cast<double>()
             .cross((mesh.points_mm[face[2]] - corner).cast<double>()) /
         2;
}

}  // namespace

std::vector<std::uint32_t> opposite_edges(const PointCloud& mesh) {
  const auto count = static_cast<std::uint32_t>(3 * mesh.faces.size());
  const auto from = [&](std::uint32_t edge) { return mesh.faces[edge / 3][edge % 3]; };
  std::vector<std::uint32_t> starts(mesh.size() + 1);
  for (std::uint32_t edge = 0; edge < count; ++edge) ++starts[from(edge)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> leaving(count);  // where to, and which edge
  for (std::uint32_t edge = 0; edge < count; ++edge)
    leaving[--starts[from(edge)]] = {from(next_edge(edge)), edge};
  const auto at = [&](std::uint32_t point) {
    return std::span(leaving).subspan(starts[point], starts[point + 1] - starts[point]);
  };
  for (std::uint32_t point = 0; point < mesh.size(); ++point) std::ranges::sort(at(point));
  const auto between = [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::equal_range(at(a), b, {}, [](const auto& entry) { return entry.first; });
  };

  std::vector<std::uint32_t> opposite(count);
  for (std::uint32_t edge = 0; edge < count; ++edge) {
    const std::uint32_t a = from(edge);
    const std::uint32_t b = from(next_edge(edge));
    const auto back = between(b, a);
    const bool bad = a == b || back.size() > 1 || between(a, b).size() > 1;
    opposite[edge] = bad ? kBadEdge : back.empty() ? kOpenEdge : back.front().second;
  }
  return opposite;
}

MeshTopology topology_of(const PointCloud& mesh) {
  const std::vector<std::uint32_t> opposite = opposite_edges(mesh);
  MeshTopology topology;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> bad;
  for (std::uint32_t edge = 0; edge < opposite.size(); ++edge) {
    const Triangle& face = mesh.faces[edge / 3];
    if (opposite[edge] == kOpenEdge) ++topology.open_edges;
    if (opposite[edge] == kBadEdge) bad.emplace_back(std::minmax(face[edge % 3], face[(edge + 1) % 3]));
  }
  std::ranges::sort(bad);
  topology.bad_edges = static_cast<std::size_t>(std::unique(bad.begin(), bad.end()) - bad.begin());
  for (const Triangle& face : mesh.faces) {
    const Eigen::Vector3d area = area_vector(mesh, face);
    topology.area_mm2 += area.norm();
    topology.volume_mm3 += area.dot((mesh.points_mm[face[0]] - mesh.points_mm[0]).cast<double>()) / 3;
  }
  return topology;
}

PointCloud sample_faces(const PointCloud& mesh, std::size_t count) {
  double total_mm2 = 0;
  for (const Triangle& face : mesh.faces) total_mm2 += area_vector(mesh, face).norm();
  PointCloud samples{.origin_mm = mesh.origin_mm, .facts = mesh.facts};
  if (!(total_mm2 > 0)) return samples;
  std::minstd_rand random;
  const auto fraction = [&] {
    return static_cast<float>(random()) / static_cast<float>(std::minstd_rand::max());
  };
  double covered_mm2 = 0;
  for (const Triangle& face : mesh.faces) {
    const Eigen::Vector3d area = area_vector(mesh, face);
    covered_mm2 += area.norm();
    const auto due =
        static_cast<std::size_t>(std::llround(static_cast<double>(count) * covered_mm2 / total_mm2));
    const Eigen::Vector3f& corner = mesh.points_mm[face[0]];
    while (samples.size() < due) {
      const float out = std::sqrt(fraction());
      const float across = fraction();
      samples.points_mm.emplace_back(corner + out * ((1 - across) * (mesh.points_mm[face[1]] - corner) +
                                                     across * (mesh.points_mm[face[2]] - corner)));
      samples.normals.emplace_back(area.normalized().cast<float>());
    }
  }
  return samples;
}

}  // namespace sheetlight
