#include "core/measure/compare/triangle_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sheetlight {
namespace {

constexpr std::uint32_t kLeafFaces = 4;

struct Approach {
  double squared_mm2 = std::numeric_limits<double>::infinity();
  double height_mm = 0;  ///< Over the face's plane.
};

/// The squared distance is left infinite when the plane alone is farther than `limit_mm2`.
Approach approach(const std::array<Eigen::Vector3f, 3>& face, const Eigen::Vector3d& point,
                  double limit_mm2) {
  const std::array<Eigen::Vector3d, 3> corners{face[0].cast<double>(), face[1].cast<double>(),
                                               face[2].cast<double>()};
  const Eigen::Vector3d normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
  Approach result;
  result.height_mm = normal.dot(point - corners[0]);
  if (result.height_mm * result.height_mm > limit_mm2) return result;
  bool over_face = true;
  for (std::size_t i = 0; i < 3; ++i) {
    const Eigen::Vector3d edge = corners[(i + 1) % 3] - corners[i];
    const Eigen::Vector3d offset = point - corners[i];
    if (edge.cross(offset).dot(normal) >= 0) continue;
    over_face = false;
    const double along = std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0, 1.0);
    result.squared_mm2 = std::min(result.squared_mm2, (offset - along * edge).squaredNorm());
  }
  if (over_face) result.squared_mm2 = result.height_mm * result.height_mm;
  return result;
}

}  // namespace

TriangleTree::TriangleTree(const PointCloud& mesh) {
  constexpr double kLeastAreaMm2 = 1e-14;  // below it, the normal is rounding
  faces_.reserve(mesh.faces.size());
  for (const Triangle& face : mesh.faces) {
    const Corners corners{mesh.points_mm[face[0]], mesh.points_mm[face[1]], mesh.points_mm[face[2]]};
    const Eigen::Vector3d first = corners[0].cast<double>();
    if ((corners[1].cast<double>() - first).cross(corners[2].cast<double>() - first).norm() > kLeastAreaMm2) {
      faces_.push_back(corners);
    }
  }
  if (faces_.empty()) return;
  nodes_.push_back({{}, 0, static_cast<std::uint32_t>(faces_.size())});
  split(0);
}

void TriangleTree::split(std::size_t node) {
  const std::uint32_t first = nodes_[node].first;
  const std::uint32_t count = nodes_[node].count;
  const auto begin = faces_.begin() + first;
  Eigen::AlignedBox3f middles;
  for (auto face = begin; face != begin + count; ++face) {
    for (const Eigen::Vector3f& corner : *face) nodes_[node].box.extend(corner);
    middles.extend((*face)[0] + (*face)[1] + (*face)[2]);
  }
  if (count <= kLeafFaces) return;
  Eigen::Index axis = 0;
  middles.sizes().maxCoeff(&axis);
  std::ranges::nth_element(begin, begin + count / 2, begin + count, {}, [=](const Corners& face) {
    return face[0][axis] + face[1][axis] + face[2][axis];
  });
  const std::size_t child = nodes_.size();
  nodes_[node].first = static_cast<std::uint32_t>(child);
  nodes_[node].count = 0;
  nodes_.push_back({{}, first, count / 2});
  nodes_.push_back({{}, first + count / 2, count - count / 2});
  split(child);
  split(child + 1);
}

double TriangleTree::signed_distance_mm(const Eigen::Vector3f& point, std::uint32_t& hint) const {
  constexpr double kBoxRounding = 1.0001;  // boxes are measured in floats
  // Faces that meet at the nearest edge or corner tie. The one that the point faces most squarely has the
  // right sign, also outside a sharp edge, where the others have it behind them.
  constexpr double kTie = 1e-9;
  const Eigen::Vector3d place = point.cast<double>();
  Approach best = approach(faces_[hint], place, std::numeric_limits<double>::infinity());
  std::array<std::pair<std::uint32_t, float>, 64> stack;
  std::size_t depth = 0;
  stack[depth++] = {0, 0.0F};
  while (depth > 0) {
    const auto [index, box_mm2] = stack[--depth];
    if (box_mm2 > best.squared_mm2 * kBoxRounding) continue;
    const Node& node = nodes_[index];
    for (std::uint32_t face = node.first; face < node.first + node.count; ++face) {
      const Approach here = approach(faces_[face], place, best.squared_mm2 * (1 + kTie));
      if (here.squared_mm2 > best.squared_mm2 * (1 + kTie)) continue;
      if (here.squared_mm2 < best.squared_mm2 * (1 - kTie) ||
          std::abs(here.height_mm) > std::abs(best.height_mm)) {
        best = here;
        hint = face;
      }
    }
    if (node.count > 0) continue;
    stack[depth] = {node.first, nodes_[node.first].box.squaredExteriorDistance(point)};
    stack[depth + 1] = {node.first + 1, nodes_[node.first + 1].box.squaredExteriorDistance(point)};
    if (stack[depth].second < stack[depth + 1].second) std::swap(stack[depth], stack[depth + 1]);
    depth += 2;
  }
  return std::copysign(std::sqrt(best.squared_mm2), best.height_mm);
}

}  // namespace sheetlight
