#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/profile/scan_point.hpp"

namespace sheetlight {

/// What the points of one frame share.
struct ProfileRecord {
  std::uint32_t frame = 0;
  std::uint16_t point_count = 0;
  std::uint8_t laser = 0;
  bool coloured = false;
  std::array<float, 3> viewpoint_mm{};  ///< The camera, in the cloud's frame.
};

/// A growing scan. One thread appends while any others read; points never move or change once appended,
/// and a reader does not hold up the writer.
class ScanCloud {
 public:
  using Visitor = std::function<void(const ProfileRecord&, std::span<const ScanPoint>)>;

  /// Sets the record's `point_count`; a very long profile becomes several records.
  void append(ProfileRecord profile, std::span<const ScanPoint> points);

  [[nodiscard]] std::size_t point_count() const;
  [[nodiscard]] std::size_t profile_count() const;
  [[nodiscard]] bool coloured() const;

  /// Visits, in order, the profiles from `first` that exist now, `limit` at most. Returns the next `first`.
  std::size_t visit(std::size_t first, const Visitor& visitor, std::size_t limit = SIZE_MAX) const;

 private:
  struct Block;

  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Block>> blocks_;
  std::size_t point_count_ = 0;
  std::size_t profile_count_ = 0;
  bool coloured_ = false;
};

}  // namespace sheetlight
