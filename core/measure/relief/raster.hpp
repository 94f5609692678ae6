#pragma once

#include <optional>
#include <span>
#include <vector>

#include <Eigen/Geometry>

/// Square cells over x and y, and the few operations of image morphology on them.
namespace sheetlight::relief {

/// Indexed by column and row. A layer holds -infinity where it has no value.
using Layer = Eigen::ArrayXXf;
using Mask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;
/// Indices into a layer or a mask.
using Cells = std::vector<Eigen::Index>;

inline constexpr float kNothing = -std::numeric_limits<float>::infinity();

struct Raster {
  Eigen::Vector2d corner_mm = Eigen::Vector2d::Zero();  ///< The lowest of cell (0, 0).
  double cell_mm = 1;
  Eigen::Index columns = 0;
  Eigen::Index rows = 0;

  static Raster over(const Eigen::AlignedBox2d& box_mm, double cell_mm);

  /// Nothing outside the raster.
  [[nodiscard]] std::optional<Eigen::Index> cell_at(const Eigen::Vector2d& place_mm) const {
    const Eigen::Vector2d at = (place_mm - corner_mm) / cell_mm;
    if (!(at.x() >= 0 && at.y() >= 0 && at.x() < static_cast<double>(columns) &&
          at.y() < static_cast<double>(rows)))
      return std::nullopt;
    return static_cast<Eigen::Index>(at.y()) * columns + static_cast<Eigen::Index>(at.x());
  }
  [[nodiscard]] std::optional<Eigen::Index> cell_under(const Eigen::Vector3f& point_mm) const {
    return cell_at(point_mm.head<2>().cast<double>());
  }
  [[nodiscard]] Eigen::Vector2d centre_mm(Eigen::Index cell) const;
  [[nodiscard]] Eigen::Vector2d centre_mm(const Cells& cells) const;
  /// How many cells reach at least this far.
  [[nodiscard]] int cells_in(double length_mm) const;
  [[nodiscard]] Mask none() const { return Mask::Constant(columns, rows, false); }
  [[nodiscard]] Layer empty() const { return Layer::Constant(columns, rows, kNothing); }
};

/// Around x and y of all but the outermost few of the points, which may be strays.
Eigen::AlignedBox2d bulk_of(std::span<const Eigen::Vector3f> points_mm);

/// A cell that holds about six of the points, or more where rows of points lie too far apart for that to
/// leave no gaps.
double gapless_cell_mm(std::span<const Eigen::Vector3f> points_mm);

/// The median z in each cell that holds a fair share of the usual number of points, so that a stray fills no
/// gap.
Layer median_heights(const Raster& raster, std::span<const Eigen::Vector3f> points_mm);

/// Each cell takes the greatest value within `reach` cells along both axes.
Layer dilated(Layer layer, int reach);
Mask dilated(const Mask& mask, int reach);
/// What lies beyond the raster counts as set.
Mask eroded(const Mask& mask, int reach);

/// The sets of cells that join by their sides.
std::vector<Cells> regions_of(Mask mask);
/// Whether any of the cells is set.
bool meets(const Cells& cells, const Mask& mask);
void set_cells(Mask& mask, const Cells& cells, bool value = true);
/// With every region that it encloses.
Mask filled(const Mask& mask);

/// The height up to which a camera or a laser may be unable to reach a cell, from whichever side it looks.
Layer shadow_ceiling(Layer heights_mm, double cell_mm);

}  // namespace sheetlight::relief
