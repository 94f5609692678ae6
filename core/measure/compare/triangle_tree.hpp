#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// Exact distances to a mesh, which need not be closed or have shared corners. Any number of threads may
/// query it at once.
class TriangleTree {
 public:
  /// Faces without area are left out.
  explicit TriangleTree(const PointCloud& mesh);

  [[nodiscard]] bool empty() const { return faces_.empty(); }

  /// Positive on the side to which the nearest face points. `hint` remembers the nearest face from one
  /// call to the next, which speeds up points that lie close together; start it at 0.
  [[nodiscard]] double signed_distance_mm(const Eigen::Vector3f& point, std::uint32_t& hint) const;

 private:
  using Corners = std::array<Eigen::Vector3f, 3>;

  /// A leaf has `count` faces from `first`. Any other node's children are `first` and the next.
  struct Node {
    Eigen::AlignedBox3f box;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  void split(std::size_t node);

  std::vector<Corners> faces_;
  std::vector<Node> nodes_;
};

}  // namespace sheetlight
