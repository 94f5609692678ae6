#include "core/scan/scan_cloud.hpp"

#include <algorithm>
#include <cstring>
#include <future>

#include "core/scan/frames/frame_pool.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{8} << 20;
constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kBlockPoints = (kBlockBytes - sizeof(Profile)) / sizeof(ScanPoint);
static_assert(std::is_trivially_destructible_v<Profile>);

using Memory = std::shared_ptr<std::uint8_t>;

Memory fresh_memory() { return make_heap_allocator()->allocate(kBlockBytes); }

/// The kernel clears each page at its first use, which would otherwise hold up the thread that scans.
Memory touched_memory() {
  Memory memory = fresh_memory();
  for (std::size_t at = 0; at < kBlockBytes; at += kPageBytes) memory.get()[at] = 0;
  return memory;
}

}  // namespace

/// Points fill it from the front and profiles from the back, so sparse and dense scans both waste nothing.
struct ScanCloud::Block {
  Memory memory;
  /// Made ready while this block fills. The first has none, so that a small scan starts no thread.
  std::shared_future<Memory> next_memory;
  std::size_t first_profile = 0;
  std::size_t profile_count = 0;
  std::size_t point_count = 0;

  [[nodiscard]] ScanPoint* points() const { return reinterpret_cast<ScanPoint*>(memory.get()); }
  [[nodiscard]] Profile* profile(std::size_t i) const {
    return reinterpret_cast<Profile*>(memory.get() + kBlockBytes) - 1 - i;
  }
  [[nodiscard]] bool has_room(std::size_t more_points) const {
    return (point_count + more_points) * sizeof(ScanPoint) + (profile_count + 1) * sizeof(Profile) <=
           kBlockBytes;
  }
};

void ScanCloud::append(const Profile& profile) {
  for (std::span<const ScanPoint> points = profile.points; !points.empty();) {
    const std::size_t count = std::min(points.size(), kBlockPoints);
    if (blocks_.empty() || !blocks_.back()->has_room(count)) {
      auto fresh = std::make_shared<Block>();
      const bool prepared = !blocks_.empty() && blocks_.back()->next_memory.valid();
      fresh->memory = prepared ? blocks_.back()->next_memory.get() : fresh_memory();
      if (!blocks_.empty()) fresh->next_memory = std::async(touched_memory);
      fresh->first_profile = profile_count_;
      const std::scoped_lock lock(mutex_);
      blocks_.push_back(std::move(fresh));
    }
    Block& block = *blocks_.back();
    ScanPoint* kept = block.points() + block.point_count;
    std::memcpy(kept, points.data(), count * sizeof(ScanPoint));
    std::construct_at(block.profile(block.profile_count), profile)->points = {kept, count};
    points = points.subspan(count);

    const std::scoped_lock lock(mutex_);
    ++block.profile_count;
    block.point_count += count;
    ++profile_count_;
    point_count_ += count;
    coloured_ = coloured_ || profile.coloured;
  }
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
