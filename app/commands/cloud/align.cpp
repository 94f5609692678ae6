#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/geometry/pose_json.hpp"

namespace sheetlight::cli {
namespace {

/// "identity", or a file that holds what --json printed.
Eigen::Isometry3d pose_named(const Path& path) {
  if (path == "identity") return Eigen::Isometry3d::Identity();
  return read_alignment(path);
}

class Align : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("moving", "CLOUD", moving_, "The cloud or mesh to move").required();
    arguments.add("fixed", "CLOUD", fixed_, "The one that stays").required();
    output_.describe(arguments, "The moving cloud, moved; without it the pose is only printed");
    arguments.flag("--merge", merge_, "Write both clouds as one");
    arguments.add(Binding{setting::kInitialPose, initial_});
    arguments.add(bind_settings(options_));
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const bool writes = !output_.path.empty();
    if (merge_ && !writes) throw UsageError("--merge needs a file to write; add -o FILE");
    if (writes) require_cloud_output(output_.path, true);
    if (initial_) options_.initial_fixed_from_moving = pose_named(*initial_);
    Workpiece moving = input_.workpiece(moving_, context);
    Workpiece fixed = input_.workpiece(fixed_, context);
    if (writes) require_cloud_output(output_.path, !moving.cloud.faces.empty());

    Outcome outcome = align_and_tell(moving, fixed.cloud, fixed.name, options_, context);
    if (merge_) merge_scan(fixed, moving);
    const Workpiece& result = merge_ ? fixed : moving;
    pass_on(result.warnings, context);
    if (writes) output_.write(result.cloud, context, outcome);
    return outcome;
  }

 private:
  Path moving_;
  Path fixed_;
  std::optional<Path> initial_;
  bool merge_ = false;
  CloudInput input_;
  CloudOutput output_;
  AlignOptions options_;
};

const Registration<Align> kAlign("align", "Lay one scan on another, from any starting pose");

}  // namespace
}  // namespace sheetlight::cli
