#include "app/commands/cloud/cloud_arguments.hpp"

#include <fmt/core.h>

#include "core/cloud/read_settings.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight::cli {

void CloudInput::describe(Arguments& arguments) {
  arguments.add(bind_table_settings(options) + bind_height_settings(options), "Other programs' files");
}

void pass_on(const std::vector<std::string>& warnings, Context& context) {
  for (const std::string& warning : warnings) context.warn(warning);
}

OpenedCloud CloudInput::load(const Path& path, Context& context) const {
  OpenedCloud opened = open_cloud(path, options, context.progress());
  pass_on(opened.warnings, context);
  return opened;
}

OpenedCloud CloudInput::filled(const Path& path, Context& context) const {
  OpenedCloud opened = open_cloud(path, options, context.progress());
  opened.require_points(path);
  pass_on(opened.warnings, context);
  return opened;
}

Scan CloudInput::scan(const Path& path, Context& context) const {
  Scan scan = filled(path, context).into_scan();
  scan.name = path.filename().string();
  return scan;
}

Option CloudOutput::describe(Arguments& arguments, const std::string& help) {
  const Option output = arguments.add("-o,--output", "FILE", path, help);
  arguments.flag("--ascii", options.ascii, "Write PLY, PCD or STL as text");
  return output;
}

void CloudOutput::write(const PointCloud& cloud, Context& context, Outcome& outcome) const {
  write_cloud(path, cloud, options, context.progress());
  const std::size_t faces = holds_faces(path) ? cloud.faces.size() : 0;
  outcome.json.set("output", path.string()).set("points", cloud.size()).set("faces", faces);
  outcome.text += fmt::format("Wrote {} points{} to {}\n", cloud.size(),
                              faces == 0 ? "" : fmt::format(" and {} faces", faces), path.string());
}

std::string pose_text(const Eigen::Isometry3d& pose) {
  std::string text;
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector4d row = pose.matrix().row(i);
    text += fmt::format("{:11.6f} {:11.6f} {:11.6f} {:11.4f}\n", row[0], row[1], row[2], row[3]);
  }
  return text;
}

Outcome align_and_tell(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                       const AlignOptions& options, Context& context) {
  const Alignment found =
      align_scan(moving, fixed, fixed_name, options, *context.backend(), context.progress());
  Outcome outcome;
  outcome.text =
      fmt::format("Aligned {} to {}: {:.4f} mm RMS with {:.0f}% in common, turned by {:.2f} degrees\n",
                  moving.name, fixed_name, found.rms_mm, 100 * found.overlap,
                  to_degrees(Eigen::AngleAxisd(found.fixed_from_moving.linear()).angle()));
  outcome.text += pose_text(found.fixed_from_moving);
  outcome.json = to_json(found);
  return outcome;
}

void add_topology(const MeshTopology& topology, Outcome& outcome) {
  outcome.json.add_missing(to_json(topology));
  if (topology.watertight()) {
    outcome.text +=
        fmt::format("Watertight: {:.1f} mm3 inside {:.1f} mm2\n", topology.volume_mm3, topology.area_mm2);
  } else if (topology.open_edges + topology.bad_edges == 0) {
    outcome.text += fmt::format("Closed, but inside out: {:.1f} mm2\n", topology.area_mm2);
  } else {
    outcome.text += fmt::format("Not watertight: {:.1f} mm2, with {} open and {} non-manifold edges\n",
                                topology.area_mm2, topology.open_edges, topology.bad_edges);
  }
}

}  // namespace sheetlight::cli
