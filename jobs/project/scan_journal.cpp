#include "jobs/project/scan_journal.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/local_origin.hpp"
#include "core/profile/line/peak.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kJournalSignature = "SHEETLIGHT-JRNL2";
constexpr std::string_view kFirstJournalSignature = "SHEETLIGHT-JRNL1";
constexpr std::size_t kProfilesAtOnce = 256;
/// The journal must not be what fills the disk.
constexpr std::uintmax_t kSpareBytes = std::uintmax_t{512} << 20;

/// No profile has more points, and no facts more bytes.
constexpr std::uint32_t kLargestEntry = limits::kPictureSidePx * kMaxPeaks;

/// A journal is its signature and then entries: this head, followed by a StoredProfile and `count` points, or
/// by `count` bytes of JSON that replace the facts.
struct EntryHead {
  enum class Kind : std::uint32_t { Profile = 1, Facts = 2 };
  Kind kind = Kind::Profile;
  std::uint32_t count = 0;
};

using StoredPose = Eigen::Matrix<double, 3, 4, Eigen::RowMajor | Eigen::DontAlign>;

struct StoredProfile {
  std::uint64_t frame;
  std::int64_t time_ns;
  double exposure_us;  // 0 when unknown
  double position;
  std::array<double, 12> cloud_from_camera;
  std::array<double, 3> origin_mm;
  std::uint8_t laser;
  std::uint8_t coloured;
  std::uint8_t timed;
  std::array<std::uint8_t, 5> zeros;
};
static_assert(sizeof(StoredProfile) == 160);

/// All that a journal of the first version holds, each followed by its points.
struct FirstStoredProfile {
  std::uint32_t frame;
  std::uint16_t point_count;
  std::uint8_t laser;
  std::uint8_t coloured;
  std::array<float, 3> viewpoint_mm;
};
static_assert(sizeof(FirstStoredProfile) == 20);

StoredProfile stored_form(const Profile& profile) {
  StoredProfile stored{.frame = profile.frame,
                       .time_ns = profile.time_ns.value_or(0),
                       .exposure_us = profile.exposure_us.value_or(0),
                       .position = profile.pose.position,
                       .laser = profile.laser,
                       .coloured = profile.coloured,
                       .timed = profile.time_ns.has_value()};
  StoredPose::Map(stored.cloud_from_camera.data()) = profile.pose.cloud_from_camera.affine();
  Eigen::Vector3d::Map(stored.origin_mm.data()) = profile.origin_mm;
  return stored;
}

Profile profile_from(const StoredProfile& stored) {
  Profile profile{.frame = stored.frame,
                  .pose = {.position = stored.position},
                  .laser = stored.laser,
                  .coloured = stored.coloured != 0,
                  .origin_mm = Eigen::Vector3d(stored.origin_mm.data())};
  if (stored.timed != 0) profile.time_ns = stored.time_ns;
  if (stored.exposure_us > 0) profile.exposure_us = stored.exposure_us;
  profile.pose.cloud_from_camera.affine() = StoredPose::Map(stored.cloud_from_camera.data());
  return profile;
}

Profile profile_from(const FirstStoredProfile& stored) {
  Profile profile{.frame = stored.frame, .laser = stored.laser, .coloured = stored.coloured != 0};
  profile.pose.cloud_from_camera.translation() = Eigen::Vector3f(stored.viewpoint_mm.data()).cast<double>();
  return profile;
}

/// Reads up to the first entry that is not whole, as a crash may leave the last.
class JournalReader {
 public:
  explicit JournalReader(const Path& path) : name_(path.string()), file_(path, std::ios::binary) {
    if (!file_) throw FileError(phrase("{}: cannot be read; check its permissions", name_));
  }

  std::shared_ptr<ScanCloud> read_all() {
    cloud_->set_facts({.complete = false});
    std::string signature(kJournalSignature.size(), '\0');
    if (!read(signature.data(), signature.size())) return cloud_;
    if (signature == kFirstJournalSignature) {
      for (FirstStoredProfile stored{};
           read(&stored, 1) && read_points(profile_from(stored), stored.point_count);) {
      }
    } else if (signature == kJournalSignature) {
      while (read_entry()) {
      }
    } else {
      throw InputError(phrase(
          "{}: is not a journal that this version wrote; recover it with the version that did", name_));
    }
    return cloud_;
  }

 private:
  template <class Item>
  bool read(Item* items, std::size_t count) {
    return !!file_.read(reinterpret_cast<char*>(items), static_cast<std::streamsize>(count * sizeof(Item)));
  }

  bool read_entry() {
    EntryHead head{};
    if (!read(&head, 1) || head.count > kLargestEntry) return false;
    if (head.kind == EntryHead::Kind::Profile) {
      StoredProfile stored{};
      return read(&stored, 1) && read_points(profile_from(stored), head.count);
    }
    std::string text(head.count, '\0');
    if (head.kind != EntryHead::Kind::Facts || !read(text.data(), text.size())) return false;
    try {
      cloud_->set_facts(facts_from_json(Json::parse(text, name_), Eigen::Vector3d::Zero()));
    } catch (const InputError&) {
      return false;
    }
    return true;
  }

  bool read_points(Profile profile, std::size_t count) {
    points_.resize(count);
    if (!read(points_.data(), count) || !(profile.origin_mm.norm() < 2 * kFarthestOriginMm)) return false;
    std::erase_if(
        points_, [](const ScanPoint& point) { return !std::isfinite(point.x_mm + point.y_mm + point.z_mm); });
    profile.points = points_;
    cloud_->append(profile);
    return true;
  }

  std::string name_;
  std::ifstream file_;
  std::shared_ptr<ScanCloud> cloud_ = std::make_shared<ScanCloud>();
  std::vector<ScanPoint> points_;
};

void follow(const Path& path, const ScanCloud& cloud, const std::stop_token& stop) {
  std::ofstream file(path, std::ios::binary);
  file << kJournalSignature;
  const auto put = [&](const auto* items, std::size_t count) {
    file.write(reinterpret_cast<const char*>(items), static_cast<std::streamsize>(count * sizeof *items));
  };
  const auto put_head = [&](EntryHead::Kind kind, std::size_t count) {
    const EntryHead head{kind, static_cast<std::uint32_t>(count)};
    put(&head, 1);
  };
  const auto write = [&](const Profile& profile) {
    const StoredProfile stored = stored_form(profile);
    put_head(EntryHead::Kind::Profile, profile.points.size());
    put(&stored, 1);
    put(profile.points.data(), profile.points.size());
  };
  std::string written_facts;
  const auto write_facts = [&] {
    // A journal is read only when its scan did not reach the project, and it may lag behind the scan's end.
    const std::string facts = to_json(cloud.facts(), Eigen::Vector3d::Zero()).set("complete", false).dump();
    if (std::exchange(written_facts, facts) == facts) return;
    put_head(EntryHead::Kind::Facts, facts.size());
    put(facts.data(), facts.size());
  };

  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any nap;
  for (std::size_t next = 0; !stop.stop_requested();) {
    write_facts();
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

std::shared_ptr<ScanCloud> read_journal(const Path& path) { return JournalReader(path).read_all(); }

}  // namespace sheetlight
