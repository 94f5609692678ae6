#include <fmt/core.h>

#include "app/cli/named_files.hpp"
#include "app/commands/cloud/cloud_arguments.hpp"
#include "app/commands/measure/record_arguments.hpp"
#include "jobs/inspect/plan_run.hpp"

namespace sheetlight::cli {
namespace {

class Inspect : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The scan of the part").required();
    arguments.add("--plan", "PLAN", plan_, "What to measure and accept").required();
    records_.describe(arguments);
    arguments.add("--part-number", "TEXT", part_number_, "For the report, in place of the plan's");
    arguments.add("--revision", "TEXT", revision_, "Of the part's drawing, likewise");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const Plan plan = read_plan_to_judge_by(plan_);
    require_spared(plan, context);
    records_.prepare(context);
    const Scan scan = input_.scan(path_, context);
    const std::optional<Rig>& rig = records_.request.rig;
    const auto run =
        run_plan(scan.cloud, plan, *context.backend(), context.progress(), nullptr, rig ? &*rig : nullptr);
    if (plan.anchor && !plan.master)
      context.warn(
          "the plan has no master, so it misses smaller faults; run `sheetlight anchor` on a good part");
    pass_on(run->warnings(), context);
    Inspection inspection = run->inspection;
    inspection.drawing = {part_number_.value_or(plan.drawing.part_number),
                          revision_.value_or(plan.drawing.revision)};
    return records_.write(inspection, scan);
  }

 private:
  CloudInput input_;
  Path path_;
  Path plan_;
  RecordArguments records_;
  std::optional<std::string> part_number_;
  std::optional<std::string> revision_;
};

class AnchorPlan : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The scan in which the plan's places were chosen").required();
    arguments.add("--plan", "PLAN", plan_, "The plan").required();
    arguments.add("-o,--output", "PLAN", output_, "Where to write it").required();
    arguments.flag("--keep-base", keep_base_, "The lowest face belongs to the part, and is not a table");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    Plan plan = read_plan(plan_);
    require_spared(plan, context);
    require_writable(output_);
    anchor_plan(plan, input_.points(path_, context), std::nullopt, keep_base_, *context.backend(),
                context.progress());
    write_plan(output_, plan);
    return {
        Json::object({{"points", plan.anchor->points_mm.size()}}),
        fmt::format("Anchored {} to {} points of the part", output_.string(), plan.anchor->points_mm.size())};
  }

 private:
  CloudInput input_;
  Path path_;
  Path plan_;
  Path output_;
  bool keep_base_ = false;
};

const Registration<Inspect> kInspect("inspect",
                                     "Measure a part by a plan, and judge it: pass, fail or invalid");
const Registration<AnchorPlan> kAnchor("anchor",
                                       "Anchor a plan to its part, so that the part may lie differently");

}  // namespace
}  // namespace sheetlight::cli
