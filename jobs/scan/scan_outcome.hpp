#pragma once

#include <optional>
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

/// The back end, the frames, the points and what space-time analysis did, under the keys of the `scan`
/// command.
Json scan_summary(const ScanStatus& status, const Backend& backend);

/// A line for the user when frames were lost.
std::optional<std::string> loss_warning(const ScanStatus& status);

/// Where a scan came from, as a project lists it.
Json scan_origin(const SourceInfo& source, const Rig& rig, const ScanStatus& status);

}  // namespace sheetlight
