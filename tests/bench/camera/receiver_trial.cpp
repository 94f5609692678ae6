#include "tests/bench/camera/receiver_trial.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <thread>

#include <unistd.h>

#include "jobs/backends/choose_backend.hpp"
#include "tests/bench/camera/rows.hpp"

namespace sheetlight::bench {
namespace {

/// The camera's beat is exact, so only the ends of a run account for a difference.
constexpr double kLeastShareOfRate = 0.99;
/// The pictures are exposed for this long, which suits any rate.
constexpr double kBriefExposureUs = 10;
constexpr std::string_view kAravisThreadName = "arv_gv_stream";
/// 128 mm of belt, so that 4,800 frames/s bring nearly four parts a second.
constexpr std::int64_t kFramesFromPartToPart = 1280;
constexpr std::string_view kBlockPlan = R"({"format": "sheetlight-plan", "version": 2, "measurements": [
  {"name": "Block", "type": "size", "checks": [{"quantity": "length_mm", "nominal": 60, "tolerance": 0.5},
                                               {"quantity": "height_mm", "nominal": 5, "tolerance": 0.3}]}]})";

struct ThreadTime {
  std::string name;
  double seconds = 0;
};

/// The processor time of each of this program's threads, by its id.
std::map<std::string, ThreadTime> thread_times() {
  constexpr int kFieldsBeforeTimes = 11;
  std::map<std::string, ThreadTime> times;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream stat(task.path() / "stat");
    std::string name;
    std::getline(std::getline(stat, name, '('), name, ')');
    std::string skipped;
    for (int i = 0; i < kFieldsBeforeTimes; ++i) stat >> skipped;
    double user_ticks = 0;
    double kernel_ticks = 0;
    if (stat >> user_ticks >> kernel_ticks)
      times[task.path().filename()] = {
          name, (user_ticks + kernel_ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK))};
  }
  return times;
}

/// Waits while the stream runs, and notes its rate and the threads' loads.
void watch_stream(const LoopbackCamera& camera, double seconds, ReceiverOutcome& outcome) {
  std::map<std::string, ThreadTime> before = thread_times();
  const std::int64_t sent_before = camera.frames_sent();
  const Clock::time_point start = Clock::now();
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const double elapsed_s = seconds_since(start);
  outcome.frames_per_s = static_cast<double>(camera.frames_sent() - sent_before) / elapsed_s;
  for (const auto& [id, time] : thread_times()) {
    const double load = (time.seconds - before[id].seconds) / elapsed_s;
    double& highest = time.name == kLoopbackThreadName ? outcome.camera_load
                      : time.name == kAravisThreadName ? outcome.receiver_load
                                                       : outcome.busiest_other_load;
    highest = std::max(highest, load);
    outcome.all_loads += load;
  }
}

/// Removes the file when it goes.
struct TrialRecording {
  TrialRecording() = default;
  TrialRecording(const TrialRecording&) = delete;
  TrialRecording& operator=(const TrialRecording&) = delete;
  ~TrialRecording() { ::unlink(path.c_str()); }

  const Path path =
      std::filesystem::temp_directory_path() / fmt::format("sheetlight-bench-{}.slrec", ::getpid());
};

}  // namespace

bool ReceiverOutcome::held() const {
  return lost.total() == 0 && parts.invalid == 0 && frames_per_s >= kLeastShareOfRate * asked_frames_per_s;
}

std::string ReceiverOutcome::limit() const {
  if (lost.damaged + lost.missing > 0) return "packets are lost before Aravis's thread reads them";
  if (recorder_fell_behind) return "compressing and writing the recording fall behind";
  if (lost.dropped > 0) return "the scan falls behind";
  if (parts.invalid > 0) return "parts are invalid, since the judges fall behind";
  return "the loopback camera sends no faster";
}

ReceiverTrial::ReceiverTrial(bool recording)
    : recording_(recording), backend_(choose_backend(BackendChoice::Auto)) {
  sim::Simulation belt = sim::accuracy_simulation();
  belt.scene = sim::Scene().add(sim::Solid{.shape = sim::Box{{-30, -7, 0}, {30, 7, 5}}}).add(sim::table());
  rig_ = belt.rig;
  camera_ = loopback_options_for(belt);
  camera_.pictures.resize(kFramesFromPartToPart, Image(camera_.pictures.front()));
  camera_.exposure_us = kBriefExposureUs;
  camera_.fastest_frames_per_s = kLoopbackHighestRate;
}

std::string ReceiverTrial::description() const {
  return fmt::format("1280x200 on {}{}", backend_->name(), recording_ ? ", recording" : "");
}

ReceiverOutcome ReceiverTrial::run(double frames_per_s, double seconds) {
  camera_.frames_per_s = frames_per_s;
  const LoopbackCamera camera(camera_);
  const TrialRecording recording;
  Job job{.name = "block",
          .source = kLoopbackSource,
          .rig = rig_,
          .plan = plan_from_json(Json::parse(kBlockPlan, "the block's plan"))};
  if (recording_) job.settings.record = recording.path;
  Line line({.job = std::move(job), .backend = backend_});
  const auto await = [&](const auto& done) {
    for (LineStatus status = line.status(); !done(status); status = line.status()) {
      require(status.state == LineState::Running, status.fault);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  };
  line.start();
  await([&](const LineStatus&) { return camera.frames_sent() > 0; });

  ReceiverOutcome outcome{.asked_frames_per_s = frames_per_s};
  watch_stream(camera, seconds, outcome);
  // Frames that still wait in the buffers have not been held, nor parts that wait for their verdict.
  const std::int64_t sent = camera.frames_sent();
  await([&](const LineStatus& status) {
    const bool all_judged = status.parts.seen() >= sent / kFramesFromPartToPart || status.lost.total() > 0;
    require(status.frames < 2 * sent + kFramesFromPartToPart * 10, "parts were not counted");
    return status.frames + status.lost.total() >= sent && all_judged;
  });
  const LineStatus status = line.status();
  line.finish();
  require(status.parts.failed == 0, "a good part failed");
  outcome.lost = status.lost;
  outcome.parts = status.parts;
  for (const std::string& warning : line.take_warnings()) {
    require(warning.find("the scan itself is not affected") == std::string::npos, warning);
    if (warning.find("cannot keep up") != std::string::npos) outcome.recorder_fell_behind = true;
  }
  if (recording_) {
    const auto frames = static_cast<double>(std::max<std::int64_t>(line.status().frames, 1));
    outcome.recorded_mb_per_s =
        static_cast<double>(std::filesystem::file_size(recording.path)) / 1e6 / frames * outcome.frames_per_s;
  }
  return outcome;
}

}  // namespace sheetlight::bench
