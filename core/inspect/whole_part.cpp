#include "core/inspect/whole_part.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/parts.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

using relief::Cells;
using relief::kNothing;
using relief::Layer;
using relief::Mask;

/// Keeps a plan's file near 100 kB.
constexpr double kMasterCellsAcross = 180;
/// Above a scan's curl along edges, and the error with which a part is found.
constexpr double kLeastToleranceMm = 1;
constexpr double kToleranceInSizes = 0.01;
/// Around the anchor's points, in tolerances: room for a part that is too long.
constexpr double kBorderInTolerances = 5;
/// Fewer cells that differ are a chance of the edges' rounding.
constexpr std::size_t kFewestFaultCells = 3;

double thousandths(double value) { return std::round(value * 1000) / 1000 + 0.0; }

fitting::PointList on_map(const PointCloud& cloud, const Eigen::Isometry3d& map_from_true) {
  constexpr std::size_t kMeshSamples = 500'000;
  const Eigen::Isometry3f pose = (map_from_true * Eigen::Translation3d(cloud.origin_mm)).cast<float>();
  fitting::PointList points =
      cloud.faces.empty() ? cloud.points_mm : sample_faces(cloud, kMeshSamples).points_mm;
  for (Eigen::Vector3f& point : points) point = pose * point;
  return points;
}

/// Lays the map around the anchor's points, with its height 0 at `level_mm`. Returns its size.
Eigen::Vector2d frame_master(Master& master, const PartAnchor& anchor, const Eigen::Vector3d& up,
                             const Eigen::Vector3d& level_mm) {
  master.up = (up.array() * 1e6).round() / 1e6 + 0.0;
  master.base_mm = level_mm;
  const Eigen::Isometry3d map_from_plan = master.map_from_plan();
  Eigen::AlignedBox2d box;
  for (const Eigen::Vector3d& point : anchor.points_mm) box.extend((map_from_plan * point).head<2>());
  master.tolerance_mm = thousandths(std::max(kLeastToleranceMm, kToleranceInSizes * box.diagonal().norm()));
  const Eigen::Vector2d border = Eigen::Vector2d::Constant(kBorderInTolerances * master.tolerance_mm);
  master.base_mm = master.place_mm(box.min() - border, 0).unaryExpr(&thousandths);
  return box.sizes() + 2 * border;
}

std::string where_text(const Eigen::Vector3d& place_mm) {
  return fmt::format("({:.1f}, {:.1f}, {:.1f})", place_mm.x(), place_mm.y(), place_mm.z());
}

/// The largest of the regions, or all of a sparse master's scattered cells; none when they are fewer than
/// `fewest`.
Cells worst_region(const Mask& mask, const Master& master, std::size_t fewest) {
  Cells worst;
  for (Cells& region : relief::regions_of(mask)) {
    if (master.sparse)
      worst.insert(worst.end(), region.begin(), region.end());
    else if (region.size() > worst.size())
      worst = std::move(region);
  }
  return worst.size() >= fewest ? worst : Cells();
}

/// The highest that a good part can show in each cell.
Layer highest_allowed(const Master& master, int slack) {
  const Mask known = master.heights_mm > kNothing;
  const float top = master.heights_mm.maxCoeff();
  // What the master's scan did not show lay in a shadow, or within the part.
  const Mask part =
      master.heights_mm > (master.on_table ? static_cast<float>(master.tolerance_mm) : kNothing);
  const Layer hidden =
      relief::filled(part).select(Layer::Constant(known.rows(), known.cols(), top),
                                  relief::shadow_ceiling(master.heights_mm, master.raster.cell_mm));
  const Layer highest = relief::dilated(Layer(known.select(master.heights_mm, hidden)), slack);
  return master.on_table ? Layer(highest.max(0)) : highest;
}

}  // namespace

Master learn_master(const PointCloud& cloud, const PartAnchor& anchor, bool keep_base) {
  Master master;
  const std::optional<Table> table = keep_base ? std::nullopt : find_table(cloud);
  // The anchor has already weighed whether that is a table or the part's base.
  master.on_table = table && table->certainty > TableCertainty::Doubtful &&
                    std::ranges::all_of(anchor.points_mm, [&](const Eigen::Vector3d& point) {
                      return table->plane_mm.signedDistance(point - cloud.origin_mm) > table->margin_mm;
                    });
  master.in_view = master.on_table && table->seen() && !reaches_edge_of_view(anchor, cloud);
  const Eigen::Vector2d size_mm =
      master.on_table
          ? frame_master(master, anchor, table->plane_mm.normal(), cloud.origin_mm + table->centre_mm)
          : frame_master(master, anchor, anchor.up, anchor.points_mm[0]);
  const Eigen::AlignedBox2d box(Eigen::Vector2d::Zero(), size_mm);
  fitting::PointList points = on_map(cloud, master.map_from_plan());
  std::erase_if(points,
                [&](const Eigen::Vector3f& point) { return !box.contains(point.head<2>().cast<double>()); });
  const double cell_mm = std::max(relief::gapless_cell_mm(points), size_mm.maxCoeff() / kMasterCellsAcross);
  master.raster = relief::Raster::over(box, thousandths(cell_mm + 0.0005));
  master.tolerance_mm = thousandths(std::max(master.tolerance_mm, 2 * master.raster.cell_mm));
  master.heights_mm = relief::median_heights(master.raster, points);
  return master_from_json(to_json(master));  // as every later run has it
}

