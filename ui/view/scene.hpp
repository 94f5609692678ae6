#pragma once

#include <QPolygonF>
#include <array>
#include <optional>
#include <vector>

#include "ui/view/point_layer.hpp"
#include "ui/view/viewpoint.hpp"

namespace sheetlight {
struct Rig;
}

namespace sheetlight::ui {

/// How values become colours.
struct ColourScale {
  ColourMode mode = ColourMode::Height;
  double low = 0;
  double high = 1;

  /// Evenly spaced from `low` to `high`.
  [[nodiscard]] std::array<QColor, 7> stops() const;
};

/// The camera and a laser's sheet, in the cloud's frame.
struct RigShape {
  Eigen::Vector3d camera_mm;
  std::array<Eigen::Vector3d, 4> camera_corners_mm;
  /// A rig knows only the sheet's plane. It is drawn as a fan from the point nearest the camera to the far
  /// edge of what the camera sees of it.
  std::optional<std::array<Eigen::Vector3d, 3>> fan_mm;

  static RigShape of(const Rig& rig, int laser, double position);
  [[nodiscard]] Eigen::AlignedBox3d bounds_mm() const;
};

/// All that the 3D view shows. CloudView changes it; the drawing classes only read it.
struct Scene {
  Viewpoint viewpoint;
  Layers layers;
  ColourScale scale;
  std::optional<double> deviation_range_mm;
  bool eye_dome_lighting = true;
  std::size_t point_budget = 0;
  /// The picture is about to be replaced, so fewer points will do.
  bool moving = false;
  std::optional<RigShape> rig;
  std::optional<Eigen::AlignedBox3d> crop_box_mm;
  std::optional<SectionPlane> section;
  std::vector<Annotation> annotations;
  std::optional<Eigen::Vector3d> picked_mm;
  bool lassoing = false;
  QPolygonF lasso;  ///< On the screen, so it goes when the viewpoint moves.
  QString prompt;
  QString placeholder;

  /// These three follow from the layers, through measure().
  Eigen::AlignedBox3d bounds_mm;
  Eigen::AlignedBox3d bulk_mm;  ///< Without the few strays that would spoil the framing.
  std::size_t point_count = 0;

  /// Updates the bounds and the scale's range.
  void measure();
  /// The side of a square of the grid under the part.
  [[nodiscard]] double grid_step_mm() const;
};

}  // namespace sheetlight::ui
