#include "jobs/line/history/reject_clouds.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/cloud/cloud_file.hpp"

namespace sheetlight {

Path reject_cloud_path(const Path& history, std::int64_t number) {
  return Path(history.string() + "-rejects") / fmt::format("{}.ply", number);
}

RejectClouds::RejectClouds(Path history, double budget_mb)
    : history_(std::move(history)), budget_bytes_(static_cast<std::uintmax_t>(budget_mb * 1e6)) {
  std::error_code none_yet;
  for (const auto& entry :
       std::filesystem::directory_iterator(reject_cloud_path(history_, 0).parent_path(), none_yet)) {
    const std::optional<std::int64_t> number = parse_integer(entry.path().stem().string());
    if (!number || entry.path() != reject_cloud_path(history_, *number) || !entry.is_regular_file()) continue;
    kept_bytes_ += kept_.emplace_back(*number, entry.file_size()).second;
  }
  std::ranges::sort(kept_);
}

void RejectClouds::keep(std::int64_t number, const PointCloud& cloud) {
  // Above what a scan's PLY takes, so that the budget holds while the file is written too.
  constexpr std::uintmax_t kMostPointBytes = 48;
  constexpr std::uintmax_t kMostHeaderBytes = 4096;
  if (budget_bytes_ == 0) return;
  const std::uintmax_t most_bytes = kMostHeaderBytes + kMostPointBytes * cloud.size();
  if (most_bytes > budget_bytes_) throw FileError(phrase("it is larger than all the room for rejects"));
  shrink_to(budget_bytes_ - most_bytes);
  const Path path = reject_cloud_path(history_, number);
  std::error_code told_by_writing;
  std::filesystem::create_directories(path.parent_path(), told_by_writing);
  write_cloud(path, cloud);
  const std::uintmax_t bytes = std::filesystem::file_size(path, told_by_writing);
  kept_bytes_ += kept_.emplace_back(number, told_by_writing ? most_bytes : bytes).second;
}

void RejectClouds::shrink_to(std::uintmax_t bytes) {
  for (; !kept_.empty() && kept_bytes_ > bytes; kept_.pop_front()) {
    std::error_code gone_already;
    std::filesystem::remove(reject_cloud_path(history_, kept_.front().first), gone_already);
    kept_bytes_ -= kept_.front().second;
  }
}

}  // namespace sheetlight
