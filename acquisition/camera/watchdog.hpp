#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <thread>

namespace sheetlight {

/// Watches a streaming camera from a thread of its own. Silence alone proves nothing, since a triggered
/// camera may wait for hours, so after a quarter of a second without a frame it asks the camera.
class Watchdog {
 public:
  enum class Alarm {
    Vanished,    ///< No frame and no answer for about 1.5 s.
    NoPictures,  ///< It answers, but frames that were due have not come for 5 s.
  };

  /// `arrivals` grows with each frame. `probe` returns whether the camera answers; one that hangs is left
  /// behind, so it must own all that it uses. `raise` is called once at most.
  Watchdog(const std::atomic<std::int64_t>& arrivals, std::function<bool()> probe,
           std::function<void(Alarm)> raise);

  /// The rate at which frames are due; 0 when that is unknown, and nothing for a triggered camera.
  void expect(std::optional<double> frames_per_s);

 private:
  void watch(const std::stop_token& stop);
  [[nodiscard]] bool answers() const;

  const std::atomic<std::int64_t>& arrivals_;
  std::function<bool()> probe_;
  std::function<void(Alarm)> raise_;
  std::atomic<double> patience_s_;
  std::jthread thread_;
};

}  // namespace sheetlight
