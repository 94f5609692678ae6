#include <algorithm>

#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/commands/scan/scan_arguments.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/scan/scan_output.hpp"
#include "jobs/scan/partial_path.hpp"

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

/// Files are read no faster than the CPU profiles them, so only a camera or a long replay repays starting a
/// GPU.
Workload workload_of(const ScanRequest& request) {
  constexpr std::int64_t kLongReplayFrames = 20'000;
  const bool sustained = std::ranges::any_of(request.inputs, [&](const ScanInput& input) {
    const SourceInfo info = input.source->info();
    return info.live || request.visual_motion || info.frame_count.value_or(0) >= kLongReplayFrames;
  });
  return sustained ? Workload::Sustained : Workload::Brief;
}

class Scan final : public Command {
 public:
  void describe(Arguments& arguments) override {
    arguments.add("-o,--output", "OUT.ply", output_, "The cloud to write").required();
    arguments.flag("--ascii", write_options_.ascii, "Write text in place of binary");
    arguments_.describe(arguments);
  }

  Outcome run(Context& context) override {
    require_cloud_output(output_);
    // From here on Ctrl-C is an orderly stop, which also switches a stage's lasers off.
    context.interruption();
    if (const std::optional<Path>& record = arguments_.record();
        record && std::filesystem::weakly_canonical(*record) == std::filesystem::weakly_canonical(output_)) {
      throw UsageError(fmt::format("--record and -o both name {}; give each its own file", output_.string()));
    }
    const ScanRequest request = arguments_.open();
    const std::shared_ptr<Backend> backend = context.backend(workload_of(request));
    const ScanSetup setup = prepare_scan(request, backend);
    Scanner scanner(setup);
    const ScanStatus status = follow(scanner, context);

    const SourceInfo source = request.inputs.front().source->info();
    if (status.failure && status.points > 0) keep_after_failure(status, *setup.cloud, source);
    require_points(status, source.name);
    const FrameLosses& lost = status.lost;
    if (lost.total() > 0) {
      const bool from_camera = std::ranges::any_of(
          request.inputs, [](const ScanInput& input) { return input.source->camera() != nullptr; });
      context.warn(
          fmt::format("{} of {} frames were lost ({} damaged, {} dropped, {} missing) and leave gaps{}",
                      lost.total(), status.offered(), lost.damaged, lost.dropped, lost.missing,
                      from_camera ? "; see sheetlight doctor" : ""));
    }
    if (request.colour && !setup.cloud->coloured())
      context.warn("no frame had the laser off, so the points have no colour; add --alternate or --texture");
    if (context.interruption().stop_requested()) context.note("Stopped; keeping what was scanned.");
    const Progress uninterruptible(
        [&](std::string_view stage, double fraction) { context.show_progress(stage, fraction); }, {});
    write_scan(output_, *setup.cloud, write_options_, uninterruptible);

    return {.json = Json::object({{"backend", backend->name()},
                                  {"device", backend->device_name()},
                                  {"frames", frame_counts(status)},
                                  {"points", status.points},
                                  {"seconds", status.seconds},
                                  {"output", output_.string()}}),
            .text = fmt::format("{}: {} points from {} frames in {:.2f} s on {} ({})", output_.string(),
                                status.points, status.processed, status.seconds, backend->name(),
                                backend->device_name())};
  }

 private:
  /// Files can be scanned again, so a bad one just fails. What a camera or a GPU took with it cannot.
  void keep_after_failure(const ScanStatus& status, const ScanCloud& cloud, const SourceInfo& source) const {
    // A stage that steps waits for the scanner, so that its camera is not live.
    const bool from_camera = source.live || names_camera(source.name);
    try {
      std::rethrow_exception(status.failure);
    } catch (const InputError&) {
      if (!from_camera) throw;
    } catch (const FileError&) {
      if (!from_camera) throw;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): reported below
    }
    const Path kept = partial_scan_path(output_);
    write_scan(kept, cloud, write_options_);
    throw Error(fmt::format("{}; the {} points scanned until then are kept in {}", status.error,
                            status.points, kept.string()));
  }

  Path output_;
  WriteOptions write_options_;
  ScanArguments arguments_;
};

const Registration<Scan> kScan("scan", "Scan a camera, pictures or a recording to a cloud");

}  // namespace
}  // namespace sheetlight::cli
