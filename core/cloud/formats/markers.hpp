#pragma once

#include <span>
#include <string>
#include <vector>

#include <Eigen/Core>

#include "core/cloud/cloud_file.hpp"

/// The values that other scanners write for a point that they could not measure.
namespace sheetlight::formats {

/// Whether `z`, in the file's own unit, is one of the usual ones.
bool is_usual_marker(double z);

struct MarkersFound {
  std::size_t points = 0;
  std::vector<std::string> remarks;  ///< One for each marker.
};

/// Makes the points that hold a marker NaN. A usual marker that lies among true points is a true point.
MarkersFound clear_markers(std::span<Eigen::Vector3f> points, const ReadOptions& options);
MarkersFound clear_markers(std::span<Eigen::Vector3d> points, const ReadOptions& options);

}  // namespace sheetlight::formats
