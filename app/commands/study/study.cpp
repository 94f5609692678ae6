#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/statistics/study_report.hpp"
#include "core/statistics/study_table.hpp"

namespace sheetlight::cli {
namespace {

class Study final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("table", "TABLE", table_, "The readings, under the headings part, operator and value")
        .required();
    arguments.add(bind_settings(options_));
    arguments.add(Binding{setting::kStudyColumn, column_});
    arguments.add("--report", "FILE", report_, "Write a report with a chart, as HTML or PDF by its name");
  }

  Outcome run(Context& context) override {
    options_.validate();
    const GaugeStudy study = study_gauge(read_readings(table_, column_.value_or("value")), options_);
    for (const std::string& warning : study.warnings) context.warn(warning);
    if (report_) write_study_report(*report_, study, column_.value_or(table_.stem().string()));
    std::string text;
    for (const StudyLine& line : study_lines(study))
      text += fmt::format("{:<25} {}\n", line.label, line.value);
    return {to_json(study), text + study_conclusion(study)};
  }

 private:
  Path table_;
  StudyOptions options_;
  std::optional<std::string> column_;
  std::optional<Path> report_;
};

const Registration<Study> kStudy("study", "Judge the gauge from repeated readings: R&R by ANOVA, or type 1");

}  // namespace
}  // namespace sheetlight::cli
