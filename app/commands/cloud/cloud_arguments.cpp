#include "app/commands/cloud/cloud_arguments.hpp"

#include <fmt/core.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/pose_json.hpp"
#include "core/geometry/rig.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::cli {
namespace {

std::string name_of(CoarseStep step) {
  return step == CoarseStep::Given ? "given" : step == CoarseStep::Shape ? "shape" : "texture";
}

}  // namespace

void CloudInput::describe(Arguments& arguments) {
  const std::string group = "Text tables (XYZ and CSV)";
  arguments
      .add("--columns", "NAMES", options.columns,
           "What the columns hold, such as _,x,y,z,intensity; _ skips one")
      .group(group);
  arguments
      .choice<char>("--decimal", options.decimal_mark, {{"point", '.'}, {"comma", ','}},
                    "The decimal mark, where the file leaves it open")
      .group(group);
}

LoadedCloud CloudInput::load(const Path& path, Context& context) const {
  LoadedCloud loaded = load_cloud(path, options, context.progress());
  for (const std::string& warning : loaded.warnings) context.warn(warning);
  return loaded;
}

PointCloud CloudInput::points(const Path& path, Context& context) const {
  LoadedCloud loaded = load_cloud(path, options, context.progress());
  loaded.require_points(path);
  for (const std::string& warning : loaded.warnings) context.warn(warning);
  return std::move(loaded.cloud);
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

void AlignArguments::describe(Arguments& arguments) {
  arguments.add("--min-overlap", "SHARE", options.min_overlap,
                "The least share of the smaller scan that must be in common (default 0.25)");
  arguments.flag("--allow-ambiguous", options.allow_ambiguous,
                 "Take the best pose even when others fit as well, as for a symmetric part");
}

Outcome AlignArguments::move(PointCloud& moving, const Path& moving_name, const PointCloud& fixed,
                             const std::string& fixed_name, Context& context) const {
  const std::shared_ptr<Vision> vision = context.backend()->make_vision();
  AlignOptions with_vision = options;
  with_vision.vision = vision.get();
  const Alignment found = align(moving, fixed, with_vision, context.progress());
  if (!found.aligned()) {
    throw InputError(
        fmt::format("cannot align {} to {}: {}", moving_name.string(), fixed_name, found.problem));
  }
  if (found.differs_beyond_noise()) {
    context.warn(
        fmt::format("{} and {} differ by {:.3f} mm RMS, although their noise is {:.3f} mm; if they show the "
                    "same part, check the rig's calibration",
                    moving_name.string(), fixed_name, found.rms_mm, found.noise_mm));
  }
  transform(moving, found.fixed_from_moving);

  Outcome outcome;
  outcome.text =
      fmt::format("Aligned {} to {}: {:.4f} mm RMS with {:.0f}% in common, turned by {:.2f} degrees\n",
                  moving_name.string(), fixed_name, found.rms_mm, 100 * found.overlap,
                  to_degrees(Eigen::AngleAxisd(found.fixed_from_moving.linear()).angle()));
  for (int i = 0; i < 4; ++i) {
    const Eigen::Vector4d row = found.fixed_from_moving.matrix().row(i);
    outcome.text += fmt::format("{:11.6f} {:11.6f} {:11.6f} {:11.4f}\n", row[0], row[1], row[2], row[3]);
  }
  outcome.json = Json::object({{"fixed_from_moving", pose_to_json(found.fixed_from_moving)},
                               {"rms_mm", found.rms_mm},
                               {"overlap", found.overlap},
                               {"noise_mm", found.noise_mm},
                               {"coarse_step", name_of(found.coarse_step)}});
  return outcome;
}

void merge_into(PointCloud& merged, const PointCloud& other, const Path& other_name, Context& context) {
  for (const std::string& name : append(merged, other)) {
    context.warn(
        fmt::format("the merge with {} has no {}, which only one side has", other_name.string(), name));
  }
}

void add_topology(const MeshTopology& topology, Outcome& outcome) {
  outcome.json.set("watertight", topology.watertight())
      .set("open_edges", topology.open_edges)
      .set("area_mm2", topology.area_mm2);
  if (topology.watertight()) {
    outcome.json.set("volume_mm3", topology.volume_mm3);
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
