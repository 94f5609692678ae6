#pragma once

#include <optional>
#include <vector>

#include "ui/view/viewpoint.hpp"

namespace sheetlight::ui {

/// What the user means by clicking at `position`: of the nearest surface within a few pixels, the point
/// closest to the pointer; or the spot on a mesh. It reads every point, so run it off the GUI thread.
std::optional<Pick> pick(const std::vector<ShownCloud>& clouds, const Viewpoint& viewpoint, QPointF position,
                         const std::optional<SectionPlane>& section);

}  // namespace sheetlight::ui
