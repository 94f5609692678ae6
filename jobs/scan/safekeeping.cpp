#include "jobs/scan/safekeeping.hpp"

#include <cstdlib>
#include <fstream>

#include <sys/resource.h>

#include "acquisition/sources/open_source.hpp"
#include "core/scan/scan_output.hpp"
#include "jobs/scan/scan_outcome.hpp"

namespace sheetlight {

namespace {

/// A point with all of a scan's attributes, in a binary file.
constexpr std::int64_t kSavedPointBytes = 42;
/// A disk with less than this holds no scan worth making.
constexpr std::uintmax_t kLeastRoomBytes = 1 << 20;
/// Enough to pass the file's buffer.
constexpr std::size_t kTrialBytes = 256 << 10;
/// For the frames in flight, the cloud's next blocks and the writer's pieces.
constexpr std::int64_t kSpareMemoryBytes = std::int64_t{96} << 20;
/// The memory is looked at each time that the cloud has grown by a few megabytes.
constexpr std::size_t kPointsBetweenLooks = 200'000;

/// The number that follows `key` in one of the kernel's files, or its first when `key` is empty.
std::optional<std::int64_t> kernel_figure(const Path& file, std::string_view key = {}) {
  std::ifstream in(file);
  for (std::string word; !key.empty() && in >> word && word != key;) {
  }
  std::int64_t figure = 0;
  return in >> figure ? std::optional(figure) : std::nullopt;
}

/// How one version of control groups tells a group's memory.
struct MemoryGroupFiles {
  std::string_view mark;  ///< What comes before the group's path in /proc/self/cgroup.
  const char* root;
  const char* limit;
  const char* used;
  const char* cached;
};

constexpr MemoryGroupFiles kMemoryGroupVersions[]{
    {":memory:/", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file"},
    {"0::/", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"}};

/// Any group above this one may hold the limit. Cached files are given up when memory is needed.
std::int64_t room_in_group(const MemoryGroupFiles& files, Path group) {
  std::int64_t room_bytes = INT64_MAX;
  for (;; group = group.parent_path()) {
    const Path folder = files.root / group;
    if (const auto most = kernel_figure(folder / files.limit)) {
      const std::int64_t held = kernel_figure(folder / files.used).value_or(0) -
                                kernel_figure(folder / "memory.stat", files.cached).value_or(0);
      room_bytes = std::min(room_bytes, *most - std::max<std::int64_t>(held, 0));
    }
    if (!group.has_relative_path()) return room_bytes;
  }
}

class MemoryGuard final : public SourceFilter {
 public:
  MemoryGuard(std::shared_ptr<FrameSource> source, std::shared_ptr<const ScanCloud> cloud,
              std::int64_t copy_bytes_per_point)
      : SourceFilter(std::move(source)),
        cloud_(std::move(cloud)),
        copy_bytes_per_point_(copy_bytes_per_point) {}

  Delivery next(Clock::duration timeout) override {
    if (const std::size_t points = cloud_->point_count(); points >= next_look_) {
      next_look_ = points + kPointsBetweenLooks;
      if (free_memory_bytes() <
          kSpareMemoryBytes + copy_bytes_per_point_ * static_cast<std::int64_t>(points)) {
        throw Error(phrase("the scan was stopped because the memory is nearly used up"),
                    remedy("crop it, or end it sooner with {}", setting::kFrames));
      }
    }
    return SourceFilter::next(timeout);
  }

 private:
  std::shared_ptr<const ScanCloud> cloud_;
  std::int64_t copy_bytes_per_point_;
  std::size_t next_look_ = kPointsBetweenLooks;
};

/// A stage that steps waits for the scanner, so that its camera is not live.
bool is_from_camera(const SourceInfo& source) { return source.live || names_camera(source.name); }

/// Files can be scanned again, so a bad one just fails. What a failing GPU or memory took with it is kept.
bool worth_keeping(const ScanStatus& status, const SourceInfo& source) {
  try {
    std::rethrow_exception(status.failure);
  } catch (const InputError&) {
    return is_from_camera(source);
  } catch (const FileError&) {
    return is_from_camera(source);
  } catch (const std::exception&) {
    return true;
  }
}

/// `output` when that is free, and otherwise a free name beside it, so that a good scan is never replaced.
Path free_path_beside(const Path& output, std::string_view mark) {
  Path path = output;
  std::error_code unreadable;  // then writing says so
  for (int i = 1; std::filesystem::exists(path, unreadable); ++i) {
    path = output;
    path.replace_extension(
        fmt::format(".{}{}{}", mark, i == 1 ? "" : std::to_string(i), output.extension().string()));
  }
  return path;
}

}  // namespace

std::optional<std::string> check_room(const Path& output, const ScanSetup& setup) {
  require_cloud_output(output);
  std::error_code unknown;
  if (std::filesystem::is_other(std::filesystem::status(output, unknown))) return {};  // a pipe or a device

  const Path folder =
      std::filesystem::weakly_canonical(std::filesystem::absolute(output), unknown).parent_path();
  const std::uintmax_t room_bytes = std::filesystem::space(folder, unknown).available;
  if (unknown) return {};

  double most_bytes = 0;
  bool any_camera = setup.passes.empty();
  for (const ScanPass& pass : setup.passes) {
    const SourceInfo info = pass.source->info();
    const std::int64_t frames = pass.options.frame_limit.value_or(info.frame_count.value_or(0));
    most_bytes += static_cast<double>(frames) * setup.rig->camera.width * kSavedPointBytes;
    any_camera = any_camera || is_from_camera(info);
  }
  const auto room = static_cast<double>(room_bytes);
  if (room_bytes == 0 ||
      (any_camera && room_bytes < kLeastRoomBytes && (most_bytes == 0 || most_bytes > room)))
    throw FileError(phrase("cannot write {}: No space left on device; free some space or choose another disk",
                           output.string()));
  // A quota shows only once something is written.
  if (any_camera) AtomicFile(output).write(std::string(kTrialBytes, 0));
  if (most_bytes <= room) return {};
  return phrase("the disk of {} has {:.1f} MB free, and this scan may need {:.1f} MB", output.string(),
                room / 1e6, most_bytes / 1e6);
}

Path rescue_scan(const ScanCloud& cloud, const std::string& stem) {
  const auto from_environment = [](const char* name, const Path& below) {
    const char* folder = std::getenv(name);
    return folder == nullptr || *folder == 0 ? Path() : folder / below;
  };
  for (const Path& folder :
       {from_environment("XDG_DATA_HOME", "sheetlight/rescued"),
        from_environment("HOME", ".local/share/sheetlight/rescued"), from_environment("TMPDIR", ""),
        Path("/var/tmp"), Path("/tmp"), Path("/dev/shm")}) {
    if (folder.empty()) continue;
    try {
      std::error_code refused;  // then writing fails too
      std::filesystem::create_directories(folder, refused);
      Path path = free_path_beside(folder / (stem + ".ply"), "rescued");
      write_scan(path, cloud);
      return path;
    } catch (const FileError&) {
      continue;
    }
  }
  throw FileError(phrase("no other folder has room for the points either"));
}

void save_scan(const Path& output, const ScanCloud& cloud, const ScanStatus& status, const SourceInfo& source,
               const WriteOptions& options, const Progress& progress) {
  if (!status.failure || status.points == 0 || !worth_keeping(status, source))
    require_points(status, source.name);
  Path kept = status.failure ? free_path_beside(output, "partial") : output;
  std::string problem = status.error;
  const auto rescue = [&](const std::string& cause) {
    problem += (problem.empty() ? "" : "; ") + cause;
    try {
      kept = rescue_scan(cloud, output.stem().string());
    } catch (const FileError& error) {
      throw FileError(fmt::format("{}; {}", problem, error.what()));
    }
  };
  try {
    write_scan(kept, cloud, options, progress);
  } catch (const FileError& error) {
    if (!is_from_camera(source)) throw;
    rescue(error.what());
  } catch (const std::bad_alloc&) {
    rescue(phrase("the memory ran out while {} was written", kept.string()));
  }
  if (problem.empty()) return;
  throw Error(status.failure
                  ? phrase("{}; the {} points scanned until then are kept in {}", problem, status.points,
                           kept.string())
                  : phrase("{}; the {} points are kept in {}", problem, status.points, kept.string()));
}

std::int64_t free_memory_bytes() {
  constexpr std::int64_t kKiB = 1024;
  std::int64_t free_bytes = kKiB * kernel_figure("/proc/meminfo", "MemAvailable:").value_or(INT64_MAX / kKiB);
  for (const auto& [resource, used] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    free_bytes = std::min(free_bytes, static_cast<std::int64_t>(limit.rlim_cur) -
                                          kKiB * kernel_figure("/proc/self/status", used).value_or(0));
  }
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const MemoryGroupFiles& files : kMemoryGroupVersions) {
      if (const std::size_t at = line.find(files.mark); at != std::string::npos)
        free_bytes = std::min(free_bytes, room_in_group(files, line.substr(at + files.mark.size())));
    }
  }
  return free_bytes;
}

std::shared_ptr<FrameSource> stop_before_memory_ends(std::shared_ptr<FrameSource> source,
                                                     std::shared_ptr<const ScanCloud> cloud,
                                                     std::int64_t copy_bytes_per_point) {
  return std::make_shared<MemoryGuard>(std::move(source), std::move(cloud), copy_bytes_per_point);
}

}  // namespace sheetlight
