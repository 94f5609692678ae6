#include <fmt/core.h>

#include "app/commands/calibrate/calibrate.hpp"
#include "jobs/calibrate/rig_files.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateLaser final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("pictures", "PICTURES", pictures_.paths,
                  "A folder or files: the stripe on the board in six or more poses, near and far");
    describe_board(arguments, [this](const calibration::Board& board) {
      pictures_.board = board;
    }).required();
    arguments.add("--boards", "PICTURES", pictures_.twins, setting::kBoardPictures.help.text()).list();
    arguments.add(Binding{setting::kSheetModel, options_.sheet});
    arguments.add("--rig", "RIG", rig_, "A rig with the camera").required();
    arguments.add("--laser", "N", options_.laser,
                  "The laser to replace or add, counted from 0 (the default)");
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    // In "--boards LIT STRIPES" the list has swallowed the pictures.
    if (std::vector<Path>& twins = pictures_.twins; pictures_.paths.empty() && twins.size() > 1) {
      pictures_.paths.assign(twins.begin() + 1, twins.end());
      twins.resize(1);
    }
    if (pictures_.paths.empty())
      throw UsageError("PICTURES is required: a folder or files that show the stripe");
    const Rig rig = read_rig_for_laser(rig_, options_.laser);
    if (options_.laser < 0 || options_.laser > std::ssize(rig.lasers)) {
      throw UsageError(
          fmt::format("--laser is {}, but the next laser of {} is {}; calibrate them in order, from 0",
                      options_.laser, rig_.string(), rig.lasers.size()));
    }
    require_writable(output_);
    return conclude(calibration::solve_laser(observe(pictures_, context), rig, options_, context.progress()),
                    pictures_.paths.front(), output_, context);
  }

 private:
  BoardPictures pictures_{.with_stripe = true};
  calibration::LaserOptions options_;
  Path rig_;
  Path output_;
};

const Registration<CalibrateLaser> kLaser("calibrate laser",
                                          "Find a laser's sheet from its stripe on the board");

}  // namespace
}  // namespace sheetlight::cli
