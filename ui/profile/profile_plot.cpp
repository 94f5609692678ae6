#include "ui/profile/profile_plot.hpp"

#include <QDragEnterEvent>
#include <QMimeData>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

ProfilePlot::ProfilePlot(QWidget* parent) : QWidget(parent) {
  setMouseTracking(true);
  setAcceptDrops(true);
  setAccessibleName(tr("Profile"));
}

void ProfilePlot::show_profile(std::span<const ProfilePoint> points, std::vector<ToolMark> marks) {
  constexpr double kLeastSpanMm = 0.5;
  marks_ = std::move(marks);
  points_mm_.clear();
  for (const ProfilePoint& point : points) {
    const QPointF at = points_mm_.emplace_back(point.x_mm, point.z_mm);
    const QRectF so_far = extent_mm_.value_or(QRectF(at, at));
    extent_mm_ = QRectF(QPointF(std::min(so_far.left(), at.x()), std::min(so_far.top(), at.y())),
                        QPointF(std::max(so_far.right(), at.x()), std::max(so_far.bottom(), at.y())));
  }
  if (extent_mm_ && !zoomed_) {
    const double beside = std::max(0.03 * extent_mm_->width(), kLeastSpanMm / 2);
    const double above = std::max(0.12 * extent_mm_->height(), kLeastSpanMm / 2);
    view_mm_ = extent_mm_->adjusted(-beside, -above, beside, 2 * above);
  }
  update();
}

void ProfilePlot::show_all() {
  std::vector<ProfilePoint> points;
  for (const QPointF point : points_mm_) points.push_back({point.x(), point.y()});
  extent_mm_.reset();
  zoomed_ = false;
  show_profile(points, marks_);
}

QRectF ProfilePlot::area() const {
  const int line = fontMetrics().height();
  return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("-000.00") + 10, 1.5 * line + 2, -12,
                                 -2 * line - 6);
}

QPointF ProfilePlot::pixel_of(QPointF place_mm) const {
  const QRectF room = area();
  return {room.left() + (place_mm.x() - view_mm_.left()) / view_mm_.width() * room.width(),
          room.bottom() - (place_mm.y() - view_mm_.top()) / view_mm_.height() * room.height()};
}

QPointF ProfilePlot::place_of(QPointF pixel) const {
  const QRectF room = area();
  return {view_mm_.left() + (pixel.x() - room.left()) / room.width() * view_mm_.width(),
          view_mm_.top() + (room.bottom() - pixel.y()) / room.height() * view_mm_.height()};
}

std::optional<ProfileRange> ProfilePlot::selected_range_mm() const {
  const auto selected = std::ranges::find(marks_, true, &ToolMark::selected);
  if (selected == marks_.end() || !extent_mm_) return std::nullopt;
  return selected->sketch.range_mm.value_or(ProfileRange{extent_mm_->left(), extent_mm_->right()});
}

