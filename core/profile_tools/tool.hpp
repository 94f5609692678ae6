#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include <Eigen/Core>

/// What a profile tool is asked. docs/profiles.md says what each one measures.
namespace sheetlight {

/// x runs along the profile, and z toward the side from which it was seen.
struct ProfilePoint {
  double x_mm = 0;
  double z_mm = 0;
  float intensity = 0;  ///< 0 when it is not known. It places an edge between two points.
};

enum class ProfileShape { Position, Line, Angle, Step, Circle, Groove, Gap, Bead, Area, Master };

enum class ProfileFeature { Highest, Lowest, Leftmost, Rightmost, Mean };

/// From the lower value to the higher.
using ProfileRange = std::array<double, 2>;

struct ProfileTool {
  ProfileShape shape = ProfileShape::Line;
  /// Only the points with such an x are used. With an anchor it counts from the anchor's x.
  std::optional<ProfileRange> range_mm;
  /// A second tool, which is run first on each profile and carries the range with it.
  std::optional<ProfileShape> anchor;
  std::optional<ProfileRange> anchor_range_mm;

  ProfileFeature feature = ProfileFeature::Highest;  ///< For a position, also one that is the anchor.
  std::optional<double> base_z_mm;                   ///< For an area.
  std::optional<double> edge_depth_mm;               ///< For a gap: how far below each face it is taken.
  std::shared_ptr<const std::vector<ProfilePoint>> master;  ///< In the order of x.
  bool align = false;                                       ///< Lays each profile on the master first.
};

/// How a cloud is cut into profiles, in true coordinates.
struct Sectioning {
  /// Square to the sections. Without it, y, or x for a scan that travelled that way.
  std::optional<Eigen::Vector3d> along;
  std::optional<ProfileRange> stretch_mm;  ///< Along that direction; otherwise all of the cloud.
  std::optional<double> every_mm;          ///< Otherwise every row of the cloud.
};

struct ProfileRequest {
  ProfileTool tool;
  Sectioning sectioning;
};

}  // namespace sheetlight
