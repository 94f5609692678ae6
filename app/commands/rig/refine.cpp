#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/cli/scan_arguments.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/calibrate/from_scans.hpp"

namespace sheetlight::cli {
namespace {

class Refine final : public Command {
 public:
  void describe(Arguments& arguments) override {
    ScanSettings& settings = scan_.variables();
    scan_.describe_sources(arguments, "A turn of the part under one laser; give two").required();
    scan_.describe(arguments, {{setting::kStep, step_deg_}});
    scan_.describe_rig(arguments).required();
    arguments.add("-o,--output", "RIG", output_, "The rig to write").required();
    scan_.describe(arguments,
                   {{setting::kMinZ, settings.options.crop.min_z_mm},
                    {setting::kRadius, settings.options.crop.radius_mm}},
                   "Crop");
    scan_.describe(arguments, bind_settings(settings.options.profile), "Stripe");
  }

  Outcome run(Context& context) override {
    require_writable(output_);
    const auto [devices, settings] = scan_.open();
    const calibration::Refinement result =
        refine_axis(devices, settings, context.backend(), context.progress());
    write_rig(output_, result.rig);
    for (const std::string& warning : result.warnings) context.warn(warning);
    return {Json::object({{"before_mm", result.before_mm},
                          {"after_mm", result.after_mm},
                          {"start_angle_deg", result.start_angle_deg},
                          {"start_angle_determined", result.start_angle_determined},
                          {"axis_freedoms_determined", result.axis_freedoms_determined},
                          {"axis_shift_mm", result.axis_shift_mm},
                          {"axis_tilt_deg", result.axis_tilt_deg},
                          {"overlap", result.overlap}}),
            fmt::format("The scans differed by {:.3f} mm, and now by {:.3f} mm (median; {:.0f}% overlap).\n"
                        "The axis moved {:.3f} mm and tilted {:.3f} degrees; the origin keeps its height.\n"
                        "Scan these runs with --start-at=0 --start-at={:.3f}\nWrote {}",
                        result.before_mm, result.after_mm, 100 * result.overlap, result.axis_shift_mm,
                        result.axis_tilt_deg, result.start_angle_deg, output_.string())};
  }

 private:
  ScanArguments scan_;
  std::optional<double> step_deg_;
  Path output_;
};

const Registration<Refine> kRefine("calibrate refine",
                                   "Correct the turntable's axis from two scans of any part");

}  // namespace
}  // namespace sheetlight::cli
