#include <algorithm>

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/cli/named_files.hpp"
#include "app/cli/scan_arguments.hpp"
#include "core/cloud/cloud_file.hpp"
#include "jobs/scan/safekeeping.hpp"
#include "jobs/scan/scan_outcome.hpp"

namespace sheetlight::cli {
namespace {

/// Shows progress and warnings until the scan ends, or Ctrl-C ends it.
ScanStatus follow(Scanner& scanner, Context& context) {
  const std::stop_callback stop_on_interruption(context.interruption(), [&] { scanner.stop(); });
  std::size_t warnings_shown = 0;
  while (true) {
    scanner.wait_for(std::chrono::milliseconds(100));
    ScanStatus status = scanner.status();
    for (; warnings_shown < status.warnings.size(); ++warnings_shown)
      context.warn(status.warnings[warnings_shown]);
    if (!status.running) return status;
    const auto expected = static_cast<double>(status.expected_frames.value_or(0));
    context.show_progress(fmt::format("{} frames, {} lost, {} points, {:.0f} frames/s", status.processed,
                                      status.lost.total(), status.points, status.frames_per_s),
                          expected > 0 ? static_cast<double>(status.offered()) / expected : -1);
  }
}

std::string space_time_line(const ScanStatus& status) {
  if (status.space_time()) {
    return fmt::format(
        "\nSpace-time analysis placed {:.0f}% of them",
        100.0 * static_cast<double>(status.followed_points) / static_cast<double>(status.found_points));
  }
  return status.space_time_step ? "\nNote: " + space_time_advice(*status.space_time_step) : "";
}

class Scan final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("-o,--output", "OUT.ply", output_, "The cloud to write").required();
    arguments.flag("--ascii", write_options_.ascii, "Write text in place of binary");
    arguments.add("--save-settings", "FILE", settings_output_,
                  "Keep the settings of this scan, for --settings");
    arguments_.describe(arguments);
  }

  Outcome run(Context& context) override {
    require_cloud_output(output_);
    require_spared(arguments_.applied_to({}), context);
    // From here on Ctrl-C is an orderly stop, which also switches a stage's lasers off.
    context.interruption();
    const auto [devices, settings] = arguments_.open();
    const std::shared_ptr<Backend> backend = context.backend(workload_of(devices, settings));
    const ScanSetup setup = prepare_scan(devices, settings, backend);
    if (const std::optional<std::string> warning = check_room(output_, setup)) context.warn(*warning);
    if (settings_output_) settings.json().write(*settings_output_);
    Scanner scanner(setup);
    const ScanStatus status = follow(scanner, context);
    const Progress uninterruptible(
        [&](std::string_view stage, double fraction) { context.show_progress(stage, fraction); }, {});
    if (context.interruption().stop_requested() && !status.failure && status.points > 0)
      context.note("Stopped; keeping what was scanned.");
    save_scan(output_, *setup.cloud, status, devices.source->info(), write_options_, uninterruptible);
    if (const std::optional<std::string> loss = loss_warning(status)) {
      const bool from_camera = std::ranges::any_of(
          setup.passes, [](const ScanPass& pass) { return pass.source->camera() != nullptr; });
      context.warn(*loss + (from_camera ? "; see sheetlight doctor" : ""));
    }
    if (arguments_.variables().options.colour_from_laser_off && !setup.cloud->coloured())
      context.warn("no frame had the laser off, so the points have no colour; add --alternate or --texture");
    return {.json = scan_summary(status, *backend).set("output", output_.string()),
            .text = fmt::format("{}: {} points from {} frames in {:.2f} s on {} ({}){}", output_.string(),
                                status.points, status.processed, status.seconds, backend->name(),
                                backend->device_name(), space_time_line(status))};
  }

 private:
  Path output_;
  std::optional<Path> settings_output_;
  WriteOptions write_options_;
  ScanArguments arguments_;
};

const Registration<Scan> kScan("scan", "Scan a camera, pictures or a recording to a cloud");

}  // namespace
}  // namespace sheetlight::cli
