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
    align_.describe(arguments);
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (paths_.size() < 2) throw UsageError("merge was given one cloud; name two or more");
    require_cloud_output(output_.path, true);
    PointCloud merged;
    Outcome outcome;
    Json alignments = Json::array();
    for (const Path& path : paths_) {
      PointCloud cloud = input_.points(path, context);
      if (aligns_ && !merged.empty()) {
        const std::string fixed_name = alignments.size() == 0 ? paths_[0].string() : "the clouds before it";
        Outcome step = align_.move(cloud, path, merged, fixed_name, context);
        alignments.push(step.json.set("file", path.string()));
        outcome.text += step.text;
      }
      merge_into(merged, cloud, path, context);
    }
    outcome.json.set("alignments", alignments);
    output_.write(merged, context, outcome);
    return outcome;
  }

 private:
  std::vector<Path> paths_;
  bool aligns_ = false;
  CloudInput input_;
  CloudOutput output_;
  AlignArguments align_;
};

const Registration<Merge> kMerge("merge", "Join scans into one cloud");

}  // namespace
}  // namespace sheetlight::cli
