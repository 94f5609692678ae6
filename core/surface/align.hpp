#pragma once

#include <optional>
#include <string>

#include <Eigen/Geometry>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

inline constexpr double kMostRmsInNoise = 3;  // two scans of one part, by a good rig, differ less
inline constexpr double kRmsSlackMm = 0.02;   // for clouds without noise

class Vision;

struct AlignOptions {
  /// Skips the coarse step and only refines this pose. Directions in which the surfaces can slide (along
  /// a plane, about a cylinder) then stay as given, and are no failure.
  std::optional<Eigen::Isometry3d> initial_fixed_from_moving;
  /// The least share of the smaller surface that must lie on the other one.
  double min_overlap = 0.25;
  /// Takes the best pose even when another fits as well, as it does for a symmetric part.
  bool allow_ambiguous = false;
  /// Matches the intensity or colour of textured parts. Without it only the shape is used.
  Vision* vision = nullptr;
};

enum class AlignStatus { TooFewPoints, NoMatch, Ambiguous, Aligned };

enum class CoarseStep { Given, Shape, Texture };

struct Alignment {
  AlignStatus status = AlignStatus::NoMatch;
  std::string problem;  ///< Unless aligned: why not and what to do, as one line.
  /// The best pose that was found, also on failure.
  Eigen::Isometry3d fixed_from_moving = Eigen::Isometry3d::Identity();
  double rms_mm = 0;   ///< Point to plane, over the common surface.
  double overlap = 0;  ///< The share of the moving points that lie on the fixed surface.
  CoarseStep coarse_step = CoarseStep::Shape;
  double noise_mm = 0;  ///< What `rms_mm` would be if the two differed only by their noise.

  [[nodiscard]] bool aligned() const { return status == AlignStatus::Aligned; }
  /// If so, they are not the same part, or the rig bends its scans.
  [[nodiscard]] bool differs_beyond_noise() const {
    return rms_mm > kMostRmsInNoise * noise_mm + kRmsSlackMm;
  }
};

/// Finds the rigid motion that lays `moving` on `fixed`, from any starting pose. Either may be a mesh,
/// whose faces are then sampled. The same input gives the same result.
Alignment align(const PointCloud& moving, const PointCloud& fixed, const AlignOptions& options = {},
                const Progress& progress = {});

}  // namespace sheetlight
