#include "app/commands/cloud/cloud_arguments.hpp"

namespace sheetlight::cli {
namespace {

class Merge : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("clouds", "CLOUD", paths_, "Two or more clouds; the first gives the frame").required();
    output_.describe(arguments, "All of them as one").required();
    arguments.flag("--align", aligns_,
                   "First align each to those before it; otherwise they stay as they lie");
    arguments.add(bind_settings(options_));
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (paths_.size() < 2) throw UsageError("merge was given one cloud; name two or more");
    require_cloud_output(output_.path, true);
    Workpiece merged;
    Outcome outcome;
    Json alignments = Json::array();
    for (const Path& path : paths_) {
      Workpiece scan = input_.workpiece(path, context);
      if (aligns_ && !merged.cloud.empty()) {
        const std::string fixed_name = alignments.size() == 0 ? paths_[0].string() : "the clouds before it";
        Outcome step = align_and_tell(scan, merged.cloud, fixed_name, options_, context);
        alignments.push(step.json.set("file", path.string()));
        outcome.text += step.text;
      }
      merge_scan(merged, scan);
    }
    outcome.json.set("alignments", alignments);
    pass_on(merged.warnings, context);
    output_.write(merged.cloud, context, outcome);
    return outcome;
  }

 private:
  std::vector<Path> paths_;
  bool aligns_ = false;
  CloudInput input_;
  CloudOutput output_;
  AlignOptions options_;
};

const Registration<Merge> kMerge("merge", "Join scans into one cloud");

}  // namespace
}  // namespace sheetlight::cli