Master sparse_master(const PartAnchor& anchor) {
  Master master{.sparse = true};
  const Eigen::Vector2d size_mm = frame_master(master, anchor, anchor.up, anchor.points_mm[0]);
  master.raster = relief::Raster::over({Eigen::Vector2d::Zero(), size_mm}, master.tolerance_mm);
  master.heights_mm = master.raster.empty();
  for (const Eigen::Vector3d& point : anchor.points_mm) {
    const Eigen::Vector3d place = master.map_from_plan() * point;
    if (const auto cell = master.raster.cell_at(place.head<2>()))
      master.heights_mm(*cell) = std::max(master.heights_mm(*cell), static_cast<float>(place.z()));
  }
  return master;
}

WholePart compare_with_master(const PointCloud& cloud, const Master& master) {
  const Layer& taught = master.heights_mm;
  const Layer scanned = heights_on(master, cloud, Eigen::Isometry3d::Identity());
  const auto tolerance = static_cast<float>(master.tolerance_mm);
  const int slack = master.raster.cells_in(master.tolerance_mm);
  const Mask seen = scanned > kNothing;
  const Mask part = taught > (master.on_table ? tolerance : kNothing);
  const Mask seen_near = relief::dilated(seen, slack);
  const Mask lit = part && !master.shaded();

  WholePart result;
  const auto note = [&](std::vector<Finding>& findings, const Cells& cells, const Layer& heights,
                        const auto& words) {
    if (cells.empty()) return;
    const Eigen::Index cell =
        std::ranges::min(cells, {}, [&, middle = master.raster.centre_mm(cells)](Eigen::Index each) {
          return (master.raster.centre_mm(each) - middle).norm();
        });
    const Eigen::Vector3d place = master.place_mm(master.raster.centre_mm(cell), heights(cell));
    findings.push_back({words(where_text(place)), place});
  };
  const Layer lowest_near = -relief::dilated(Layer((taught > kNothing).select(-taught, kNothing)), slack);
  const Mask sunk =
      master.sparse ? Mask(seen && relief::dilated(scanned, slack) < taught - tolerance)
                    : Mask(seen && relief::eroded(taught > kNothing, 1) &&
                           scanned < lowest_near - tolerance && relief::eroded(relief::filled(part), slack));
  note(result.faults, worst_region(part && sunk, master, kFewestFaultCells), taught,
       [](const std::string& at) { return phrase("material is missing at {}", at); });
  if (!master.sparse) {
    // Without a table, nothing says what lies around the part.
    const Mask judged =
        master.on_table
            ? Mask(seen)
            : Mask(seen && (relief::filled(part) ||
                            scanned > (taught > kNothing).select(taught, -kNothing).minCoeff() - tolerance));
    note(result.faults,
         worst_region(judged && scanned > highest_allowed(master, slack) + tolerance, master,
                      kFewestFaultCells),
         scanned, [](const std::string& at) { return phrase("there is too much material at {}", at); });
  }
  // Of a sparse master's cells a few may be shaded by what lies between them.
  constexpr std::ptrdiff_t kSparseUnseenOneIn = 30;
  const Mask unseen =
      master.sparse ? Mask(lit && !seen_near) : Mask(lit && !seen && relief::eroded(part, slack));
  const std::size_t fewest =
      master.sparse ? kFewestFaultCells + static_cast<std::size_t>(lit.count() / kSparseUnseenOneIn)
                    : static_cast<std::size_t>((slack + 1) * (slack + 1));
  note(result.unseen, worst_region(unseen, master, fewest), taught, [](const std::string& at) {
    return phrase("the part is not wholly in view: nothing was seen at {}", at);
  });
  return result;
}

Layer heights_on(const Master& master, const PointCloud& scan, const Eigen::Isometry3d& plan_from_scan) {
  return relief::median_heights(master.raster, on_map(scan, master.map_from_plan() * plan_from_scan));
}

}  // namespace sheetlight
