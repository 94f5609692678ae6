#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/geometry/rig.hpp"

/// What the window works on, and its file (docs/formats/project.md). Usable from any thread.
namespace sheetlight {

/// Names a scan for as long as its document is open. Never 0.
using ScanId = std::uint64_t;

/// A cloud or a mesh in the list.
struct Scan {
  ScanId id = 0;
  std::string name;
  std::shared_ptr<const PointCloud> cloud;
  bool visible = true;
  /// Where it came from: "source", "rig_hash", "frames" and so on; or null.
  Json origin;
};

/// Cheap to copy, since clouds are shared.
struct Project {
  std::vector<Scan> scans;
  std::optional<Rig> rig;
  Json plan;      ///< The inspection plan, or null.
  Json settings;  ///< The scan settings, or null.
};

/// The newest. A project that needs nothing of it is written as version 1.
inline constexpr int kProjectVersion = 2;
inline constexpr std::string_view kProjectExtension = ".sheetlight";

/// Replaces the file atomically. Throws FileError or Cancelled.
void write_project(const Path& path, const Project& project, const Progress& progress = {});

/// The scans' ids are left 0. Throws FileError, InputError or Cancelled.
Project read_project(const Path& path, const Progress& progress = {});

}  // namespace sheetlight
