#pragma once

#include <functional>

#include "core/measure/relief/raster.hpp"

/// How far a surface reaches, as far as the scan alone can tell.
namespace sheetlight::relief {

/// A scan laid out along one of its surfaces.
struct SurfaceMap {
  Raster raster;
  Layer distances_mm;  ///< Of each cell from the surface; positive outside the part.
  double band_mm = 0;

  [[nodiscard]] Mask seen() const { return distances_mm > kNothing; }
  [[nodiscard]] Mask on_surface() const { return distances_mm.abs() <= static_cast<float>(band_mm); }
  /// How far a scan lifts or drops its points beside an edge or a shadow, where the sheet of light is cut.
  [[nodiscard]] double curl_mm() const;
};

struct ExtentHints {
  Mask seeds;     ///< Cells of the surface that is meant.
  Mask designed;  ///< Cells at which a good part is known to have something else.
  Mask expected;  ///< Scattered cells at which it is known to have this surface.
  /// No one face was pointed at, so a low plateau beside the surface is part of it.
  bool whole_view = false;
  /// Whether what is seen in a cell is the table. It may be slow the first time.
  std::function<bool(Eigen::Index cell)> shows_table;
  int margin_cells = 1;  ///< Left out along every edge.
};

struct Extent {
  Mask cells;
  Cells guessed;  ///< A cell of each region that was left out for its looks alone.
};

/// The surface with all that it encloses and every narrow cut across it, but for what looks designed: an
/// opening, or something wide that is tall, or deep with a flat floor.
Extent own_extent(const SurfaceMap& map, const ExtentHints& hints);

}  // namespace sheetlight::relief
