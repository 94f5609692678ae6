#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "app/commands/measure/record_arguments.hpp"
#include "jobs/inspect/accuracy_run.hpp"

namespace sheetlight::cli {
namespace {

class TestAccuracy : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("balls", "CLOUD", balls_, "Scans of a ball, or of a ball bar, each in another place");
    arguments.add("--flat", "CLOUD", flats_, "A scan of a flat; may be repeated");
    arguments.add(bind_settings(request_.options));
    records_.describe(arguments);
    arguments.add("-o,--output", "RIG", output_, "If it passes, write the rig stamped as verified");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (balls_.empty() && flats_.empty())
      throw UsageError("no scans were given; name scans of balls, or of a flat with --flat");
    if (!balls_.empty()) request_.options.require_diameter();
    if (output_ && (!records_.rig_path || balls_.empty()))
      throw UsageError("-o stamps a rig, so it needs --rig and a scan of balls");
    records_.prepare(context);
    if (output_) require_writable(*output_);
    const auto scan_at = [&](const Path& path) {
      Scan scan = input_.scan(path, context);
      scan.name = path.string();  // scans in several folders may share a file's name
      return scan;
    };
    for (const Path& path : flats_) request_.flats.push_back(scan_at(path));
    for (const Path& path : balls_) request_.balls.push_back(scan_at(path));

    AccuracyRun run = run_accuracy_test(request_, context.progress());
    pass_on(run.test.warnings(), context);
    if (output_ && run.test.inspection().passed()) {
      records_.request.rig = run.write_verified(*records_.request.rig, *output_);
    } else if (output_) {
      context.warn("the test failed, so " + output_->string() + " was not written");
    }
    run.pictured.name = Path(run.pictured.name).filename().string();
    Outcome outcome = records_.write(run.test.inspection(), run.pictured);
    const Json& summary = run.test.summary();
    std::string worst;
    for (const std::string& key : summary.keys()) {
      outcome.json.set(key, summary[key]);
      if (key.ends_with("_mm"))
        worst += fmt::format("{:<20} {:8.4f} mm\n", label_from_key(key) + " error", summary[key].number());
    }
    outcome.text = worst + "\n" + outcome.text;
    return outcome;
  }

 private:
  CloudInput input_;
  std::vector<Path> balls_;
  std::vector<Path> flats_;
  std::optional<Path> output_;
  AccuracyRequest request_;
  RecordArguments records_;
};

const Registration<TestAccuracy> kAccuracy(
    "accuracy", "Test a rig on balls and a flat, in the style of VDI/VDE 2634 part 2");

}  // namespace
}  // namespace sheetlight::cli
