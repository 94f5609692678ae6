#pragma once

#include <cstdint>
#include <deque>
#include <utility>

#include "core/base/files.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// Where the cloud of a history's part lies, if it is still kept.
Path reject_cloud_path(const Path& history, std::int64_t number);

/// The clouds of the last parts that did not pass. The oldest make room for the next. For one thread.
class RejectClouds {
 public:
  RejectClouds(Path history, double budget_mb);

  /// Throws FileError, also for a cloud that is larger than the whole budget. A budget of 0 keeps none.
  void keep(std::int64_t number, const PointCloud& cloud);

 private:
  void shrink_to(std::uintmax_t bytes);

  Path history_;
  std::uintmax_t budget_bytes_;
  std::deque<std::pair<std::int64_t, std::uintmax_t>> kept_;  // numbers and sizes, the oldest first
  std::uintmax_t kept_bytes_ = 0;
};

}  // namespace sheetlight
