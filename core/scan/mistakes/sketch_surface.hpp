#pragma once

#include <optional>
#include <vector>

#include "core/scan/mistakes/scan_sketch.hpp"

/// The surface that a sketch would give, had the scan been set up in some way.
namespace sheetlight {

struct SketchReading {
  int laser = 0;
  double step_factor = 1;  ///< Of the travel since the first profile.
};

struct SurfacePatch {
  Eigen::Vector3f place_mm;
  Eigen::Vector3f normal;  ///< Of unit length, toward the camera.
  float reach_mm = 0;      ///< To its farthest neighbour in the sketch.

  bool odd_profile = false;
};

/// The smooth places of what moved, in the cloud's frame and by rising z. The rig must have a motion.
std::vector<SurfacePatch> surface_of(const Rig& rig, const SketchGrid& grid, const SketchReading& reading);

/// How often the surface from one profile to the next faces away from the camera that saw both. A true one
/// does so only behind thin things, and in noise.
std::size_t count_hidden_steps(const Rig& rig, const SketchGrid& grid, const SketchReading& reading);

/// The median distance of `first` from `second` along its normals, where they overlap; nothing when they
/// hardly do.
std::optional<double> surface_gap_mm(const std::vector<SurfacePatch>& first,
                                     const std::vector<SurfacePatch>& second);

}  // namespace sheetlight
