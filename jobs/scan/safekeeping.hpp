#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/cloud/cloud_file.hpp"
#include "core/scan/scanner.hpp"

/// What a camera saw cannot be scanned again, so it is never lost for want of disk or memory.
namespace sheetlight {

/// Call it before the scan. Throws FileError when `output` cannot be written or its disk is full, and returns
/// a warning when the disk may be too small for the frames that `setup` expects. A setup without passes is
/// taken for a camera's.
std::optional<std::string> check_room(const Path& output, const ScanSetup& setup);

/// Saves a scan that has ended as `output`, unless it failed. Then the points that are worth keeping go
/// beside `output`, and it throws an Error that says where. When a camera's points cannot be written there,
/// they go to another folder, and the Error names that. Also throws as require_points() does.
void save_scan(const Path& output, const ScanCloud& cloud, const ScanStatus& status, const SourceInfo& source,
               const WriteOptions& options = {}, const Progress& progress = {});

/// Writes the points as a PLY into the first that takes them of the user's data folder, the home folder and
/// the temporary ones, and returns its path. Throws FileError when none does.
Path rescue_scan(const ScanCloud& cloud, const std::string& stem);

/// The bytes that this process can still take: the least that the machine, its control group and its limits
/// allow.
std::int64_t free_memory_bytes();

/// Passes `source` through until `cloud` nears the memory's end, and then fails the scan, whose points are
/// kept. `copy_bytes_per_point` is what the front needs on top once the scan has ended.
std::shared_ptr<FrameSource> stop_before_memory_ends(std::shared_ptr<FrameSource> source,
                                                     std::shared_ptr<const ScanCloud> cloud,
                                                     std::int64_t copy_bytes_per_point);

}  // namespace sheetlight
