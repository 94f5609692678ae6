#include "core/scan/frames/frame_pool.hpp"

#include <algorithm>
#include <new>

#include <sys/mman.h>

namespace sheetlight {
namespace {

class HeapAllocator final : public FrameAllocator {
 public:
  std::shared_ptr<std::uint8_t> allocate(std::size_t bytes) override {
    bytes = std::max<std::size_t>(bytes, 1);
    void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    // Large pages spare the kernels a TLB miss every few rows.
    ::madvise(memory, bytes, MADV_HUGEPAGE);
    return {static_cast<std::uint8_t*>(memory), [bytes](std::uint8_t* mapped) { ::munmap(mapped, bytes); }};
  }
};

}  // namespace

std::shared_ptr<FrameAllocator> make_heap_allocator() { return std::make_shared<HeapAllocator>(); }

FramePool::FramePool(FrameAllocator& allocator, std::size_t buffer_bytes, std::size_t count)
    : buffer_bytes_(buffer_bytes),
      memory_(allocator.allocate(pitch_bytes(buffer_bytes) * count)),
      lent_(count, false) {}

std::optional<FramePool::Buffer> FramePool::take(Clock::duration timeout) {
  std::unique_lock lock(mutex_);
  const auto any_free = [&] { return lent_count_ < lent_.size(); };
  if (!any_free() && (timeout <= Clock::duration::zero() || !returned_.wait_for(lock, timeout, any_free))) {
    return std::nullopt;
  }
  while (lent_[next_]) next_ = (next_ + 1) % lent_.size();
  const std::size_t slot = next_;
  next_ = (next_ + 1) % lent_.size();
  lent_[slot] = true;
  ++lent_count_;
  return Buffer{data(slot), Lease(shared_from_this(), slot)};
}

void FramePool::give_back(std::size_t slot) noexcept {
  const std::scoped_lock lock(mutex_);
  lent_[slot] = false;
  --lent_count_;
  returned_.notify_one();
}

}  // namespace sheetlight
