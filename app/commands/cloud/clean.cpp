#include "core/surface/clean.hpp"

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {
namespace {

class Clean : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The cloud to clean").required();
    output_.describe(arguments, "The cleaned cloud; it may replace the input").required();
    arguments.add("--box", "X0,Y0,Z0,X1,Y1,Z1", box_, "Keep what is inside this box");
    arguments.add("--radius", "MM", options_.radius_mm, "Keep what is this near to the z axis");
    arguments.add("--min-z", "MM", options_.min_z_mm, "Keep what is above this height");
    arguments.add("--max-z", "MM", options_.max_z_mm, "Keep what is below this height");
    arguments.add("--min-confidence", "0..1", options_.min_confidence, "Keep points at least this certain");
    arguments.flag("--remove-table", options_.remove_table, "Remove the plane that the part stands on");
    arguments.add("--table-margin", "MM", options_.table_margin_mm,
                  "Cut this far above the table (default: by its noise)");
    arguments.flag("--keep-outliers", keep_outliers_, "Leave strays in");
    arguments.add("--voxel", "MM", options_.voxel_mm, "Thin to one point in each cube of this side");
    arguments.flag("--no-normals", no_normals_, "Do not add normals");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (box_) options_.box_mm = box_of(box_)->cast<float>();
    options_.remove_table = options_.remove_table || options_.table_margin_mm > 0;
    options_.remove_outliers = !keep_outliers_;
    options_.normals = !no_normals_;
    options_.validate();
    require_cloud_output(output_.path, true);
    PointCloud cloud = input_.points(path_, context);
    require_cloud_output(output_.path, !cloud.faces.empty());

    const std::size_t before = cloud.size();
    const CleanReport report = clean(cloud, options_, context.progress());
    const std::string removed = fmt::format("{} cropped, {} of the table, {} outliers, {} thinned",
                                            report.cropped, report.table, report.outliers, report.thinned);
    if (cloud.empty()) {
      throw InputError(
          fmt::format("nothing would be left of {} ({}); compare the limits with `sheetlight info`",
                      path_.string(), removed));
    }
    if (options_.remove_table && !report.table_plane) {
      context.warn(
          fmt::format("{} shows no table around the part; to cut at a height, use --min-z", path_.string()));
    }
    Outcome outcome{Json::object({{"points_before", before},
                                  {"removed", Json::object({{"cropped", report.cropped},
                                                            {"table", report.table},
                                                            {"outliers", report.outliers},
                                                            {"thinned", report.thinned}})}}),
                    fmt::format("Of {} points: {}\n", before, removed)};
    output_.write(cloud, context, outcome);
    return outcome;
  }

 private:
  Path path_;
  CloudInput input_;
  CloudOutput output_;
  CleanOptions options_;
  std::optional<std::array<double, 6>> box_;
  bool keep_outliers_ = false;
  bool no_normals_ = false;
};

const Registration<Clean> kClean("clean",
                                 "Remove strays and add normals; also crop, remove the table and thin");

}  // namespace
}  // namespace sheetlight::cli
