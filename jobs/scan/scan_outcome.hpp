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

}  // namespace sheetlight
