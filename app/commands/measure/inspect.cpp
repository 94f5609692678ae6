#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/inspect/accuracy.hpp"
#include "core/inspect/records/records.hpp"

namespace sheetlight::cli {
namespace {

/// The options that say where a verdict is recorded, and under whose name.
struct Records {
  std::optional<Path> rig_path;
  std::optional<Path> report;
  std::optional<Path> csv;
  std::string serial;
  std::string operator_name;
  std::optional<Rig> rig;

  void describe(Arguments& arguments) {
    arguments.add("--report", "HTML", report, "Write a report with pictures");
    arguments.add("--csv", "CSV", csv, "Add a row to this table");
    arguments.add("--serial", "TEXT", serial, "The part's serial number, for the records");
    arguments.add("--operator", "NAME", operator_name, "Who measured it");
    arguments.add("--rig", "RIG", rig_path,
                  "The rig that scanned it, whose hash and verification are recorded");
  }

  void prepare(Context& context) {
    if (report) require_writable(*report);
    if (csv) require_writable(*csv);
    if (rig_path) rig = read_rig(*rig_path);
    if (!rig && (report || csv)) context.warn("the records cannot name the rig; add --rig RIG");
  }

  [[nodiscard]] Outcome write(const Inspection& inspection, const Path& source,
                              const PointCloud& cloud) const {
    Traceability trace = trace_now(rig ? &*rig : nullptr);
    trace.serial = serial;
    trace.operator_name = operator_name;
    trace.source = source.filename().string();
    keep_records(inspection, trace, cloud, csv.value_or(Path()), report.value_or(Path()));
    return {to_json(inspection, trace), to_text(inspection),
            inspection.passed() ? ExitStatus::Done : ExitStatus::OutOfTolerance};
  }
};

class Inspect : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The scan of the part").required();
    arguments.add("--plan", "PLAN", plan_, "What to measure and accept").required();
    records_.describe(arguments);
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    const Plan plan = read_plan(plan_);
    if (!plan.has_checks())
      throw InputError(plan_.string() +
                       " has no tolerances, so no part could fail; add \"checks\" to its measurements");
    records_.prepare(context);
    const PointCloud cloud = input_.points(path_, context);
    const Inspection inspection = inspect(cloud, plan, *context.backend()->make_vision(), context.progress());
    for (const ItemResult& result : inspection.items) {
      for (const std::string& warning : result.measurement.warnings)
        context.warn(result.item.name + ": " + warning);
    }
    return records_.write(inspection, path_, cloud);
  }

 private:
  CloudInput input_;
  Path path_;
  Path plan_;
  Records records_;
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
    require_writable(output_);
    plan.anchor = make_anchor(input_.points(path_, context), keep_base_, context.progress());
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

class TestAccuracy : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("balls", "CLOUD", balls_, "Scans of a ball, or of a ball bar, each in another place");
    arguments.add("--diameter", "MM", options_.diameter_mm, "The balls' calibrated diameter");
    arguments.add("--spacing", "MM", options_.spacing_mm,
                  "The ball bar's calibrated distance between centres");
    arguments.add("--flat", "CLOUD", flats_, "A scan of a flat; may be repeated");
    arguments.add("--max-form", "MM", options_.max_form_mm,
                  "Limit on the probing error of form (default 0.5)");
    arguments.add("--max-size", "MM", options_.max_size_mm,
                  "Limit on the probing error of size (default 0.05)");
    arguments.add("--max-spacing", "MM", options_.max_spacing_mm,
                  "Limit on the sphere-spacing error (default 0.05)");
    arguments.add("--max-flatness", "MM", options_.max_flatness_mm,
                  "Limit on the flatness error (default 0.5)");
    records_.describe(arguments);
    arguments.add("-o,--output", "RIG", output_, "If it passes, write the rig stamped as verified");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (balls_.empty() && flats_.empty())
      throw UsageError("no scans were given; name scans of balls, or of a flat with --flat");
    if (!balls_.empty() && options_.diameter_mm <= 0)
      throw UsageError("--diameter is needed: the balls' calibrated diameter in mm");
    if (output_ && (!records_.rig_path || balls_.empty()))
      throw UsageError("-o stamps a rig, so it needs --rig and a scan of balls");
    AccuracyTest test(options_);
    records_.prepare(context);
    if (output_) require_writable(*output_);
    PointCloud cloud;
    for (const Path& path : flats_) test.add_flat(path.string(), cloud = input_.points(path, context));
    for (const Path& path : balls_) test.add_balls(path.string(), cloud = input_.points(path, context));

    const Json& summary = test.summary();
    if (const double share = summary["left_out_share"].number(); share > 0.003) {
      context.warn(fmt::format(
          "{:.1f}% of the points within 1 mm of an artefact were left out, and the guideline allows 0.3%",
          100 * share));
    }
    if (output_ && test.inspection().passed()) {
      test.stamp(*records_.rig);
      write_rig(*output_, *records_.rig);
    } else if (output_) {
      context.warn("the test failed, so " + output_->string() + " was not written");
    }
    Outcome outcome =
        records_.write(test.inspection(), balls_.empty() ? flats_.back() : balls_.back(), cloud);
    std::string worst;
    for (const std::string& key : summary.keys()) {
      outcome.json.set(key, summary[key]);
      if (key.ends_with("_mm"))
        worst += fmt::format("{:<20} {:8.4f} mm\n", quantity_label(key) + " error", summary[key].number());
    }
    outcome.text = worst + "\n" + outcome.text;
    return outcome;
  }

 private:
  CloudInput input_;
  std::vector<Path> balls_;
  std::vector<Path> flats_;
  std::optional<Path> output_;
  AccuracyOptions options_;
  Records records_;
};

const Registration<Inspect> kInspect("inspect", "Measure a part by a plan, and pass or fail it");
const Registration<AnchorPlan> kAnchor("anchor",
                                       "Anchor a plan to its part, so that the part may lie differently");
const Registration<TestAccuracy> kAccuracy(
    "accuracy", "Test a rig on balls and a flat, in the style of VDI/VDE 2634 part 2");

}  // namespace
}  // namespace sheetlight::cli
