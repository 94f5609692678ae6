#pragma once

#include <QPointF>
#include <QWidget>
#include <optional>
#include <vector>

#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

struct Series {
  enum class Style { Line, Dots, Bars };

  /// A point that is not finite breaks a line. Bars are evenly spaced, and centred on their x.
  std::vector<QPointF> points;
  Style style = Style::Line;
  Colour tint = Colour::Accent;
  /// How many times as thick as usual its line or its dots are, for a plot that is read from afar.
  double weight = 1;
};

/// A dashed line across the plot, such as a tolerance.
struct PlotMark {
  Qt::Orientation orientation = Qt::Vertical;
  double value = 0;
  Colour tint = Colour::MutedText;
  QString label;
};

/// A small plot with labelled axes, which reads out the point under the pointer.
class Plot : public QWidget {
  Q_OBJECT

 public:
  explicit Plot(QWidget* parent = nullptr);

  /// Each with its unit: "Height, mm".
  void set_axis_titles(const QString& x, const QString& y);
  void set_series(std::vector<Series> series);
  void set_marks(std::vector<PlotMark> marks);
  void set_placeholder(const QString& text);
  /// For live data: the axes grow to fit, and shrink only on reset_range() or a double click.
  void set_steady(bool steady);
  void reset_range();

  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  [[nodiscard]] QSize sizeHint() const override { return {280, 170}; }
  [[nodiscard]] QSize minimumSizeHint() const override { return {160, 110}; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  void include_series_in_range();
  void paint_readout(QPainter& painter, const QTransform& widget_from_data, const QRectF& area) const;

  std::vector<Series> series_;
  std::vector<PlotMark> marks_;
  QString x_title_;
  QString y_title_;
  QString placeholder_;
  std::optional<QRectF> range_;
  std::optional<QPointF> pointer_;
  bool steady_ = false;
};

}  // namespace sheetlight::ui
