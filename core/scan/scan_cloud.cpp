#include "core/scan/scan_cloud.hpp"

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "core/base/parallel.hpp"
#include "core/scan/frames/frame_pool.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{8} << 20;
constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kBlockPoints = (kBlockBytes - sizeof(Profile)) / sizeof(ScanPoint);
static_assert(std::is_trivially_destructible_v<Profile>);
/// One core cannot clear pages as fast as a GPU fills them.
constexpr std::size_t kMostComingBlocks = 8;

std::shared_ptr<std::uint8_t> fresh_memory() { return make_heap_allocator()->allocate(kBlockBytes); }

/// The kernel clears each page at its first use, which would otherwise hold up the thread that scans.
std::shared_ptr<std::uint8_t> touched_memory() {
  auto memory = fresh_memory();
  for (std::size_t at = 0; at < kBlockBytes; at += kPageBytes) memory.get()[at] = 0;
  return memory;
}

}  // namespace

/// Points fill it from the front and profiles from the back, so sparse and dense scans both waste nothing.
struct ScanCloud::Block {
  Memory memory;
  std::size_t first_profile = 0;
  std::size_t profile_count = 0;
  std::size_t point_count = 0;

  [[nodiscard]] ScanPoint* points() const { return reinterpret_cast<ScanPoint*>(memory.get()); }
  [[nodiscard]] Profile* profile(std::size_t i) const {
    return reinterpret_cast<Profile*>(memory.get() + kBlockBytes) - 1 - i;
  }
  [[nodiscard]] bool has_room(std::size_t more_profiles, std::size_t more_points) const {
    return (point_count + more_points) * sizeof(ScanPoint) +
               (profile_count + more_profiles) * sizeof(Profile) <=
           kBlockBytes;
  }
};

/// Blocks are made ready ahead: none at first, so that a small scan starts no thread, and one more whenever
/// the scan has had to wait.
void ScanCloud::add_block() {
  auto block = std::make_shared<Block>();
  std::size_t ahead = coming_.size();
  if (coming_.empty()) {
    block->memory = fresh_memory();
    ahead = std::min<std::size_t>(blocks_.size(), 1);
  } else {
    const std::shared_future<Memory> next = std::move(coming_.front());
    coming_.pop_front();
    if (next.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) ++ahead;
    block->memory = next.get();
  }
  while (coming_.size() < std::min(ahead, kMostComingBlocks))
    coming_.emplace_back(std::async(touched_memory));
  block->first_profile = profile_count_;
  const std::scoped_lock lock(mutex_);
  blocks_.push_back(std::move(block));
}

void ScanCloud::copy_pending() {
  if (pending_.empty()) return;
  Block& block = *blocks_.back();
  parallel_ranges(pending_.size(), kProfilesPerCore, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<const ScanPoint> place = block.profile(block.profile_count + i)->points;
      std::memcpy(block.points() + (place.data() - block.points()), pending_[i], place.size_bytes());
    }
  });
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < pending_.size(); ++i)
    coloured_ = coloured_ || block.profile(block.profile_count + i)->coloured;
  block.profile_count += pending_.size();
  block.point_count += pending_points_;
  profile_count_ += pending_.size();
  point_count_ += std::exchange(pending_points_, 0);
  pending_.clear();
}

void ScanCloud::append_all(std::span<const Profile> profiles) {
  pending_.clear();
  pending_points_ = 0;
  for (const Profile& profile : profiles) {
    for (std::span<const ScanPoint> points = profile.points; !points.empty();) {
      const std::size_t count = std::min(points.size(), kBlockPoints);
      if (blocks_.empty() || !blocks_.back()->has_room(pending_.size() + 1, pending_points_ + count)) {
        copy_pending();
        add_block();
      }
      const Block& block = *blocks_.back();
      std::construct_at(block.profile(block.profile_count + pending_.size()), profile)->points = {
          block.points() + block.point_count + pending_points_, count};
      pending_.push_back(points.data());
      pending_points_ += count;
      points = points.subspan(count);
    }
  }
  copy_pending();
}

CloudFacts ScanCloud::facts() const {
  const std::scoped_lock lock(mutex_);
  return facts_;
}

void ScanCloud::set_facts(CloudFacts facts) {
  const std::scoped_lock lock(mutex_);
  facts_ = std::move(facts);
}

std::size_t ScanCloud::point_count() const {
  const std::scoped_lock lock(mutex_);
  return point_count_;
}

std::size_t ScanCloud::profile_count() const {
  const std::scoped_lock lock(mutex_);
  return profile_count_;
}

bool ScanCloud::coloured() const {
  const std::scoped_lock lock(mutex_);
  return coloured_;
}

std::size_t ScanCloud::visit(std::size_t first, const ProfileSink& visitor, std::size_t limit) const {
  const std::size_t available = profile_count();
  const std::size_t end = first + std::min(limit, available - std::min(first, available));
  while (first < end) {
    std::unique_lock lock(mutex_);
    const Block block = **(std::ranges::upper_bound(blocks_, first, {}, &Block::first_profile) - 1);
    lock.unlock();
    for (; first < std::min(end, block.first_profile + block.profile_count); ++first)
      visitor(*block.profile(first - block.first_profile));
  }
  return first;
}

}  // namespace sheetlight
