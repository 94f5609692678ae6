#pragma once

#include <cstdint>
#include <vector>

#include "core/profile/line/passage.hpp"
#include "core/scan/queued_frame.hpp"
#include "core/scan/space_time/sheet_gauge.hpp"

namespace sheetlight {

/// Holds each frame back until the frames that space-time analysis needs after it have come, and then
/// describes its passage. It also numbers the pictures as the profiler keeps them. What it gives depends only
/// on the order of the frames, never on time or batches.
class FrameWindow {
 public:
  /// For a ProfileJob of such frames.
  static int kept_pictures(const ImageLayout& layout);

  /// Forgets everything, for a profiler that was just configured and keeps pictures in so many slots.
  void reset(const ImageLayout& layout, std::size_t slots);

  /// The slot of the next picture that the profiler is given.
  int add_picture();
  /// Whether the picture in `slot` is new enough to be subtracted from the next frame.
  [[nodiscard]] bool is_fresh(int slot) const;
  /// Its picture must be the one last added.
  void add(QueuedFrame frame);

  /// Null when no frame waits.
  [[nodiscard]] const QueuedFrame* oldest() const { return taken_ < added_ ? &at(taken_).frame : nullptr; }
  /// `gauge` is that of the oldest frame's series.
  [[nodiscard]] bool oldest_is_ready(const SheetGauge& gauge) const;
  QueuedFrame take_oldest(const SheetGauge& gauge, Passage& passage);

 private:
  struct Entry {
    QueuedFrame frame;
    std::int64_t picture = 0;  ///< Counted since reset().
  };
  struct Side {
    const Entry* entries[kMostNeighbours];
    int count = 0;
    double direction = 0;  ///< The sign of their travel from the frame.
  };

  [[nodiscard]] const Entry& at(std::int64_t number) const {
    return entries_[static_cast<std::size_t>(number) & (entries_.size() - 1)];
  }
  [[nodiscard]] Side neighbours(int way, const SheetGauge& gauge) const;

  std::vector<Entry> entries_;  // a ring, whose size is a power of two
  std::int64_t added_ = 0;
  std::int64_t taken_ = 0;
  std::int64_t pictures_ = 0;
  std::int64_t slots_ = 1;
  int span_ = 0;  // the most pictures between a frame and its neighbour
};

}  // namespace sheetlight
