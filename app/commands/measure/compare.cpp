#include <algorithm>

#include <fmt/core.h>

#include "app/commands/cloud/cloud_arguments.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "jobs/inspect/compare_scan.hpp"

namespace sheetlight::cli {
namespace {

constexpr Setting kMinWithin{.name = "min-within",
                             .help = Words("Exit with status 3 when less is there and within the tolerance"),
                             .shape = "PERCENT",
                             .range = {0, 100}};

std::string text_of(const Comparison& result) {
  std::string text = fmt::format(
      "{:.2f}% of {} points are within {:g} mm; {:.2f}% are above and {:.2f}% below\n"
      "Mean {:+.4f} mm, RMS {:.4f} mm, from {:+.4f} to {:+.4f} mm\n",
      100 * result.within_share, result.counted(), result.tolerance_mm, 100 * result.above_share,
      100 * result.below_share, result.mean_mm, result.rms_mm, result.min_mm, result.max_mm);
  if (result.table_points + result.strays > 0)
    text +=
        fmt::format("Left out: {} points of the table, and {} strays\n", result.table_points, result.strays);
  if (result.missing_share > 0) {
    text += fmt::format("{:.2f}% of the reference is missing, so {:.2f}% conforms\n",
                        100 * result.missing_share, 100 * result.conforming_share());
  }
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
    arguments.add(bind_box(setting::kUsedBox, request_.box_mm));
    arguments.add(bind_settings(request_.options));
    arguments.add(Binding{setting::kBins, request_.options.bins});
    arguments.add(Binding{kMinWithin, min_percent_});
    arguments.add("-o,--output", "OUT", output_, "Write the scan with each point's deviation");
    input_.describe(arguments);
  }

  Outcome run(Context& context) override {
    Workpiece scan = input_.workpiece(path_, context);
    if (output_) require_cloud_output(*output_, !scan.cloud.faces.empty());
    const Comparison result = compare_scan(scan, input_.points(reference_, context), reference_.string(),
                                           request_, context.progress());
    for (const std::string& warning : result.warnings) context.warn(warning);
    Outcome outcome{to_json(result), text_of(result)};
    if (min_percent_) {
      const bool passed = 100 * result.conforming_share() >= *min_percent_;
      outcome.json.set("pass", passed);
      outcome.text += passed ? "\nPASS" : "\nFAIL";
      if (!passed) outcome.status = ExitStatus::OutOfTolerance;
    }
    if (request_.options.align) transform(scan.cloud, result.reference_from_cloud);
    if (output_) write_cloud(*output_, scan.cloud, {}, context.progress());
    return outcome;
  }

 private:
  CloudInput input_;
  Path path_;
  Path reference_;
  std::optional<Path> output_;
  std::optional<double> min_percent_;
  CompareRequest request_;
};

const Registration<CompareClouds> kCompare(
    "compare", "Give each point's signed deviation from a reference mesh or cloud");

}  // namespace
}  // namespace sheetlight::cli
