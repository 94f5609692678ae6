#include "core/surface/mesh.hpp"

#include <utility>

namespace sheetlight {

MadeMesh make_mesh(PointCloud cloud, const MeshOptions& options, const Progress& progress) {
  const bool edge_given = options.grid.max_edge_mm != 0;
  const bool tries_grid = !options.watertight && (!cloud.grid.empty() || edge_given);
  if (tries_grid) {
    cloud = mesh_grid(std::move(cloud), options.grid, progress);
    // A whole grid has two faces for each point.
    if (edge_given || cloud.faces.size() > cloud.size() / 3)
      return {.mesh = std::move(cloud), .on_grid = true};
  }
  return {.mesh = mesh_watertight(cloud, options.solid, progress), .grid_too_sparse = tries_grid};
}

}  // namespace sheetlight
