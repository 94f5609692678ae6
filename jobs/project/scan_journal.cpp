#include "jobs/project/scan_journal.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kJournalSignature = "SHEETLIGHT-JRNL1";
constexpr std::size_t kProfilesAtOnce = 256;
/// The journal must not be what fills the disk.
constexpr std::uintmax_t kSpareBytes = std::uintmax_t{512} << 20;

struct StoredProfile {
  std::uint32_t frame;
  std::uint16_t point_count;
  std::uint8_t laser;
  std::uint8_t coloured;
  std::array<float, 3> viewpoint_mm;
};
static_assert(sizeof(StoredProfile) == 20);

void follow(const Path& path, const ScanCloud& cloud, const std::stop_token& stop) {
  std::ofstream file(path, std::ios::binary);
  file << kJournalSignature;
  const auto write = [&](const ProfileRecord& profile, std::span<const ScanPoint> points) {
    const StoredProfile stored{profile.frame, profile.point_count, profile.laser, profile.coloured,
                               profile.viewpoint_mm};
    file.write(reinterpret_cast<const char*>(&stored), sizeof stored);
    file.write(reinterpret_cast<const char*>(points.data()),
               static_cast<std::streamsize>(points.size_bytes()));
  };

  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any nap;
  for (std::size_t next = 0; !stop.stop_requested();) {
    const std::size_t first = std::exchange(next, cloud.visit(next, write, kProfilesAtOnce));
    if (!file.flush() || std::filesystem::space(path).available < kSpareBytes) {
      throw FileError(phrase("{} is full or cannot be written", path.parent_path().string()));
    }
    if (next - first < kProfilesAtOnce)
      nap.wait_for(lock, stop, std::chrono::milliseconds(250), [] { return false; });
  }
}

}  // namespace

ScanJournal::ScanJournal(Path path, std::shared_ptr<const ScanCloud> cloud,
                         std::function<void(const std::string&)> failed)
    : thread_([path = std::move(path), cloud = std::move(cloud),
               failed = std::move(failed)](const std::stop_token& stop) {
        try {
          follow(path, *cloud, stop);
        } catch (const std::exception& error) {
          if (!stop.stop_requested()) failed(error.what());
        }
      }) {}

std::shared_ptr<ScanCloud> read_journal(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw FileError(phrase("{}: cannot be read; check its permissions", path.string()));
  const auto read = [&](void* data, std::size_t bytes) {
    return static_cast<bool>(file.read(static_cast<char*>(data), static_cast<std::streamsize>(bytes)));
  };
  std::string signature(kJournalSignature.size(), '\0');
  if (read(signature.data(), signature.size()) && signature != kJournalSignature) {
    throw InputError(phrase(
        "{}: is not a journal that this version wrote; recover it with the version that did", path.string()));
  }

  auto cloud = std::make_shared<ScanCloud>();
  std::vector<ScanPoint> points;
  for (StoredProfile stored{}; read(&stored, sizeof stored);) {
    points.resize(stored.point_count);
    if (!read(points.data(), points.size() * sizeof(ScanPoint))) break;
    std::erase_if(
        points, [](const ScanPoint& point) { return !std::isfinite(point.x_mm + point.y_mm + point.z_mm); });
    if (!points.empty())
      cloud->append({stored.frame, 0, stored.laser, stored.coloured != 0, stored.viewpoint_mm}, points);
  }
  return cloud;
}

}  // namespace sheetlight
