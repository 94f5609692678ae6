#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "core/profile/stripe_levels.hpp"
#include "core/scan/placing/line_limits.hpp"
#include "core/scan/scanner.hpp"

namespace sheetlight {

/// Works out previews on a thread of its own, so that all they cost the scan is a copy of the frame. They
/// always show a line's other peaks, which the scan itself may not look for.
class Previewer {
 public:
  struct Subject {
    const Frame& frame;
    const std::uint8_t* laser_off;
    const ScanOptions& options;
    const Rig* rig;            ///< Null when it does not fit the frame. It must outlive the previewer.
    std::optional<Pose> pose;  ///< Without one, the part is shown at position 0.
  };

  Previewer();

  /// The newest preview; asks for another.
  std::shared_ptr<const ScanPreview> take();

  /// For the scanner's thread: offer() a frame only when one is wanted.
  [[nodiscard]] bool wanted() const { return wanted_.load(std::memory_order_relaxed) && !busy_; }
  void offer(const Subject& subject);
  /// Returns once the frame last offered is in the preview.
  void flush();

 private:
  void run(const std::stop_token& stop);
  void find(ScanPreview& preview);

  std::atomic<bool> wanted_{true};
  std::atomic<bool> busy_{false};
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<const ScanPreview> newest_;

  // Written by offer() while not busy, and read by the thread while busy.
  std::shared_ptr<ScanPreview> next_;
  Image laser_off_;
  ScanOptions options_;
  const Rig* rig_ = nullptr;
  Pose pose_;
  LevelMeter meter_;
  DepthLimits limits_;
  std::jthread thread_;
};

}  // namespace sheetlight
