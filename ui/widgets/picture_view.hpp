#pragma once

#include <QImage>
#include <QTransform>
#include <QWidget>
#include <functional>
#include <optional>

#include "core/image/image_view.hpp"

namespace sheetlight::ui {

/// A copy in 8-bit grey or colour, from any pixel format. Usable from any thread.
QImage to_qimage(const ImageView& image);

/// A picture that zooms to the pixel with the wheel, pans by dragging and fits on a double click.
/// Positions are in the picture's pixels, with (0, 0) at the centre of the top-left one.
class PictureView : public QWidget {
  Q_OBJECT

 public:
  /// Paints in the widget's coordinates, so that pens and text keep their size.
  using Overlay = std::function<void(QPainter& painter, const QTransform& widget_from_picture)>;

  explicit PictureView(QWidget* parent = nullptr);

  /// Keeps the zoom while the size stays the same. A null picture shows the placeholder.
  void set_picture(QImage picture);
  [[nodiscard]] const QImage& picture() const { return picture_; }
  void set_placeholder(const QString& text);
  void set_overlay(Overlay overlay);

  /// While on, the left button drags a region and the others pan.
  void set_region_dragging(bool on);

  void fit();
  /// `zoom` widget pixels for each of the picture's, about a point of the widget.
  void zoom_to(double zoom, QPointF about);
  [[nodiscard]] QTransform widget_from_picture() const;

  [[nodiscard]] QSize sizeHint() const override { return {480, 320}; }

 signals:
  void clicked(QPointF pixel);
  /// Whole pixels, inside the picture.
  void region_dragged(QRect region);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  [[nodiscard]] double fitting_zoom() const;
  [[nodiscard]] QPoint pixel_at(QPointF position) const;
  [[nodiscard]] QRect dragged_region() const;
  void paint_readout(QPainter& painter) const;

  QImage picture_;
  QString placeholder_;
  Overlay overlay_;
  std::optional<double> zoom_;  // nothing while the picture is fitted
  QPointF centre_px_;
  std::optional<QPointF> pressed_at_;
  std::optional<QPointF> pointer_;
  bool moved_ = false;
  bool region_dragging_ = false;
  bool dragging_region_ = false;
};

}  // namespace sheetlight::ui
