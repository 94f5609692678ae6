#include "acquisition/camera/frame_queue.hpp"

#include <algorithm>

namespace sheetlight {

void FrameQueue::push(Frame frame) {
  {
    const std::scoped_lock lock(mutex_);
    if (failure_) return;
    if (count_ == ring_.size()) {
      ++lost_.dropped;
      return;
    }
    ring_[(first_ + count_++) % ring_.size()] = {std::exchange(lost_, {}), std::move(frame)};
  }
  changed_.notify_one();
}

void FrameQueue::lose(const FrameLosses& lost) {
  if (lost.total() == 0) return;
  const std::scoped_lock lock(mutex_);
  if (!failure_) lost_ += lost;
  changed_.notify_one();
}

void FrameQueue::end() {
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  changed_.notify_one();
}

void FrameQueue::fail(std::exception_ptr failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
  changed_.notify_one();
}

void FrameQueue::clear() {
  const std::scoped_lock lock(mutex_);
  for (Delivery& delivery : ring_) delivery = {};
  count_ = 0;
  lost_ = {};
  ended_ = false;
  failure_ = nullptr;
}

Delivery FrameQueue::pop(Clock::duration timeout) {
  std::unique_lock lock(mutex_);
  if (timeout > Clock::duration::zero()) {
    changed_.wait_for(lock, timeout, [&] { return count_ > 0 || lost_.total() > 0 || ended_ || failure_; });
  }
  if (count_ > 0) {
    --count_;
    return std::exchange(ring_[std::exchange(first_, (first_ + 1) % ring_.size())], {});
  }
  if (failure_ && lost_.total() == 0) std::rethrow_exception(failure_);
  return {.lost = std::exchange(lost_, {}), .ended = ended_};
}

void FrameQueue::warn(std::string warning) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::find(warnings_, warning) == warnings_.end()) warnings_.push_back(std::move(warning));
}

std::vector<std::string> FrameQueue::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace sheetlight
