#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/files.hpp"
#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// A cloud seen from above: z on a square grid over x and y of the map's frame. Columns run along +x and
/// rows along +y.
struct HeightMap {
  int width = 0;
  int height = 0;
  double cell_mm = 0;
  Eigen::Vector2d origin_mm = Eigen::Vector2d::Zero();  ///< The centre of cell (0, 0).
  Eigen::Isometry3d map_from_cloud = Eigen::Isometry3d::Identity();
  std::vector<float> heights_mm;  ///< Row by row; NaN where nothing was seen.
  CloudFacts facts;               ///< Of the cloud, in its true coordinates.

  [[nodiscard]] float at(int column, int row) const {
    return heights_mm[static_cast<std::size_t>(row) * width + column];
  }
  [[nodiscard]] bool seen(int column, int row) const {
    return column >= 0 && row >= 0 && column < width && row < height && !std::isnan(at(column, row));
  }
  /// x and y in the map's frame of a place given in cells, and the reverse.
  [[nodiscard]] Eigen::Vector2d position_mm(double column, double row) const {
    return origin_mm + cell_mm * Eigen::Vector2d(column, row);
  }
  [[nodiscard]] Eigen::Vector2d cell_of(const Eigen::Vector2d& position_mm) const {
    return (position_mm - origin_mm) / cell_mm;
  }
};

/// Which height a cell takes from its points. The median shrugs off strays.
enum class CellHeight { Highest, Median };

struct HeightMapOptions {
  double cell_mm = 0;  ///< 0 chooses about the smallest cell that leaves no gaps between the points.
  CellHeight cell_height = CellHeight::Highest;
  Eigen::Isometry3d map_from_cloud = Eigen::Isometry3d::Identity();
};

/// Throws InputError when there are no points, or the map would be beyond the limits on pictures.
HeightMap make_height_map(std::span<const Eigen::Vector3f> points_mm, const HeightMapOptions& options = {});
/// The same with the cloud's facts. A cloud's origin becomes part of `map_from_cloud`.
HeightMap make_height_map(const PointCloud& cloud, const HeightMapOptions& options = {});

/// A point at the centre of each cell that was seen, in the cloud's frame.
PointCloud to_point_cloud(const HeightMap& map);

/// How a height map's picture reads in mm: z = `offset_mm` + value * `step_mm`, and 0 is "not seen".
struct HeightScale {
  double offset_mm = 0;
  double step_mm = 0;
};

/// Writes a 16-bit PNG, or a TIFF of floats in mm with NaN for "not seen", with +y up. Its scale goes beside
/// it, as `picture` + ".json".
HeightScale write_height_map(const Path& picture, const HeightMap& map);
HeightMap read_height_map(const Path& picture);
/// Whether it has such a scale beside it.
bool has_own_scale(const Path& picture);

}  // namespace sheetlight
