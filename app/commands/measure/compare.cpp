#include "core/measure/compare/compare.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/cloud/cloud_edit.hpp"

namespace sheetlight::cli {
namespace {

std::string text_of(const Comparison& result) {
  std::string text = fmt::format(
      "{:.2f}% of {} points are within {:g} mm; {:.2f}% are above and {:.2f}% below\n"
      "Mean {:+.4f} mm, RMS {:.4f} mm, from {:+.4f} to {:+.4f} mm\n",
      100 * result.within_share, result.compared, result.tolerance_mm, 100 * result.above_share,
      100 * result.below_share, result.mean_mm, result.rms_mm, result.min_mm, result.max_mm);
  const DeviationHistogram& histogram = result.histogram;
  const std::size_t tallest = std::ranges::max(histogram.counts);
  for (std::size_t i = 0; i < histogram.counts.size(); ++i) {
    text += fmt::format("\n{:+9.3f} {:>9} {}", histogram.middle_mm(i), histogram.counts[i],
                        std::string(50 * histogram.counts[i] / tallest, '#'));
  }
  return text;
}

class CompareClouds : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("cloud", "CLOUD", path_, "The scan").required();
    arguments.add("reference", "REFERENCE", reference_, "A mesh or a cloud of what it should be").required();
    add_box(arguments, box_);
    arguments.flag("--align", options_.align, "Lay the scan on the reference first");
    arguments.add("--tolerance", "MM", options_.tolerance_mm, "To either side (default 0.1)");
    arguments.add("--min-within", "PERCENT", min_percent_,
                  "Exit with status 3 when less is within the tolerance");
    arguments.add("--max-distance", "MM", options_.max_distance_mm,
                  "Leave farther points out of the figures");
    arguments.add("--bins", "N", options_.bins, "Of the histogram (default 21)");
    arguments.add("-o,--output", "OUT", output_, "Write the scan with each point's deviation");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    options_.validate();
    if (min_percent_ && (*min_percent_ < 0 || *min_percent_ > 100)) {
      throw UsageError(fmt::format("--min-within is {}, but must be from 0 to 100", *min_percent_));
    }
    PointCloud cloud = input_.points(path_, context);
    if (output_) require_cloud_output(*output_, !cloud.faces.empty());
    const PointCloud reference = input_.points(reference_, context);
    if (box_) cloud = crop(cloud, box_of(box_)->cast<float>());
    Comparison result;
    try {
      result = compare(cloud, reference, options_, context.progress());
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} against {}: {}", path_.string(), reference_.string(), error.what()));
    }
    Outcome outcome{to_json(result), text_of(result)};
    if (min_percent_) {
      const bool passed = 100 * result.within_share >= *min_percent_;
      outcome.json.set("pass", passed);
      outcome.text += passed ? "\nPASS" : "\nFAIL";
      if (!passed) outcome.status = ExitStatus::OutOfTolerance;
    }
    cloud.deviation_mm = std::move(result.deviation_mm);
    if (options_.align) transform(cloud, result.reference_from_cloud);
    if (output_) write_cloud(*output_, cloud, {}, context.progress());
    return outcome;
  }

 private:
  CloudInput input_;
  Path path_;
  Path reference_;
  std::optional<Path> output_;
  std::optional<std::array<double, 6>> box_;
  std::optional<double> min_percent_;
  CompareOptions options_;
};

const Registration<CompareClouds> kCompare(
    "compare", "Give each point's signed deviation from a reference mesh or cloud");

}  // namespace
}  // namespace sheetlight::cli
