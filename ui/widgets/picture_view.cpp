#include "ui/widgets/picture_view.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "core/image/image.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {
namespace {

constexpr double kLargestZoom = 64;
/// From this zoom on, each pixel is a square of its own.
constexpr double kCrispZoom = 2;
constexpr double kClickSlack = 4;
constexpr QPointF kHalfPixel(0.5, 0.5);

}  // namespace

QImage to_qimage(const ImageView& image) {
  if (image.width <= 0 || image.height <= 0) return {};
  const bool coloured = is_colour(image.format);
  QImage result(image.width, image.height, coloured ? QImage::Format_RGB888 : QImage::Format_Grayscale8);
  if (result.isNull()) return {};
  const PixelFormat format = coloured ? PixelFormat::Rgb8 : PixelFormat::Mono8;
  convert(image, {image.width, image.height, format, result.bytesPerLine() * 8}, result.bits());
  return result;
}

PictureView::PictureView(QWidget* parent) : QWidget(parent) {
  setMouseTracking(true);
  setMinimumSize(120, 90);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setAttribute(Qt::WA_OpaquePaintEvent);
}

void PictureView::set_picture(QImage picture) {
  if (picture.size() != picture_.size()) zoom_.reset();
  picture_ = std::move(picture);
  update();
}

void PictureView::set_placeholder(const QString& text) {
  placeholder_ = text;
  update();
}

void PictureView::set_overlay(Overlay overlay) {
  overlay_ = std::move(overlay);
  update();
}

void PictureView::set_region_dragging(bool on) {
  region_dragging_ = on;
  setCursor(on ? Qt::CrossCursor : Qt::ArrowCursor);
}

void PictureView::fit() {
  zoom_.reset();
  update();
}

double PictureView::fitting_zoom() const {
  if (picture_.isNull()) return 1;
  return std::min(static_cast<double>(width()) / picture_.width(),
                  static_cast<double>(height()) / picture_.height());
}

void PictureView::zoom_to(double zoom, QPointF about) {
  if (zoom <= fitting_zoom()) {
    fit();
    return;
  }
  const QPointF held = widget_from_picture().inverted().map(about);
  zoom_ = std::min(zoom, kLargestZoom);
  centre_px_ = held - (about - QRectF(rect()).center()) / *zoom_;
  update();
}

QTransform PictureView::widget_from_picture() const {
  const double zoom = zoom_.value_or(fitting_zoom());
  const QPointF centre = zoom_ ? centre_px_ : QRectF(picture_.rect()).center() - kHalfPixel;
  const QPointF shift = QRectF(rect()).center() - centre * zoom;
  return {zoom, 0, 0, zoom, shift.x(), shift.y()};
}

QPoint PictureView::pixel_at(QPointF position) const {
  return widget_from_picture().inverted().map(position).toPoint();
}

QRect PictureView::dragged_region() const {
  return QRect::span(pixel_at(*pressed_at_), pixel_at(pointer_.value_or(*pressed_at_))) & picture_.rect();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), colour(Colour::Canvas));
  if (picture_.isNull()) {
    painter.setPen(colour(Colour::MutedText));
    painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    return;
  }

  const QTransform transform = widget_from_picture();
  const auto on_screen = [&](const QRect& pixels) {
    return transform.mapRect(QRectF(pixels).translated(-kHalfPixel));
  };
  const QRect seen = QRect::span(pixel_at({0, 0}), pixel_at(QRectF(rect()).bottomRight())) & picture_.rect();
  painter.setRenderHint(QPainter::SmoothPixmapTransform, transform.m11() < kCrispZoom);
  painter.drawImage(on_screen(seen), picture_, seen);

  if (overlay_) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    overlay_(painter, transform);
    painter.restore();
  }
  if (dragging_region_ && moved_) {
    painter.setPen(colour(Colour::Accent));
    painter.setBrush(colour(Colour::Accent, 50));
    painter.drawRect(on_screen(dragged_region()));
  }
  paint_readout(painter);
}

void PictureView::paint_readout(QPainter& painter) const {
  QStringList parts;
  if (dragging_region_ && moved_) {
    parts << tr("%1 × %2 px").arg(dragged_region().width()).arg(dragged_region().height());
  } else if (const QPoint at = pixel_at(pointer_.value_or(QPointF())); pointer_ && picture_.valid(at)) {
    const QColor value = picture_.pixelColor(at);
    parts << tr("x %1  y %2").arg(at.x()).arg(at.y());
    parts << (picture_.format() == QImage::Format_Grayscale8
                  ? tr("level %1").arg(value.red())
                  : tr("RGB %1 %2 %3").arg(value.red()).arg(value.green()).arg(value.blue()));
  }
  if (zoom_) parts << tr("%1%").arg(qRound(*zoom_ * 100));
  if (parts.isEmpty()) return;

  const QString text = parts.join("  ·  ");
  QRectF box(QPointF(), fontMetrics().size(0, text) + QSize(14, 6));
  box.moveBottomRight(QPointF(width() - 6, height() - 6));
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour(Colour::Panel, 225));
  painter.drawRoundedRect(box, 4, 4);
  painter.setPen(colour(Colour::Text));
  painter.drawText(box, Qt::AlignCenter, text);
}

void PictureView::wheelEvent(QWheelEvent* event) {
  zoom_to(widget_from_picture().m11() * std::pow(1.3, event->angleDelta().y() / 120.0), event->position());
}

void PictureView::mousePressEvent(QMouseEvent* event) {
  pressed_at_ = pointer_ = event->position();
  moved_ = false;
  dragging_region_ = region_dragging_ && event->button() == Qt::LeftButton;
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF step = event->position() - pointer_.value_or(event->position());
  pointer_ = event->position();
  if (pressed_at_) {
    moved_ = moved_ || (*pointer_ - *pressed_at_).manhattanLength() > kClickSlack;
    if (zoom_ && !dragging_region_) {
      const QPointF centre = centre_px_ - step / *zoom_;
      centre_px_ = {std::clamp<double>(centre.x(), 0, picture_.width()),
                    std::clamp<double>(centre.y(), 0, picture_.height())};
    }
  }
  update();
}

void PictureView::mouseReleaseEvent(QMouseEvent* event) {
  if (!pressed_at_) return;
  pointer_ = event->position();
  const bool moved = moved_ || (*pointer_ - *pressed_at_).manhattanLength() > kClickSlack;
  const QRect region = dragging_region_ && moved ? dragged_region() : QRect();
  pressed_at_.reset();
  dragging_region_ = false;
  update();
  if (!region.isEmpty()) {
    emit region_dragged(region);
  } else if (!moved && event->button() == Qt::LeftButton && picture_.valid(pixel_at(*pointer_))) {
    emit clicked(widget_from_picture().inverted().map(*pointer_));
  }
}

void PictureView::mouseDoubleClickEvent(QMouseEvent* /*event*/) { fit(); }

void PictureView::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  update();
}

}  // namespace sheetlight::ui
