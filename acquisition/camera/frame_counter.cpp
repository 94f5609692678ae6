#include "acquisition/camera/frame_counter.hpp"

#include <algorithm>
#include <cmath>

namespace sheetlight {
namespace {

constexpr std::uint64_t kLastShortId = 65535;
/// A jump of the ids up to this size is believed without a clock to confirm it.
constexpr double kBelievableStep = 256;
constexpr std::uint64_t kAbsurdStep = std::uint64_t{1} << 24;
constexpr int kSteadyBeats = 3;
/// Some cameras' clocks tick only once a microsecond.
constexpr double kClockGrainNs = 1500;

}  // namespace

void FrameCounter::set_rate(std::optional<double> frames_per_s) {
  steady_beats_ = 0;
  // The period that was measured is better than the nominal one, which a slow readout may not reach.
  if (std::exchange(nominal_rate_, frames_per_s) == frames_per_s) return;
  period_ns_ = frames_per_s.value_or(0) > 0 ? 1e9 / *frames_per_s : 0;
  shortest_period_ns_ = period_ns_;
}

std::optional<double> FrameCounter::camera_elapsed_ns(const FrameStamp& stamp) const {
  if (!stamp.camera_ns || !last_->camera_ns || *stamp.camera_ns <= *last_->camera_ns) return std::nullopt;
  return static_cast<double>(*stamp.camera_ns - *last_->camera_ns);
}

double FrameCounter::host_elapsed_ns(const FrameStamp& stamp) const {
  return std::chrono::duration<double, std::nano>(stamp.arrival - last_->arrival).count();
}

std::optional<std::int64_t> FrameCounter::step_by_id(const FrameStamp& stamp) const {
  const bool wrapped = stamp.id <= last_->id;
  if (restarted_ || (wrapped && !(options_.short_ids && last_->id <= kLastShortId))) return std::nullopt;
  const std::uint64_t step = stamp.id - last_->id + (wrapped ? kLastShortId : 0);
  if (step == 0 || step >= kAbsurdStep) return std::nullopt;

  // A wrap and a restart look alike, except that a long step needs time.
  const std::optional<double> elapsed_ns = camera_elapsed_ns(stamp);
  double longest = wrapped ? kBelievableStep : static_cast<double>(kAbsurdStep);
  if (elapsed_ns && shortest_period_ns_ > 0) {
    longest = 2 * *elapsed_ns / shortest_period_ns_ + (wrapped && nominal_rate_ ? 1 : kBelievableStep);
  } else if (shortest_period_ns_ > 0) {
    longest += 2 * host_elapsed_ns(stamp) / shortest_period_ns_;
  }
  if (static_cast<double>(step) > longest) return std::nullopt;
  return static_cast<std::int64_t>(step);
}

std::int64_t FrameCounter::follow_beat(std::int64_t step, double elapsed_ns) {
  const auto on_beat = [&](double beats) {
    return std::abs(elapsed_ns / beats - period_ns_) <=
           std::max(period_ns_ * options_.beat_jitter, kClockGrainNs);
  };
  // A beat faster than the rate comes from frames that were on their way when the camera was slowed down.
  if (steady_beats_ >= kSteadyBeats && period_ns_ * nominal_rate_.value_or(0) > 0.75e9) {
    // A camera whose own memory overflows skips exposures without spending ids on them, and Aravis
    // discards the frames after an early restart of the ids until they have caught up.
    const double beats = std::round(elapsed_ns / period_ns_);
    if (beats > static_cast<double>(step) && on_beat(beats)) {
      // If the camera has only slowed down, the next interval must not count as a loss too.
      steady_beats_ = 0;
      return static_cast<std::int64_t>(beats);
    }
  }
  steady_beats_ = on_beat(static_cast<double>(step)) ? steady_beats_ + 1 : 0;
  period_ns_ = elapsed_ns / static_cast<double>(step);
  shortest_period_ns_ = shortest_period_ns_ > 0 ? std::min(shortest_period_ns_, period_ns_) : period_ns_;
  return step;
}

CountedFrame FrameCounter::count(const FrameStamp& stamp) {
  CountedFrame counted;
  std::int64_t step = unstamped_ + 1;
  if (last_) {
    const std::optional<double> elapsed_ns = camera_elapsed_ns(stamp);
    if (const std::optional<std::int64_t> by_id = step_by_id(stamp)) {
      step = elapsed_ns ? follow_beat(*by_id, *elapsed_ns) : *by_id;
    } else if (nominal_rate_ && period_ns_ > 0 && (elapsed_ns || restarted_)) {
      step =
          std::max<std::int64_t>(1, std::llround(elapsed_ns.value_or(host_elapsed_ns(stamp)) / period_ns_));
      counted.uncertain = !elapsed_ns;
    } else {
      counted.uncertain = true;
    }
    if (stamp.camera_ns && last_->camera_ns && *stamp.camera_ns < *last_->camera_ns) {
      const double passed_ns =
          nominal_rate_ ? static_cast<double>(step) * period_ns_ : host_elapsed_ns(stamp);
      clock_offset_ns_ += *last_->camera_ns - *stamp.camera_ns + std::llround(passed_ns);
    }
  }

  counted.index = index_ += step;
  counted.lost.damaged = std::min(unstamped_, step - 1);
  counted.lost.missing = step - 1 - counted.lost.damaged;
  if (stamp.camera_ns) counted.time_ns = *stamp.camera_ns + clock_offset_ns_;
  last_ = stamp;
  unstamped_ = 0;
  restarted_ = false;
  return counted;
}

std::optional<CountedFrame> FrameCounter::count_damaged(const std::optional<FrameStamp>& stamp) {
  // A packet that was resent very late opens a frame with an old id, which must not pass for a restart.
  if (stamp && (!last_ || restarted_ || step_by_id(*stamp))) return count(*stamp);
  ++unstamped_;
  return std::nullopt;
}

std::int64_t EncoderCounter::unwrap(std::int64_t reading) {
  const std::uint64_t change =
      static_cast<std::uint64_t>(reading) - static_cast<std::uint64_t>(count_.value_or(reading));
  count_ = count_.value_or(reading) + (static_cast<std::int64_t>(change << unused_bits_) >> unused_bits_);
  return *count_;
}

}  // namespace sheetlight
