#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/surface/mesh.hpp"

namespace sheetlight::cli {
namespace {

Outcome list_scans(const Project& project) {
  Json scans = Json::array();
  std::string text = project.scans.empty() ? "The project holds no scans" : "";
  for (const Scan& scan : project.scans) {
    scans.push(Json::object({{"number", scans.size() + 1},
                             {"name", scan.name},
                             {"points", scan.cloud->size()},
                             {"faces", scan.cloud->faces.size()}}));
    text += fmt::format("#{:<3} {:>10} points {:>10} faces  {}\n", scans.size(), scan.cloud->size(),
                        scan.cloud->faces.size(), scan.name);
  }
  return {Json::object({{"scans", scans}}), text};
}

class Info : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments
        .add("cloud", "CLOUD", path_, "A cloud, a mesh, a height map, a project, or its scan as PROJECT#NAME")
        .required();
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (lower_extension(path_) == kProjectExtension && !names_project_scan(path_))
      return list_scans(read_project(path_, context.progress()));
    const OpenedCloud loaded = input_.load(path_, context);
    const PointCloud& cloud = loaded.cloud;
    const Eigen::AlignedBox3d box = true_bounds(cloud);
    Outcome outcome{Json::object({{"points", loaded.points_in_file},
                                  {"faces", cloud.faces.size()},
                                  {"min_mm", cloud.empty() ? Json() : Json::array_of(box.min())},
                                  {"max_mm", cloud.empty() ? Json() : Json::array_of(box.max())},
                                  {"invalid_points", loaded.points_in_file - cloud.size()},
                                  {"attributes", Json::array_of(attributes_of(cloud))},
                                  {"facts", to_json(cloud.facts, cloud.origin_mm)}}),
                    fmt::format("{} points, {} faces\n", loaded.points_in_file, cloud.faces.size())};
    for (int axis = 0; axis < 3 && !cloud.empty(); ++axis) {
      outcome.text += fmt::format("{}  {:10.4f} to {:10.4f} mm  ({:.4f})\n", "xyz"[axis], box.min()[axis],
                                  box.max()[axis], box.sizes()[axis]);
    }
    std::string names;
    for (const std::string& name : attributes_of(cloud))
      names.append(names.empty() ? "With " : ", ").append(name);
    if (!names.empty()) outcome.text += names + '\n';
    for (const std::string& line : describe_facts(cloud.facts, cloud.origin_mm)) outcome.text += line + '\n';
    if (!cloud.faces.empty()) add_topology(topology_of(cloud), outcome);
    return outcome;
  }

 private:
  Path path_;
  CloudInput input_;
};

const Registration<Info> kInfo(
    "info", "Count a cloud's points and faces, and give its extent and facts; or list a project's scans");

}  // namespace
}  // namespace sheetlight::cli
