#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "core/base/text.hpp"
#include "jobs/calibrate/rig_files.hpp"

namespace sheetlight::cli {
namespace {

using calibration::Paper;

Paper paper_named(const std::string& name) {
  std::string names;
  for (const Paper& paper : calibration::standard_papers()) {
    if (to_lower(paper.name) == to_lower(name)) return paper;
    names.append(names.empty() ? "" : ", ").append(paper.name);
  }
  throw UsageError("must be one of " + names);
}

class Print final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments
        .custom("board,--board", "B", "The board, such as chess:9x6:20 or charuco:12x9:15:11",
                [this](const std::string& text) { board_ = calibration::Board::parse(text); })
        .required();
    arguments.custom("--paper", "NAME",
                     "A4 to A0, Letter, Legal or Tabloid (default: the smallest A size that fits)",
                     [this](const std::string& text) { paper_ = paper_named(text); });
    arguments.add("-o,--output", "PDF", output_, "The file to write").required();
  }

  Outcome run(Context& /*context*/) override {
    const Paper paper = write_board(output_, board_, paper_);
    return {
        Json::object({{"board", board_.spec()},
                      {"paper", paper.name},
                      {"width_mm", paper.width_mm},
                      {"height_mm", paper.height_mm},
                      {"ruler_mm", calibration::kRulerMm}}),
        fmt::format("Wrote {} for {} paper ({} x {} mm).\n"
                    "Print it at actual size, and check that both rulers measure {} mm.",
                    output_.string(), paper.name, paper.width_mm, paper.height_mm, calibration::kRulerMm)};
  }

 private:
  calibration::Board board_;
  std::optional<Paper> paper_;
  Path output_;
};

const Registration<Print> kPrint("calibrate print", "Write a board as a true-scale PDF with rulers");

}  // namespace
}  // namespace sheetlight::cli
