#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/measure/relief/master.hpp"

/// Along a face's edge, a good part shows its wall, a curl, or whatever lies beside the face. A chip shows a
/// floor at a level that the master does not have there.
namespace sheetlight::relief {

/// The levels of the master's floors and slopes, without its walls.
class MasterLevels {
 public:
  explicit MasterLevels(const Master& master);

  /// Whether a good part may show a surface at this place of the master's map, `drop_mm` below the face.
  [[nodiscard]] bool explain(const Eigen::Vector3d& place_mm, double drop_mm) const;

 private:
  const Master& master_;
  Layer levels_mm_;
};

/// Those of a group whose neighbours lie about level with them, which on a wall they do not; none when they
/// are too few for an area. The points are as coherent_groups() takes them.
std::vector<std::size_t> floor_of(std::span<const Eigen::Vector3f> points_mm,
                                  std::span<const std::size_t> group, double band_mm);

}  // namespace sheetlight::relief
