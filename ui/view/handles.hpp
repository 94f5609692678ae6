#pragma once

#include <optional>
#include <vector>

#include "ui/view/scene.hpp"

/// The grips by which the crop box's faces and the section plane are dragged.
namespace sheetlight::ui {

struct Handle {
  static constexpr int kSection = 6;

  int id = 0;  ///< Twice the axis, plus 1 for the box's upper face; or kSection.
  QPointF position;
  QPointF px_per_mm;  ///< How it moves on the screen along its axis.
};

/// Without those that are seen end-on, which could not be dragged.
std::vector<Handle> handles_of(const Scene& scene);
std::optional<int> handle_at(const Scene& scene, QPointF position);
void drag_handle(Scene& scene, int id, QPointF drag);

/// The corners of a square of the section plane around the part.
std::array<Eigen::Vector3d, 4> section_outline(const Scene& scene);

}  // namespace sheetlight::ui
