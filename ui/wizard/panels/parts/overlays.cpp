#include "ui/wizard/panels/parts/overlays.hpp"

#include <QCoreApplication>
#include <QPainter>

namespace sheetlight::ui {
namespace {

QPointF to_point(const Eigen::Vector2d& pixel) { return {pixel.x(), pixel.y()}; }

/// With a dark edge, so that it shows on both the black and the white of a board.
void paint_line(QPainter& painter, const QPolygonF& line, QColor colour) {
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 170), 5.5), QPen(colour, 3)}) {
    painter.setPen(QPen(pen.color(), pen.widthF(), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(line);
  }
}

void paint_tag(QPainter& painter, QPointF centre, const QString& text, QColor colour) {
  QRectF box(QPointF(), painter.fontMetrics().size(0, text) + QSize(14, 6));
  box.moveCenter(centre);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(box, 5, 5);
  painter.setPen(Qt::black);
  painter.drawText(box, Qt::AlignCenter, text);
}

void paint_arrow(QPainter& painter, QPointF foot, QPointF tip, const QString& label, QColor colour) {
  const auto from_tip = [&](double length, double turn_deg) {
    return tip + QLineF::fromPolar(length, QLineF(tip, foot).angle() + turn_deg).p2();
  };
  paint_line(painter, QPolygonF({foot, tip, from_tip(14, 28), tip, from_tip(14, -28)}), colour);
  paint_tag(painter, from_tip(-22, 0), label, colour);
}

}  // namespace

void paint_view(QPainter& painter, const QTransform& widget_from_picture, const calibration::View& view,
                QColor colour) {
  painter.setRenderHint(QPainter::Antialiasing);
  QPolygonF stripe;
  for (const Eigen::Vector2d& pixel : view.stripe_px) stripe << widget_from_picture.map(to_point(pixel));
  painter.setPen(QPen(tint::kStripe, 2));
  painter.drawPoints(stripe);
  painter.setPen(QPen(QColor(0, 0, 0, 170), 1));
  painter.setBrush(colour);
  for (const Eigen::Vector2d& pixel : view.board.pixels)
    painter.drawEllipse(widget_from_picture.map(to_point(pixel)), 3.5, 3.5);
}

void paint_residuals(QPainter& painter, const QTransform& widget_from_picture,
                     const calibration::ViewFit& fit) {
  painter.setPen(QPen(tint::kDoubtful, 2));
  for (std::size_t i = 0; i < fit.pixels.size(); ++i) {
    painter.drawLine(
        widget_from_picture.map(to_point(fit.pixels[i])),
        widget_from_picture.map(to_point(fit.pixels[i] + kResidualMagnification * fit.residuals_px[i])));
  }
}

void paint_table(QPainter& painter, const QTransform& widget_from_picture, const Rig& rig, double radius_mm) {
  const Motion& motion = *rig.motion;
  const auto seen = [&](const Eigen::Vector3d& point_mm) {
    const Eigen::Vector3d in_front(point_mm.x(), point_mm.y(), std::max(point_mm.z(), 1.0));
    return widget_from_picture.map(to_point(rig.camera.project(in_front)));
  };
  painter.setRenderHint(QPainter::Antialiasing);
  const Eigen::Vector3d origin_mm = motion.origin_mm.value_or(Eigen::Vector3d(0, 0, 8 * radius_mm));
  if (motion.origin_mm) {
    const Eigen::Isometry3d camera_from_table = motion.table_from_camera().inverse();
    QPolygonF ring;
    for (int degrees = 0; degrees <= 360; degrees += 6) {
      const double angle = to_radians(degrees);
      ring << seen(camera_from_table *
                   Eigen::Vector3d(radius_mm * std::cos(angle), radius_mm * std::sin(angle), 0));
    }
    paint_line(painter, ring, tint::kGood);
    paint_tag(painter, ring.front(), QCoreApplication::translate("sheetlight::ui::PicturePanel", "Table"),
              tint::kGood);
    paint_arrow(painter, seen(origin_mm), seen(camera_from_table * Eigen::Vector3d(0, 0, radius_mm)),
                QCoreApplication::translate("sheetlight::ui::PicturePanel", "Up"), tint::kGood);
  }
  if (motion.type == MotionType::Linear) {
    paint_arrow(painter, seen(origin_mm), seen(origin_mm + 0.8 * radius_mm * motion.direction),
                QCoreApplication::translate("sheetlight::ui::PicturePanel", "Travel"), tint::kNeutral);
  }
}

}  // namespace sheetlight::ui
