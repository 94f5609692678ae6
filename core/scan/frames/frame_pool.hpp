#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/scan/frames/frame.hpp"

namespace sheetlight {

/// Memory that a back end reads fastest: pinned for CUDA, ordinary for the CPU.
class FrameAllocator {
 public:
  virtual ~FrameAllocator() = default;
  /// Aligned to a page. Slow, so not for each frame.
  virtual std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) = 0;
};

std::shared_ptr<FrameAllocator> make_heap_allocator();

/// Equal buffers, side by side in one allocation and lent in ring order, so that a batch of frames
/// uploads as one copy. Thread safe; own it with a shared_ptr, which each lease then shares.
class FramePool final : public Lender, public std::enable_shared_from_this<FramePool> {
 public:
  struct Buffer {
    std::uint8_t* data = nullptr;
    Lease lease;
  };

  /// From one buffer to the next. Each then starts where the widest loads of both back ends are aligned.
  static constexpr std::size_t pitch_bytes(std::size_t buffer_bytes) {
    constexpr std::size_t kAlignmentBytes = 256;
    return (buffer_bytes + kAlignmentBytes - 1) / kAlignmentBytes * kAlignmentBytes;
  }

  FramePool(FrameAllocator& allocator, std::size_t buffer_bytes, std::size_t count);

  /// Nothing when no buffer came back within `timeout`.
  std::optional<Buffer> take(Clock::duration timeout = {});

  /// For a source that lends the buffers by rules of its own, in place of take().
  [[nodiscard]] std::uint8_t* data(std::size_t slot) const {
    return memory_.get() + slot * pitch_bytes(buffer_bytes_);
  }
  [[nodiscard]] std::size_t count() const { return lent_.size(); }
  [[nodiscard]] std::size_t buffer_bytes() const { return buffer_bytes_; }

  void give_back(std::size_t slot) noexcept override;

 private:
  std::size_t buffer_bytes_;
  std::shared_ptr<std::uint8_t> memory_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<bool> lent_;
  std::size_t lent_count_ = 0;
  std::size_t next_ = 0;
};

}  // namespace sheetlight
