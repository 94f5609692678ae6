#pragma once

#include <QPolygonF>
#include <cstdint>
#include <optional>
#include <vector>

#include "ui/view/viewpoint.hpp"

namespace sheetlight::ui {

/// An outline that was drawn on the view, with all that is needed to tell what lies inside it.
struct Lasso {
  QPolygonF outline;
  Viewpoint viewpoint;
  std::optional<SectionPlane> section;

  /// 1 for each point that stays when those inside, or those outside, are deleted. The outline reaches
  /// through the part, but what the section plane hides always stays. It reads every point, so run it off the
  /// GUI thread.
  [[nodiscard]] std::vector<std::uint8_t> survivors(const PointCloud& cloud, bool delete_inside) const;
};

}  // namespace sheetlight::ui
