#include "core/measure/compare/ignored.hpp"

#include <unordered_set>

#include "core/base/quantile.hpp"
#include "core/surface/neighbours.hpp"

namespace sheetlight {
namespace {

constexpr float kIgnored = std::numeric_limits<float>::quiet_NaN();

/// For each point, whether the reference lies straight above or below it.
std::vector<bool> over_reference(const Overlay& overlay, const Eigen::Vector3d& up) {
  constexpr double kPointsPerCell = 10;  // leaves next to none empty by chance
  const Eigen::Matrix3d frame = fitting::frame_about(up);
  const auto flattened = [&](const Eigen::Vector3f& point) {
    return Eigen::Vector3d(frame.row(0).dot(point.cast<double>()), frame.row(1).dot(point.cast<double>()), 0);
  };
  fitting::PointList outline;
  for (const Eigen::Vector3f& point : overlay.deviations.reference_sample.points_mm)
    outline.emplace_back(flattened(point).cast<float>());
  std::vector<bool> over(overlay.points_mm.size());
  const double cell_mm =
      std::sqrt(kPointsPerCell * fitting::spread_of(outline).area() / static_cast<double>(outline.size()));
  if (!(cell_mm > 0)) return over;
  std::unordered_set<std::int64_t> cells;
  for (const Eigen::Vector3f& point : outline) cells.insert(fitting::cell_of(point.cast<double>(), cell_mm));
  for (std::size_t i = 0; i < over.size(); ++i)
    over[i] = cells.contains(fitting::cell_of(flattened(overlay.points_mm[i]), cell_mm));
  return over;
}

}  // namespace

std::size_t ignore_table(const PointCloud& cloud, const Table& table, bool reference_has_one,
                         double tolerance_mm, Overlay& overlay) {
  constexpr float kCurlReach = 1.5F;  // of its height, from its tip to the flat table
  const std::vector<bool> over =
      over_reference(overlay, overlay.reference_from_scan.linear() * table.plane_mm.normal());
  std::vector<float>& deviations_mm = overlay.deviations.of_points_mm;
  fitting::PointList on;
  std::vector<float> shared_mm;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (std::abs(table.height_of(cloud.points_mm[i])) > table.margin_mm) continue;
    on.push_back(cloud.points_mm[i]);
    if (over[i]) shared_mm.push_back(std::abs(deviations_mm[i]));
  }
  const bool shared = 2 * shared_mm.size() > on.size();
  if (shared && !reference_has_one) return 0;
  const bool surely_table =
      !shared || (table.certainty == TableCertainty::Certain && median(shared_mm) <= tolerance_mm);
  const NeighbourIndex index(on);
  const auto is_table = [&](std::size_t i) {
    const double height_mm = table.height_of(cloud.points_mm[i]);
    const double off_mm = std::abs(deviations_mm[i]);
    if (!over[i] && height_mm <= table.clearance_mm()) return true;
    if (std::abs(height_mm) <= table.clearance_mm()) return surely_table || off_mm <= tolerance_mm;
    // A curl: low, beside the table's own points, and not on the reference.
    return surely_table && std::abs(height_mm) <= kTableCurlMm && off_mm > tolerance_mm &&
           index.nearest(cloud.points_mm[i], kCurlReach * static_cast<float>(kTableCurlMm));
  };
  std::size_t ignored = 0;
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (!is_table(i)) continue;
    deviations_mm[i] = kIgnored;
    ++ignored;
  }
  return ignored;
}

std::size_t ignore_far_strays(Overlay& overlay, double max_distance_mm, float spacing_mm) {
  constexpr float kCrowdInSpacings = 3;  // holds 28 points of a surface, and 7 at its corner
  std::vector<float>& deviations_mm = overlay.deviations.of_points_mm;
  // Half as far, so that the tip of a burr is borne out by its flanks.
  fitting::PointList far;
  for (std::size_t i = 0; i < deviations_mm.size(); ++i) {
    if (std::abs(deviations_mm[i]) > max_distance_mm / 2) far.push_back(overlay.points_mm[i]);
  }
  const NeighbourIndex index(far);
  std::array<Neighbour, 5> room;
  std::size_t ignored = 0;
  for (std::size_t i = 0; i < deviations_mm.size(); ++i) {
    if (!(std::abs(deviations_mm[i]) > max_distance_mm) ||
        index.nearest(overlay.points_mm[i], room, kCrowdInSpacings * spacing_mm).size() == room.size())
      continue;
    deviations_mm[i] = kIgnored;
    ++ignored;
  }
  return ignored;
}

}  // namespace sheetlight
