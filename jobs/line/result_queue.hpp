#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "jobs/line/part_result.hpp"

namespace sheetlight {

/// The results that wait for one reader, the oldest first. A slow reader never holds up the line: a full
/// queue loses its oldest, and counts them. Thread safe.
class ResultQueue {
 public:
  /// An hour of parts at one a second, in a few MB.
  static constexpr std::size_t kUsualCapacity = 4096;

  explicit ResultQueue(std::size_t capacity = kUsualCapacity) : capacity_(capacity) {}

  void push(std::shared_ptr<const PartResult> result) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(result));
    if (waiting_.size() > capacity_) {
      waiting_.pop_front();
      ++lost_;
    }
    arrived_.notify_one();
  }

  /// Null when none came within `timeout`.
  std::shared_ptr<const PartResult> next(std::chrono::steady_clock::duration timeout = {}) {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_for(lock, timeout, [this] { return !waiting_.empty(); })) return nullptr;
    std::shared_ptr<const PartResult> oldest = std::move(waiting_.front());
    waiting_.pop_front();
    return oldest;
  }

  [[nodiscard]] std::size_t waiting() const {
    const std::scoped_lock lock(mutex_);
    return waiting_.size();
  }

  /// Since forget_losses().
  [[nodiscard]] std::int64_t lost() const {
    const std::scoped_lock lock(mutex_);
    return lost_;
  }

  void forget_losses() {
    const std::scoped_lock lock(mutex_);
    lost_ = 0;
  }

 private:
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::shared_ptr<const PartResult>> waiting_;
  std::int64_t lost_ = 0;
};

}  // namespace sheetlight
