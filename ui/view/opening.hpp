#pragma once

#include <optional>
#include <vector>

#include "ui/view/viewpoint.hpp"

namespace sheetlight::ui {

/// For a click that met no surface: the place under it, level with the rim, when the part surrounds it on the
/// screen, as it does a hole. It reads every point, so run it off the GUI thread.
std::optional<Pick> pick_opening(const std::vector<ShownCloud>& clouds, const Viewpoint& viewpoint,
                                 QPointF position, const std::optional<SectionPlane>& section);

}  // namespace sheetlight::ui
