#pragma once

#include "core/measure/compare/compare_settings.hpp"
#include "jobs/prepare/prepare.hpp"
#include "jobs/project/project.hpp"

namespace sheetlight {

struct CompareRequest {
  CompareOptions options;
  std::optional<Eigen::AlignedBox3d> box_mm;  ///< The figures are of the points in it.
  bool keep_outside = false;  ///< The points outside the box then stay, each with its deviation.
};

/// Gives the scan's points their deviations, and does not move them. Throws Cancelled,
/// UsageError, or InputError with both names. Usable from any thread.
Comparison compare_scan(Workpiece& scan, const PointCloud& reference, const std::string& reference_name,
                        const CompareRequest& request, const Progress& progress = {});

/// Empty unless the scan was opened from a file that still gives it as it is now, so that a plan can refer to
/// it.
Path file_that_holds(const Scan& scan, const Progress& progress = {});

}  // namespace sheetlight
