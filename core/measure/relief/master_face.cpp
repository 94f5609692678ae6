#include "core/measure/relief/master_face.hpp"

#include <algorithm>
#include <tuple>

namespace sheetlight::relief {
namespace {

Mask piece_at(const Mask& face, const Raster& raster, const Eigen::Vector2d& place_mm) {
  Mask piece = raster.none();
  double nearest_mm = std::numeric_limits<double>::infinity();
  const std::vector<Cells> regions = regions_of(face);
  const Cells* chosen = nullptr;
  for (const Cells& region : regions) {
    for (const Eigen::Index cell : region) {
      const double distance_mm = (raster.centre_mm(cell) - place_mm).norm();
      if (distance_mm < nearest_mm) std::tie(nearest_mm, chosen) = std::pair(distance_mm, &region);
    }
  }
  if (chosen != nullptr) set_cells(piece, *chosen);
  return piece;
}

}  // namespace

MasterFace master_face_of(const SurveyRequest& request, const SurfaceMap& map) {
  const Master& master = *request.master;
  const SurfaceModel& model = request.master_model ? *request.master_model : request.model;
  // A master without a fit of its own is only as well placed as the part was found.
  const double band_mm = request.master_model ? std::max(model.band_mm, map.band_mm)
                                              : std::max(2 * map.band_mm, map.curl_mm() / 2);
  Mask face = master.raster.none();
  Mask higher = face;
  const std::vector<Eigen::Vector3f> places = master.points_mm();
  for (Eigen::Index cell = 0; cell < face.size(); ++cell) {
    if (master.heights_mm(cell) == kNothing) continue;
    const Eigen::Vector3d place = places[cell].cast<double>();
    const double distance_mm = model.offset_of(place).distance_mm;
    face(cell) = std::abs(distance_mm) <= band_mm && (!request.box_mm || request.box_mm->contains(place));
    higher(cell) = distance_mm > band_mm;
  }
  const Mask known = master.heights_mm > kNothing;
  if (master.sparse || !request.master_model) return {.other = known && !face};
  // What lies beside a gap is the curl of the master's own shadow, and a lone cell is noise.
  const Mask inner = eroded(known, 1);
  Mask other = known && !face && inner;
  for (const Cells& region : regions_of(known && !face)) {
    if (region.size() > 1) continue;
    other(region[0]) = false;
    face(region[0]) = true;
  }
  if (request.place_mm)
    face = piece_at(face, master.raster, (master.map_from_plan() * *request.place_mm).head<2>());
  return {face, other, higher && inner, master.shaded()};
}

Mask anchor_on_surface(const SurveyRequest& request, const SurfaceMap& map, const Mask& seeds) {
  constexpr double kLevelledToMm =
      0.15;  // an anchor's points lie this near to their face, with a good part's warp
  const Master& master = *request.master;
  // Across the map, and off the surface.
  std::vector<Eigen::Vector3f> points = master.points_mm();
  std::vector<Eigen::Vector3f> over;
  for (Eigen::Index cell = 0; cell < master.heights_mm.size(); ++cell) {
    if (master.heights_mm(cell) == kNothing) continue;
    const Eigen::Vector2d centre = master.raster.centre_mm(cell);
    const double distance_mm = request.model.offset_of(points[cell].cast<double>()).distance_mm;
    points[cell] = Eigen::Vector3d(centre.x(), centre.y(), distance_mm).cast<float>();
    if (const auto at = map.raster.cell_at(centre); at && seeds(*at)) over.push_back(points[cell]);
  }
  const PlaneFit fit = fit_plane(over);
  Mask level = master.raster.none();
  for (Eigen::Index cell = 0; fit.ok() && cell < level.size(); ++cell)
    level(cell) =
        std::abs(fit.height_of(points[cell].cast<double>())) <= std::max(2 * map.band_mm, kLevelledToMm);
  return level;
}

Mask resampled(const Mask& mask, const Raster& from, const Raster& onto) {
  Mask ours = onto.none();
  const auto there = [&](int axis, Eigen::Index at) {
    const double place_mm = onto.corner_mm[axis] + (static_cast<double>(at) + 0.5) * onto.cell_mm;
    return static_cast<Eigen::Index>(std::floor((place_mm - from.corner_mm[axis]) / from.cell_mm));
  };
  Cells columns(static_cast<std::size_t>(ours.rows()));
  for (Eigen::Index column = 0; column < ours.rows(); ++column) columns[column] = there(0, column);
  for (Eigen::Index row = 0; row < ours.cols(); ++row) {
    const Eigen::Index their_row = there(1, row);
    if (their_row < 0 || their_row >= mask.cols()) continue;
    for (Eigen::Index column = 0; column < ours.rows(); ++column)
      ours(column, row) =
          columns[column] >= 0 && columns[column] < mask.rows() && mask(columns[column], their_row);
  }
  return ours;
}

}  // namespace sheetlight::relief
