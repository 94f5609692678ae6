#pragma once

#include "calibration/solve/report.hpp"
#include "core/geometry/rig.hpp"
#include "ui/widgets/theme.hpp"

class QPainter;
class QTransform;

/// What the wizard draws over a picture. Each takes the painter and transform of a PictureView's overlay.
namespace sheetlight::ui {

inline constexpr int kResidualMagnification = 100;

/// The board's points, and the stripe if there is one.
void paint_view(QPainter& painter, const QTransform& widget_from_picture, const calibration::View& view,
                Colour tint);
void paint_residuals(QPainter& painter, const QTransform& widget_from_picture,
                     const calibration::ViewFit& fit);
/// The table as a ring of `radius_mm` about the origin, an arrow for up, and for linear motion one for the
/// travel.
void paint_table(QPainter& painter, const QTransform& widget_from_picture, const Rig& rig, double radius_mm);

}  // namespace sheetlight::ui
