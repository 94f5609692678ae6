#pragma once

#include <vector>

#include "core/measure/relief/raster.hpp"

namespace sheetlight {

/// The part on which a plan was made, as heights seen from above. It says how far each face reaches, and what
/// a whole part looks like.
struct Master {
  Eigen::Vector3d up = Eigen::Vector3d::UnitZ();      ///< Of about unit length.
  Eigen::Vector3d base_mm = Eigen::Vector3d::Zero();  ///< Where the map's x, y and height are 0.
  relief::Raster raster;
  relief::Layer heights_mm;
  bool on_table = false;  ///< The table is then at height 0.
  bool in_view = false;   ///< The table showed all round it, as it then must round every part.
  /// Only scattered cells are known, and the others say nothing: all that an anchor alone can give.
  bool sparse = false;
  /// How far any surface of a good part may lie from the master's, sideways or in height.
  double tolerance_mm = 1;

  [[nodiscard]] Eigen::Isometry3d map_from_plan() const;
  /// In the plan's frame.
  [[nodiscard]] Eigen::Vector3d place_mm(const Eigen::Vector2d& map_mm, double height_mm) const {
    return map_from_plan().inverse() * Eigen::Vector3d(map_mm.x(), map_mm.y(), height_mm);
  }
  /// A point for each cell in the plan's frame, in the cells' order; not finite where the cell is unknown.
  [[nodiscard]] std::vector<Eigen::Vector3f> points_mm() const;
  /// The cells that something higher may hide when the part is turned.
  [[nodiscard]] relief::Mask shaded() const;
};

}  // namespace sheetlight
