#include "acquisition/camera/watchdog.hpp"

#include <condition_variable>
#include <future>
#include <limits>

namespace sheetlight {
namespace {

/// Time is counted in ticks that this thread lived through, so that a suspended process raises no alarm.
constexpr std::chrono::duration<double> kTick{0.125};
constexpr int kTicksBetweenProbes = 2;
/// Aravis repeats a request after 0.5 s, so this forgives two lost packets.
constexpr int kTicksForAnswer = 9;
constexpr double kPatienceS = 5;
constexpr double kForever = std::numeric_limits<double>::infinity();

}  // namespace

Watchdog::Watchdog(const std::atomic<std::int64_t>& arrivals, std::function<bool()> probe,
                   std::function<void(Alarm)> raise)
    : arrivals_(arrivals),
      probe_(std::move(probe)),
      raise_(std::move(raise)),
      patience_s_(kForever),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void Watchdog::expect(std::optional<double> frames_per_s) {
  patience_s_ = frames_per_s ? kPatienceS + (*frames_per_s > 0 ? 3 / *frames_per_s : kPatienceS) : kForever;
}

bool Watchdog::answers() const {
  std::packaged_task<bool()> question(probe_);
  std::future<bool> answer = question.get_future();
  std::thread asker(std::move(question));
  for (int tick = 0; tick < kTicksForAnswer; ++tick) {
    if (answer.wait_for(kTick) != std::future_status::ready) continue;
    asker.join();
    return answer.get();
  }
  asker.detach();
  return false;
}

void Watchdog::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  std::int64_t seen = arrivals_;
  int silent_ticks = 0;
  int overdue_ticks = 0;
  while (!sleeper.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) {
    if (const std::int64_t now = arrivals_; now != seen) {
      seen = now;
      silent_ticks = overdue_ticks = 0;
      continue;
    }
    if (++silent_ticks % kTicksBetweenProbes == 0 && !answers() && arrivals_ == seen)
      return raise_(Alarm::Vanished);
    overdue_ticks = patience_s_ == kForever ? 0 : overdue_ticks + 1;
    if (overdue_ticks * kTick.count() > patience_s_) return raise_(Alarm::NoPictures);
  }
}

}  // namespace sheetlight
