#pragma once

#include <string>
#include <vector>

#include "core/cloud/cloud_file.hpp"
#include "jobs/project/project.hpp"

/// How every front reads a cloud that the user names. Usable from any thread.
namespace sheetlight {

struct OpenedCloud : LoadedCloud {
  std::string title;  ///< Its name in its project, or its file's stem.
  Json origin;        ///< As a Scan's.

  [[nodiscard]] Scan into_scan() &&;
};

/// `name` is a cloud's or a mesh's file, a project with one scan, or one of a project's scans as
/// "part.sheetlight#Top" or, by its place in the list, "part.sheetlight#2". The cloud may be empty. Throws
/// FileError, InputError, UsageError or Cancelled; when no single scan is named, the message lists them.
OpenedCloud open_cloud(const Path& name, const ReadOptions& options = {}, const Progress& progress = {});

/// Whether the name is a project's followed by "#" and a scan.
bool names_project_scan(const Path& name);

}  // namespace sheetlight
