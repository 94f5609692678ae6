#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/measure/measure_kind.hpp"
#include "jobs/inspect/guided_alignment.hpp"

namespace sheetlight::cli {
namespace {

/// "identity", or a file that holds what --json printed.
Eigen::Isometry3d pose_named(const Path& path) {
  if (path == "identity") return Eigen::Isometry3d::Identity();
  return read_alignment(path);
}

/// "sphere:1,2,3=4,5,6". The second is of the first's kind, unless it names its own.
FeaturePair parse_feature_pair(const std::string& text, const MeasureKind* usual) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw UsageError("must be the place on the moving scan, an =, and that on the fixed one");
  const auto parse = [](const std::string& side, const MeasureKind* kind) {
    const std::size_t colon = side.find(':');
    if (colon != std::string::npos) {
      kind = measure_kind_named(side.substr(0, colon));
      if (kind == nullptr || !kind->gives_datum() || kind->places.size() != 1)
        throw UsageError("must name a plane, line, hole, cylinder or sphere before a colon");
    }
    return PointedFeature{kind, Eigen::Vector3d(parse_numbers(side.substr(colon + 1), 3).data())};
  };
  const PointedFeature moving = parse(text.substr(0, equals), usual);
  return {moving, parse(text.substr(equals + 1), moving.kind)};
}

class Align : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("moving", "CLOUD", moving_, "The cloud or mesh to move").required();
    arguments.add("fixed", "CLOUD", fixed_, "The one that stays").required();
    output_.describe(arguments, "The moving cloud, moved; without it the pose is only printed");
    arguments.flag("--merge", merge_, "Write both clouds as one");
    arguments.add(Binding{setting::kInitialPose, initial_});
    arguments
        .custom(
            "--pair", "X,Y,Z=X,Y,Z",
            "A place on the moving scan and the same on the fixed one; give three or more. With sphere: or hole: "
            "in front, its centre",
            [this](const std::string& text) { pairs_.push_back(parse_feature_pair(text, nullptr)); })
        .repeated();
    arguments
        .custom("--datum", "KIND:X,Y,Z=X,Y,Z",
                "The primary, secondary and tertiary datum on both, in that order",
                [this](const std::string& text) {
                  datums_.push_back(parse_feature_pair(text, measure_kind_named("plane")));
                })
        .repeated();
    arguments.flag("--turned-over", turned_over_,
                   "The primary datum is a face in one scan, and in the other the table that it lay on");
    arguments.flag("--refine", refine_, "After the pairs, match the surfaces too");
    arguments.add(bind_settings(options_));
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const bool writes = !output_.path.empty();
    if (merge_ && !writes) throw UsageError("--merge needs a file to write; add -o FILE");
    const bool guided = !pairs_.empty() || !datums_.empty();
    if ((!pairs_.empty() && !datums_.empty()) || (guided && initial_))
      throw UsageError("give only one of --pair, --datum and --initial");
    if (turned_over_ && datums_.empty())
      throw UsageError("--turned-over needs --datum; pairs show it by themselves");
    if (refine_ && pairs_.empty()) throw UsageError("--refine needs --pair");
    if (writes) require_cloud_output(output_.path, true);
    if (initial_) options_.initial_fixed_from_moving = pose_named(*initial_);
    Workpiece moving = input_.workpiece(moving_, context);
    Workpiece fixed = input_.workpiece(fixed_, context);
    if (writes) require_cloud_output(output_.path, !moving.cloud.faces.empty());

    Outcome outcome = guided ? follow_guide(moving, fixed, context)
                             : align_and_tell(moving, fixed.cloud, fixed.name, options_, context);
    if (merge_) turned_over_ ? join_sides(fixed, moving, context.progress()) : merge_scan(fixed, moving);
    const Workpiece& result = merge_ ? fixed : moving;
    pass_on(result.warnings, context);
    if (writes) output_.write(result.cloud, context, outcome);
    return outcome;
  }

 private:
  Outcome follow_guide(Workpiece& moving, const Workpiece& fixed, Context& context) {
    const PointCloud unmoved = refine_ ? moving.cloud : PointCloud();
    const GuidedAlignment found = align_guided(
        moving, fixed.cloud, fixed.name, {datums_.empty() ? pairs_ : datums_, !datums_.empty(), turned_over_},
        *context.backend(), context.progress());
    turned_over_ = found.turned_over;
    Outcome outcome{
        Json::object({{"fixed_from_moving", pose_to_json(found.fixed_from_moving)},
                      {"rms_mm", found.rms_mm},
                      {"coarse_step", datums_.empty() ? "pairs" : "datums"},
                      {"misses_mm", Json::array_of(found.misses_mm)},
                      {"turned_over", found.turned_over}}),
        fmt::format("Aligned {} to {}: the {} agree to {:.4f} mm RMS\n{}", moving.name, fixed.name,
                    datums_.empty() ? "pairs" : "datums", found.rms_mm, pose_text(found.fixed_from_moving))};
    if (!refine_) return outcome;
    if (found.turned_over)
      throw UsageError("--refine would pull the part's two sides onto each other; leave it out");
    moving.cloud = unmoved;
    options_.initial_fixed_from_moving = found.fixed_from_moving;
    Outcome refined = align_and_tell(moving, fixed.cloud, fixed.name, options_, context);
    refined.json.add_missing(outcome.json);
    return refined;
  }

  Path moving_;
  Path fixed_;
  std::optional<Path> initial_;
  bool merge_ = false;
  std::vector<FeaturePair> pairs_;
  std::vector<FeaturePair> datums_;
  bool turned_over_ = false;
  bool refine_ = false;
  CloudInput input_;
  CloudOutput output_;
  AlignOptions options_;
};

const Registration<Align> kAlign("align", "Lay one scan on another, from any starting pose");

}  // namespace
}  // namespace sheetlight::cli
