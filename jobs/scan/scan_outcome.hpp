#pragma once

#include <string>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/scan/scanner.hpp"

/// What every front does with a scan that has ended.
namespace sheetlight {

/// Throws the scan's failure, or an InputError that says why a finished scan has no points.
void require_points(const ScanStatus& status, const std::string& source_name);

/// The frames that were offered, processed, damaged, dropped and missing, under those keys.
Json frame_counts(const ScanStatus& status);

/// Where a scan came from, as a project lists it.
Json scan_origin(const SourceInfo& source, const Rig& rig, const ScanStatus& status);

/// Whether the points of a scan that failed should be saved. Files can be scanned again, so a bad one just
/// fails; what a camera saw, or a failing GPU took with it, cannot.
bool worth_keeping(const ScanStatus& status, const SourceInfo& source);

/// Where those points go: `output` when that is free, and otherwise a free name beside it, so that they never
/// replace a good scan.
Path partial_scan_path(const Path& output);

}  // namespace sheetlight
