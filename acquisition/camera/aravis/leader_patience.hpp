#pragma once

#include <cstdint>
#include <mutex>
#include <thread>

#include <arv.h>

namespace sheetlight::aravis {

/// Some GigE cameras send a frame's leader long before its trigger, and Aravis gives a frame up 0.1 s after
/// its last packet. This makes it wait for as long as the only open frame is a bare leader. A frame that has
/// begun, or that another follows, is given up as usual, so a lost packet never holds the stream up.
class LeaderPatience {
 public:
  /// The callback with which the stream is created, with the LeaderPatience as its data.
  static void hear(void* patience, ArvStreamCallbackType event, ArvBuffer* buffer);

  /// Before frames flow. `stream` must stay until release().
  void attend(ArvStream* stream);
  void release();

 private:
  void count(int opened);
  void be_patient(bool patient);
  [[nodiscard]] std::uint64_t packets() const;

  std::mutex mutex_;
  ArvStream* stream_ = nullptr;
  guint usual_retention_us_ = 0;
  bool patient_ = false;
  int open_frames_ = 0;
  std::uint64_t packets_at_leader_ = 0;
  std::jthread thread_;
};

}  // namespace sheetlight::aravis
