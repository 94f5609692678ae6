#pragma once

#include <QColor>

#include "calibration/solve/report.hpp"
#include "core/geometry/rig.hpp"

class QPainter;
class QTransform;

/// What the wizard draws over a picture. Each takes the painter and transform of a PictureView's overlay.
namespace sheetlight::ui {

inline constexpr int kResidualMagnification = 100;

/// A picture looks the same in both themes, so these do too; the light theme's would vanish on black squares.
namespace tint {
inline constexpr QColor kGood{0x46, 0xcf, 0x8b};
inline constexpr QColor kNeutral{0x5a, 0xa2, 0xff};
inline constexpr QColor kDoubtful{0xf2, 0xb5, 0x44};
inline constexpr QColor kStripe{0xff, 0x5a, 0x4d};
}  // namespace tint

/// The board's points, and the stripe if there is one.
void paint_view(QPainter& painter, const QTransform& widget_from_picture, const calibration::View& view,
                QColor colour);
void paint_residuals(QPainter& painter, const QTransform& widget_from_picture,
                     const calibration::ViewFit& fit);
/// The table as a ring of `radius_mm` about the origin, an arrow for up, and for linear motion one for the
/// travel.
void paint_table(QPainter& painter, const QTransform& widget_from_picture, const Rig& rig, double radius_mm);

}  // namespace sheetlight::ui
