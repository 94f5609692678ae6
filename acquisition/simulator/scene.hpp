#pragma once

#include <memory>
#include <variant>
#include <vector>

#include <Eigen/Geometry>

#include "acquisition/simulator/texture.hpp"

/// What the simulator looks at: convex shapes with other shapes cut out of them.
namespace sheetlight::sim {

struct Ball {
  Eigen::Vector3d centre_mm = Eigen::Vector3d::Zero();
  double diameter_mm = 0;
};

struct Box {
  Eigen::Vector3d min_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d max_mm = Eigen::Vector3d::Zero();
};

/// With flat ends. A taper makes it a cone, as for a countersink.
struct Cylinder {
  Eigen::Vector3d base_mm = Eigen::Vector3d::Zero();
  double diameter_mm = 0;  ///< At the base.
  double length_mm = 0;
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();
  double taper = 0;  ///< What the radius gains for each mm along the axis.
};

/// All that lies behind a plane. As a cut it makes a chamfer.
struct HalfSpace {
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d outward = Eigen::Vector3d::UnitZ();
};

using Shape = std::variant<Ball, Box, Cylinder, HalfSpace>;

/// Matt, unless it is given gloss or translucency. Those act on the laser's light alone.
struct Surface {
  float albedo = 0.9F;
  /// Multiplies the albedo; laid over the solid's own x and y.
  std::shared_ptr<const Texture> texture;
  /// Multiplies the red, green and blue of the ambient light in colour pictures.
  Eigen::Vector3f tint = Eigen::Vector3f::Ones();
  /// The share of the light that it mirrors: the sheet onto other faces, and their stripes to the camera.
  float gloss = 0;
  /// How deep light gets on average, as into a plastic. Half of what it scatters then comes from inside.
  float translucency_mm = 0;
};

struct Solid {
  Shape shape;
  std::vector<Shape> cuts;
  Surface surface;
  Eigen::Isometry3d scene_from_solid = Eigen::Isometry3d::Identity();
};

/// Solids at position 0, in the frame of the rig's cloud (the table frame, or the camera's when the rig
/// has no table), so that a true scan lies on them. They all move together.
struct Scene {
  std::vector<Solid> solids;

  Scene& add(Solid solid);
  Scene& add(const Scene& other);
  /// A copy with every solid moved.
  [[nodiscard]] Scene placed(const Eigen::Isometry3d& new_from_old) const;
};

}  // namespace sheetlight::sim