void ProfilePlot::paint_axes(QPainter& painter) const {
  const QRectF room = area();
  const double line = fontMetrics().height();
  painter.fillRect(room, colour(Colour::Field));
  painter.drawText(QRectF(6, 2, width(), line), Qt::AlignLeft, tr("Height z, mm"));
  painter.drawText(QRectF(room.left(), height() - line - 2, room.width(), line), Qt::AlignCenter,
                   tr("Across, x, mm"));
  const double x_step = round_step(view_mm_.width() / std::max(room.width() / 80, 2.0));
  const double z_step = round_step(view_mm_.height() / std::max(room.height() / 44, 2.0));
  for (int i = 0; (std::ceil(view_mm_.left() / x_step) + i) * x_step <= view_mm_.right() && i < 100; ++i) {
    const double x = (std::ceil(view_mm_.left() / x_step) + i) * x_step;
    const double at = std::round(pixel_of({x, 0}).x());
    painter.fillRect(QRectF(at, room.top(), 1, room.height()), colour(Colour::Border, 130));
    painter.drawText(QRectF(at - 50, room.bottom() + 2, 100, line), Qt::AlignCenter,
                     number_text(x, decimals_for(x_step)));
  }
  for (int i = 0; (std::ceil(view_mm_.top() / z_step) + i) * z_step <= view_mm_.bottom() && i < 100; ++i) {
    const double z = (std::ceil(view_mm_.top() / z_step) + i) * z_step;
    const double at = std::round(pixel_of({0, z}).y());
    painter.fillRect(QRectF(room.left(), at, room.width(), 1), colour(Colour::Border, 130));
    painter.drawText(QRectF(0, at - line / 2, room.left() - 6, line), Qt::AlignRight,
                     number_text(z, decimals_for(z_step)));
  }
  if (pointer_ && room.contains(*pointer_)) {
    const QPointF place = place_of(*pointer_);
    painter.drawText(QRectF(room.left(), 2, room.width(), line), Qt::AlignRight,
                     tr("x %1, z %2")
                         .arg(number_text(place.x(), decimals_for(x_step / 100)),
                              number_text(place.y(), decimals_for(z_step / 100))));
  }
  painter.setPen(colour(Colour::Border));
  painter.drawRect(room);
}

void ProfilePlot::paint_marks(QPainter& painter) const {
  const QRectF room = area();
  const double line = fontMetrics().height();
  painter.setRenderHint(QPainter::Antialiasing);
  for (double label_top = room.top() + line; const ToolMark& mark : marks_) {
    painter.setPen(QPen(colour(mark.tint), mark.selected ? 2 : 1));
    for (const std::vector<ProfilePoint>& drawn : mark.sketch.lines) {
      QPolygonF polyline;
      for (const ProfilePoint& point : drawn) polyline << pixel_of({point.x_mm, point.z_mm});
      painter.drawPolyline(polyline);
    }
    if (mark.place_mm) painter.drawEllipse(pixel_of(*mark.place_mm), 3, 3);
    const double x = mark.place_mm ? pixel_of(*mark.place_mm).x()
                     : mark.sketch.range_mm
                         ? pixel_of({((*mark.sketch.range_mm)[0] + (*mark.sketch.range_mm)[1]) / 2, 0}).x()
                         : room.center().x();
    QRectF label(0, label_top, fontMetrics().horizontalAdvance(mark.label) + 8, line);
    label.moveLeft(
        std::max(room.left() + 2, std::min(x - label.width() / 2, room.right() - label.width() - 2)));
    painter.fillRect(label, colour(Colour::Field, 215));
    painter.drawText(label, Qt::AlignCenter, mark.label);
    label_top += line;
  }
}

void ProfilePlot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setPen(colour(Colour::MutedText));
  if (!extent_mm_) {
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    return;
  }
  paint_axes(painter);
  const QRectF room = area();
  painter.setClipRect(room);
  if (const auto range_mm = selected_range_mm()) {
    const QRectF band(QPointF(pixel_of({(*range_mm)[0], 0}).x(), room.top()),
                      QPointF(pixel_of({(*range_mm)[1], 0}).x(), room.bottom()));
    painter.fillRect(band, colour(Colour::Accent, 22));
    painter.fillRect(QRectF(band.topLeft(), QSizeF(band.width(), fontMetrics().height() * 0.7)),
                     colour(Colour::Accent, 110));
    for (const double edge : {band.left(), band.right()}) {
      painter.fillRect(QRectF(edge - 0.5, room.top(), 1, room.height()), colour(Colour::Accent));
      painter.fillRect(QRectF(edge - 3, room.center().y() - 12, 6, 24), colour(Colour::Accent));
    }
  }
  const QColor ink = colour(Colour::Text, 200);
  for (const QPointF point : points_mm_) {
    if (view_mm_.contains(point))
      painter.fillRect(QRect(pixel_of(point).toPoint() - QPoint(1, 1), QSize(2, 2)), ink);
  }
  paint_marks(painter);
}

