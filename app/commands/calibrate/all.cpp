#include "app/commands/calibrate/calibrate.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::cli {
namespace {

class CalibrateAll final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("--rig", "RIG", rig_, "A rig that holds its calibration's observations").required();
    describe_output(arguments, output_);
  }

  Outcome run(Context& context) override {
    const Rig rig = read_rig(rig_);
    require_writable(output_);
    return conclude(calibration::solve_all(rig, context.progress()), rig_, output_, context);
  }

 private:
  Path rig_;
  Path output_;
};

const Registration<CalibrateAll> kAll("calibrate all",
                                      "Refine everything together from the stored observations");

}  // namespace
}  // namespace sheetlight::cli
