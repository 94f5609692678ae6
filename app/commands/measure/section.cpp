#include "core/measure/section.hpp"

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/profile_csv.hpp"

namespace sheetlight::cli {
namespace {

class CutSection : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "A cloud or a mesh").required();
    arguments.add(bind_box(setting::kUsedBox, box_mm_));
    arguments.add("--at", "X,Y,Z", at_, "A point of the cutting plane, in mm (default: the cloud's middle)");
    arguments.add("--normal", "X,Y,Z", normal_, "The plane's normal (default 0,1,0)");
    arguments.add(bind_unless(setting::kSliceThickness, thickness_mm_));
    arguments.add("-o,--output", "SECTION", output_, "Write the section as CSV, or as a cloud");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const bool as_table = output_ && lower_extension(*output_) == ".csv";
    if (output_) require_cloud_output(*output_);
    PointCloud cloud = input_.points(path_, context);
    if (box_mm_) cloud = crop(cloud, *box_mm_);
    const Eigen::Vector3d at = at_ ? Eigen::Vector3d(at_->data()) : bounds(cloud).center().cast<double>();
    const CrossSection section = cut_section(cloud, {at, Eigen::Vector3d(normal_.data()), thickness_mm_});
    if (section.points_mm.empty()) {
      throw InputError(fmt::format(
          "{}: the plane through {:g},{:g},{:g} meets no points; move it with --at or raise --thickness",
          path_.string(), at.x(), at.y(), at.z()));
    }
    PointCloud cut;
    cut.points_mm = section.points_mm;
    cut.origin_mm = cloud.origin_mm;
    if (as_table) write_profile_csv(*output_, cut);
    if (output_ && !as_table) write_cloud(*output_, cut);
    Json json = Json::object({{"points", cut.size()},
                              {"width_mm", section.size_mm.x()},
                              {"height_mm", section.size_mm.y()},
                              {"thickness_mm", section.thickness_mm}});
    if (!output_) {
      Json profile = Json::array();
      for (const Eigen::Vector2d& point : section.profile_mm)
        profile.push(Json::array_of(Eigen::Vector2d(point.cast<double>())));
      json.set("profile_mm", profile);
    }
    return {json, fmt::format("{} points, {:.3f} mm wide and {:.3f} mm high", cut.size(), section.size_mm.x(),
                              section.size_mm.y())};
  }

 private:
  CloudInput input_;
  Path path_;
  std::optional<Path> output_;
  std::optional<Eigen::AlignedBox3d> box_mm_;
  std::optional<std::array<double, 3>> at_;
  std::array<double, 3> normal_{0, 1, 0};
  double thickness_mm_ = 0;
};

const Registration<CutSection> kSection("measure section", "The outline where a plane cuts the part");

}  // namespace
}  // namespace sheetlight::cli
