#pragma once

#include <cstdint>
#include <optional>

#include "core/scan/frames/frame.hpp"

namespace sheetlight {

/// What a frame says about its place in the stream.
struct FrameStamp {
  std::uint64_t id = 0;
  std::optional<std::int64_t> camera_ns;
  Clock::time_point arrival;
};

struct CountedFrame {
  std::int64_t index = 0;
  std::optional<std::int64_t> time_ns;  ///< The camera's time, carried on across a reset of its clock.
  FrameLosses lost;                     ///< The frames between the previous one and this.
  /// The ids broke off here and no clock measured the break, so `index` may be too low.
  bool uncertain = false;
};

/// Turns a camera's ids, which wrap, skip 0 and restart, into indices that count every frame, lost ones
/// included. Where the ids break off, or hide frames from a camera that keeps a steady beat, the clock tells
/// how many frames passed. For one thread at a time.
class FrameCounter {
 public:
  struct Options {
    bool short_ids = false;  ///< Ids may run from 1 to 65535 and start again, as GigE Vision's do.
    /// How far, as a share of the period, the intervals of a steady beat may differ.
    double beat_jitter = 2e-4;
  };

  FrameCounter() = default;
  explicit FrameCounter(const Options& options) : options_(options) {}

  /// The rate of a camera that runs by itself; nothing for a triggered one. Call it after any change of
  /// the timing.
  void set_rate(std::optional<double> frames_per_s);
  /// Acquisition was stopped and started again, so the next id says nothing about the last.
  void note_restart() { restarted_ = true; }

  CountedFrame count(const FrameStamp& stamp);
  /// For an incomplete frame, with its stamp if that arrived. Without a believable one it returns nothing,
  /// and the frame is among the losses of the next that is counted.
  std::optional<CountedFrame> count_damaged(const std::optional<FrameStamp>& stamp);

 private:
  [[nodiscard]] std::optional<double> camera_elapsed_ns(const FrameStamp& stamp) const;
  [[nodiscard]] double host_elapsed_ns(const FrameStamp& stamp) const;
  [[nodiscard]] std::optional<std::int64_t> step_by_id(const FrameStamp& stamp) const;
  std::int64_t follow_beat(std::int64_t step, double elapsed_ns);

  Options options_;
  std::optional<FrameStamp> last_;
  std::int64_t index_ = -1;
  std::int64_t unstamped_ = 0;
  std::int64_t clock_offset_ns_ = 0;
  bool restarted_ = false;
  std::optional<double> nominal_rate_;
  double period_ns_ = 0;  // the latest, or the nominal one; 0 when unknown
  double shortest_period_ns_ = 0;
  int steady_beats_ = 0;
};

/// Undoes the wrap-around of a counter that runs either way, by less than half its range between readings.
class EncoderCounter {
 public:
  explicit EncoderCounter(int bits = 32) : unused_bits_(64 - bits) {}

  std::int64_t unwrap(std::int64_t reading);

 private:
  int unused_bits_;
  std::optional<std::int64_t> count_;
};

}  // namespace sheetlight
