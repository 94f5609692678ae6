#include "core/inspect/accuracy.hpp"

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "app/commands/measure/record_arguments.hpp"

namespace sheetlight::cli {
namespace {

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
    for (const std::string& warning : test.warnings()) context.warn(warning);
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
  RecordArguments records_;
};

const Registration<TestAccuracy> kAccuracy(
    "accuracy", "Test a rig on balls and a flat, in the style of VDI/VDE 2634 part 2");

}  // namespace
}  // namespace sheetlight::cli
