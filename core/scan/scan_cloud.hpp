#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// A growing scan. One thread appends while any others read; points never move or change once appended,
/// and a reader does not hold up the writer.
class ScanCloud {
 public:
  /// Copies the points. A profile without any is not kept, and a huge one becomes several.
  void append(const Profile& profile) { append_all({&profile, 1}); }
  /// Several cores share the copying.
  void append_all(std::span<const Profile> profiles);

  /// In true coordinates. While the scan runs they call it incomplete.
  [[nodiscard]] CloudFacts facts() const;
  void set_facts(CloudFacts facts);

  [[nodiscard]] std::size_t point_count() const;
  [[nodiscard]] std::size_t profile_count() const;
  [[nodiscard]] bool coloured() const;

  /// Visits, in order, the profiles from `first` that exist now, `limit` at most. Returns the next `first`.
  /// Their points stay valid for as long as this cloud lives.
  std::size_t visit(std::size_t first, const ProfileSink& visitor, std::size_t limit = SIZE_MAX) const;

 private:
  struct Block;
  using Memory = std::shared_ptr<std::uint8_t>;

  void add_block();
  void copy_pending();

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Block>> blocks_;
  std::size_t point_count_ = 0;
  std::size_t profile_count_ = 0;
  bool coloured_ = false;
  CloudFacts facts_;

  // The writer's own.
  std::vector<const ScanPoint*>
      pending_;  // for the profiles that have a place in the last block, but no points yet
  std::size_t pending_points_ = 0;
  std::deque<std::shared_future<Memory>> coming_;
};

}  // namespace sheetlight
