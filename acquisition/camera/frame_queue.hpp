#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <vector>

#include "core/scan/frames/frame_source.hpp"

namespace sheetlight {

/// Hands frames, losses, warnings and a failure from a source's own threads to its consumer, in order.
/// Thread safe, bounded, and it allocates nothing per frame.
class FrameQueue {
 public:
  explicit FrameQueue(std::size_t capacity) : ring_(capacity) {}

  /// A frame for which there is no room is counted as dropped.
  void push(Frame frame);
  void lose(const FrameLosses& lost);
  void end();
  /// The consumer gets the first failure once it has taken all that came before, and nothing after it.
  void fail(std::exception_ptr failure);
  /// Forgets all but the warnings.
  void clear();

  /// As FrameSource::next().
  Delivery pop(Clock::duration timeout);

  void warn(std::string warning);
  std::vector<std::string> take_warnings();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Delivery> ring_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  FrameLosses lost_;  // since the newest frame in the ring
  bool ended_ = false;
  std::exception_ptr failure_;
  std::vector<std::string> warnings_;
};

}  // namespace sheetlight
