// How fast a GigE Vision camera may send.

#include <algorithm>
#include <cmath>
#include <optional>

#include "tests/bench/camera/receiver_trial.hpp"
#include "tests/bench/camera/rows.hpp"

namespace sheetlight::bench {
namespace {

/// Of 1280x200 Mono8, which fills 10 Gbit/s.
constexpr double kTenGigeFramesPerS = 4800;
/// The search ends when the rates that held and failed are this close.
constexpr double kSearchRatio = 1.06;
constexpr double kSlowestSearchedFramesPerS = 100;

void add_receiver_details(Session& session, const ReceiverOutcome& outcome) {
  session.add(figure("  damaged or missing", outcome.lost.damaged + outcome.lost.missing, "frames"));
  session.add(figure("  parts that passed", outcome.parts.passed, "parts"));
  session.add(figure("  invalid parts", outcome.parts.invalid, "parts"));
  session.add(figure("  dropped", outcome.lost.dropped, "frames"));
  session.add(figure("  the loopback camera's thread", outcome.camera_load, "cores"));
  session.add(figure("  Aravis's thread", outcome.receiver_load, "cores"));
  session.add(figure("  the busiest other thread", outcome.busiest_other_load, "cores"));
  session.add(figure("  all threads", outcome.all_loads, "cores"));
  if (outcome.recorded_mb_per_s > 0) session.add(figure("  recorded", outcome.recorded_mb_per_s, "MB/s"));
}

void hold_ten_gige(Session& session, bool recording) {
  reserve_loopback_camera();
  ReceiverTrial trial(recording);
  const double seconds = session.seconds.value_or(60);
  const ReceiverOutcome outcome = trial.run(kTenGigeFramesPerS, seconds);
  session.add({.work = fmt::format("{}, for {:g} s", trial.description(), seconds),
               .value = outcome.frames_per_s,
               .unit = "frames/s",
               .versus = outcome.held() ? "" : outcome.limit(),
               .target = fmt::format("{:g}, none lost", kTenGigeFramesPerS),
               .met = outcome.held()});
  add_receiver_details(session, outcome);
}

/// Doubles or halves the rate until one holds and one fails, and then closes in between them.
void find_highest_rate(Session& session, bool recording) {
  reserve_loopback_camera();
  ReceiverTrial trial(recording);
  const double seconds = session.seconds.value_or(10);
  std::optional<ReceiverOutcome> held;
  std::optional<ReceiverOutcome> failed;
  for (double rate = kTenGigeFramesPerS;
       rate >= kSlowestSearchedFramesPerS && rate <= kLoopbackHighestRate;) {
    const ReceiverOutcome outcome = trial.run(rate, seconds);
    (outcome.held() ? held : failed) = outcome;
    if (!held || !failed) {
      rate *= held ? 2 : 0.5;
    } else if (failed->asked_frames_per_s > kSearchRatio * held->asked_frames_per_s) {
      rate = std::round(std::sqrt(held->asked_frames_per_s * failed->asked_frames_per_s));
    } else {
      break;
    }
  }
  if (held) {
    session.add(figure(fmt::format("{}: held for {:g} s", trial.description(), seconds),
                       held->asked_frames_per_s, "frames/s"));
    add_receiver_details(session, *held);
  }
  if (failed) {
    session.add({.work = "not held",
                 .value = failed->asked_frames_per_s,
                 .unit = "frames/s",
                 .versus = failed->limit()});
    session.add(figure("  sent", failed->frames_per_s, "frames/s"));
    add_receiver_details(session, *failed);
  }
}

const Registration kTenGige("camera-10gige", [](Session& session) { hold_ten_gige(session, false); }, true);
const Registration kTenGigeRecording(
    "camera-10gige-recording", [](Session& session) { hold_ten_gige(session, true); }, true);
const Registration kHighestRate(
    "camera-highest", [](Session& session) { find_highest_rate(session, false); }, true);
const Registration kHighestRateRecording(
    "camera-highest-recording", [](Session& session) { find_highest_rate(session, true); }, true);

}  // namespace
}  // namespace sheetlight::bench
