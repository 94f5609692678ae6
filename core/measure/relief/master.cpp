#include "core/measure/relief/master.hpp"

#include "core/fitting/tools.hpp"

namespace sheetlight {

Eigen::Isometry3d Master::map_from_plan() const {
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() = fitting::frame_about(up.normalized());
  return pose.translate(-base_mm);
}

std::vector<Eigen::Vector3f> Master::points_mm() const {
  const Eigen::Isometry3d plan_from_map = map_from_plan().inverse();
  std::vector<Eigen::Vector3f> points(static_cast<std::size_t>(heights_mm.size()));
  for (Eigen::Index cell = 0; cell < heights_mm.size(); ++cell) {
    const Eigen::Vector2d centre = raster.centre_mm(cell);
    points[cell] = (plan_from_map * Eigen::Vector3d(centre.x(), centre.y(), heights_mm(cell))).cast<float>();
  }
  return points;
}

relief::Mask Master::shaded() const {
  constexpr float kLeastRiseMm = 0.3F;  // a face's own unevenness hides nothing
  return relief::shadow_ceiling(relief::dilated(heights_mm, raster.cells_in(tolerance_mm)), raster.cell_mm) >
         heights_mm + kLeastRiseMm;
}

}  // namespace sheetlight
