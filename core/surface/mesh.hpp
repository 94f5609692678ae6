#pragma once

#include <cstddef>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

struct GridMeshOptions {
  /// No edge is longer. 0 takes the limit from the spacing of the points around each face.
  double max_edge_mm = 0;
};

/// Joins neighbours in frame and column, and leaves gaps and jumps in depth open. The result has every
/// point and attribute of `cloud`, and faces towards the camera; it has no faces when none could be made.
/// Throws InputError when the cloud has no grid.
PointCloud mesh_grid(PointCloud cloud, const GridMeshOptions& options = {}, const Progress& progress = {});

struct WatertightOptions {
  /// The size of the smallest detail. 0 takes it from the spacing of the points.
  double resolution_mm = 0;
};

/// A closed, manifold surface that faces outwards, by screened Poisson reconstruction. What was not seen is
/// bridged smoothly, and an open side is closed flat. Throws InputError when the points enclose nothing.
PointCloud mesh_watertight(const PointCloud& cloud, const WatertightOptions& options = {},
                           const Progress& progress = {});

struct MeshOptions {
  bool watertight = false;  ///< Even when the cloud has a grid.
  GridMeshOptions grid;
  WatertightOptions solid;
};

struct MadeMesh {
  PointCloud mesh;  ///< Without faces only when the longest edge that was asked for is too short.
  bool on_grid = false;
  bool grid_too_sparse = false;  ///< So it is a solid, although none was asked for.
};

/// On the scan's grid when the cloud has enough of one or a longest edge is given, and otherwise a solid.
MadeMesh make_mesh(PointCloud cloud, const MeshOptions& options = {}, const Progress& progress = {});

struct MeshTopology {
  std::size_t open_edges = 0;  ///< With a face on one side only.
  std::size_t bad_edges = 0;   ///< With more than two faces, or two that disagree on the outside.
  double area_mm2 = 0;
  double volume_mm3 = 0;  ///< Has a meaning only when it is closed; negative when it is inside out.

  [[nodiscard]] bool watertight() const { return open_edges == 0 && bad_edges == 0 && volume_mm3 > 0; }
};

MeshTopology topology_of(const PointCloud& mesh);

/// `count` points spread evenly over the faces, with the faces' normals and the mesh's facts. The same for
/// the same mesh.
PointCloud sample_faces(const PointCloud& mesh, std::size_t count);

}  // namespace sheetlight
