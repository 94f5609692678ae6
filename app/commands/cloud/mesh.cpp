#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {
namespace {

class Mesh : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The cloud to mesh").required();
    output_.describe(arguments, "The mesh, as .stl, .ply or .obj").required();
    arguments.add(bind_settings(options_));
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
    Workpiece scan = input_.workpiece(path_, context);
    const MeshReport report = mesh_scan(scan, options_, context.progress());
    pass_on(scan.warnings, context);
    Outcome outcome{Json::object({{"method", report.on_grid ? "grid" : "poisson"}})};
    add_topology(report.topology, outcome);
    output_.write(scan.cloud, context, outcome);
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
