#include "core/surface/mesh.hpp"

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {
namespace {

class Mesh : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The cloud to mesh").required();
    output_.describe(arguments, "The mesh, as .stl, .ply or .obj").required();
    arguments.flag("--watertight", options_.watertight,
                   "Make a closed solid, even when the cloud has a scan's grid");
    arguments.add("--resolution", "MM", options_.solid.resolution_mm,
                  "A solid's smallest detail (default: by the points' spacing)");
    arguments.add("--max-edge", "MM", options_.grid.max_edge_mm,
                  "The longest edge on a scan's grid (default: by the points' spacing)");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    require_cloud_output(output_.path, true);
    if (!holds_faces(output_.path)) {
      throw UsageError(
          fmt::format("{} cannot hold a mesh; end the name in .stl, .ply or .obj", output_.path.string()));
    }
    options_.watertight = options_.watertight || options_.solid.resolution_mm != 0;
    if (options_.watertight && options_.grid.max_edge_mm != 0) {
      throw UsageError(
          "--max-edge is for a mesh on the scan's grid; leave out --watertight and --resolution");
    }
    PointCloud cloud = input_.points(path_, context);
    MadeMesh made;
    try {
      made = make_mesh(std::move(cloud), options_, context.progress());
      if (made.mesh.faces.empty())
        throw InputError("no neighbours are close enough to join; raise --max-edge");
    } catch (const InputError& error) {
      throw InputError(fmt::format("cannot mesh {}: {}", path_.string(), error.what()));
    }
    if (made.grid_too_sparse) {
      context.warn(fmt::format("too little is left of the grid in {}, so the mesh is a closed solid instead",
                               path_.string()));
    }
    Outcome outcome{Json::object({{"method", made.on_grid ? "grid" : "poisson"}})};
    add_topology(topology_of(made.mesh), outcome);
    output_.write(made.mesh, context, outcome);
    return outcome;
  }

 private:
  Path path_;
  MeshOptions options_;
  CloudInput input_;
  CloudOutput output_;
};

const Registration<Mesh> kMesh("mesh", "Make a mesh: on the scan's grid, or watertight for printing");

}  // namespace
}  // namespace sheetlight::cli
