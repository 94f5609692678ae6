#include "calibration/refine/refine.hpp"

#include <fmt/core.h>

#include "acquisition/sources/open_source.hpp"
#include "app/cli/command.hpp"
#include "app/commands/scan/profile_arguments.hpp"
#include "core/base/text.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/scan/scan_request.hpp"

namespace sheetlight::cli {
namespace {

class Refine final : public Command {
 public:
  void describe(Arguments& arguments) override {
    const auto add_scan = [this](const std::string& text) {
      const std::size_t equals = text.find('=');
      const auto laser = parse_integer(std::string_view(text).substr(0, equals));
      if (!laser || *laser < 0 || *laser > 255 || equals >= text.size() - 1) {
        throw UsageError("must be LASER=SOURCE, such as 0=left");
      }
      scans_.emplace_back(static_cast<int>(*laser), text.substr(equals + 1));
    };
    arguments.custom("--scan", "LASER=SOURCE", "A turn of the part under one laser; give two", add_scan)
        .repeated()
        .required();
    arguments.add("--step", "S", request_.step, "Degrees from one frame to the next (default: the rig's)");
    arguments.add("--rig", "RIG", rig_, "A rig with a turntable").required();
    arguments.add("-o,--output", "RIG", output_, "The rig to write").required();
    arguments.add("--min-z", "MM", crop_.min_z_mm, "Use only points above this height").group("Crop");
    arguments.add("--radius", "MM", crop_.radius_mm, "Use only points this near the axis").group("Crop");
    profile_.describe(arguments);
  }

  Outcome run(Context& context) override {
    if (scans_.size() != 2) {
      throw UsageError(
          fmt::format("refining takes two scans, not {}; give --scan once for each", scans_.size()));
    }
    request_.rig = read_rig(rig_);
    request_.rig_name = rig_.string();
    calibration::require_turntable(*request_.rig, request_.rig_name);
    require_writable(output_);
    for (const auto& [laser, source] : scans_)
      request_.inputs.push_back({open_unattended_source(source), laser});
    request_.profile = profile_.applied_to(recorded_options(request_.inputs.front().source->info()).profile);
    if (!crop_.keeps_all()) request_.crop = crop_;

    const calibration::Refinement result =
        calibration::refine_turntable(prepare_scan(request_, context.backend()), context.progress());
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
  std::vector<std::pair<int, std::string>> scans_;
  Path rig_;
  Path output_;
  ScanRequest request_;
  ScanCrop crop_;
  ProfileArguments profile_;
};

const Registration<Refine> kRefine("calibrate refine",
                                   "Correct the turntable's axis from two scans of any part");

}  // namespace
}  // namespace sheetlight::cli