void ProfilePlot::wheelEvent(QWheelEvent* event) {
  constexpr double kNarrowestMm = 0.01;
  constexpr double kWidestMm = 1e5;
  const double factor = std::pow(0.8, event->angleDelta().y() / 120.0);
  const double across = event->modifiers().testFlag(Qt::ControlModifier) ? 1 : factor;
  const QSizeF size(view_mm_.width() * across, view_mm_.height() * factor);
  if (std::min(size.width(), size.height()) < kNarrowestMm ||
      std::max(size.width(), size.height()) > kWidestMm)
    return;
  const QPointF held = place_of(event->position());
  view_mm_ = QRectF(QPointF(held.x() - (held.x() - view_mm_.left()) * across,
                            held.y() - (held.y() - view_mm_.top()) * factor),
                    size);
  zoomed_ = true;
  update();
}

ProfilePlot::Grip ProfilePlot::grip_at(QPointF pixel) const {
  constexpr double kReachPx = 7;
  const auto range_mm = selected_range_mm();
  if (!range_mm) return Grip::View;
  const double from = pixel_of({(*range_mm)[0], 0}).x();
  const double to = pixel_of({(*range_mm)[1], 0}).x();
  if (std::abs(pixel.x() - to) < kReachPx) return Grip::To;
  if (std::abs(pixel.x() - from) < kReachPx) return Grip::From;
  return pixel.x() > from && pixel.x() < to && pixel.y() < area().top() + fontMetrics().height() ? Grip::Both
                                                                                                 : Grip::View;
}

void ProfilePlot::mousePressEvent(QMouseEvent* event) {
  drag_ = {event->button() == Qt::LeftButton ? grip_at(event->position()) : Grip::View, event->position(),
           view_mm_, selected_range_mm().value_or(ProfileRange{})};
}

void ProfilePlot::follow_drag(QPointF pixel, bool finished) {
  const Drag drag = *drag_;
  if (finished) drag_.reset();
  if (pixel == drag.start) return;
  const QPointF moved_mm = place_of(pixel) - place_of(drag.start);
  if (drag.grip == Grip::View) {
    view_mm_ = drag.view_mm.translated(-moved_mm);
    zoomed_ = true;
    return;
  }
  const auto [from, to] = std::minmax({drag.range_mm[0] + (drag.grip == Grip::To ? 0 : moved_mm.x()),
                                       drag.range_mm[1] + (drag.grip == Grip::From ? 0 : moved_mm.x())});
  emit range_dragged({from, to}, finished);
}

void ProfilePlot::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->position();
  const Grip grip = drag_ ? drag_->grip : grip_at(event->position());
  setCursor(grip == Grip::View   ? Qt::CrossCursor
            : grip == Grip::Both ? Qt::OpenHandCursor
                                 : Qt::SizeHorCursor);
  if (drag_) follow_drag(event->position(), false);
  update();
}

void ProfilePlot::mouseReleaseEvent(QMouseEvent* event) {
  if (drag_) follow_drag(event->position(), true);
  update();
}

void ProfilePlot::mouseDoubleClickEvent(QMouseEvent* /*event*/) { show_all(); }

void ProfilePlot::dragEnterEvent(QDragEnterEvent* event) {
  if (extent_mm_ && event->mimeData()->hasFormat(kToolMimeType)) event->acceptProposedAction();
}

void ProfilePlot::dropEvent(QDropEvent* event) {
  constexpr double kDroppedShare = 0.4;  // of what is shown: room for a shape and its lands
  const int shape = event->mimeData()->data(kToolMimeType).toInt();
  if (shape < 0 || shape > static_cast<int>(ProfileShape::Master)) return;
  const double x = place_of(event->position()).x();
  const double half = kDroppedShare * view_mm_.width() / 2;
  event->acceptProposedAction();
  emit tool_dropped(static_cast<ProfileShape>(shape), {x - half, x + half});
}

}  // namespace sheetlight::ui
