#include "ui/widgets/plot.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

bool is_finite(QPointF point) { return std::isfinite(point.x()) && std::isfinite(point.y()); }

double bar_width(const Series& series) {
  return series.points.size() < 2 ? 1 : std::abs(series.points[1].x() - series.points[0].x());
}

/// A span of values, and the round numbers in it.
struct Axis {
  Axis(double from, double to, double margin, double ticks) {
    const double room = to > from ? (to - from) * margin : std::max(std::abs(from) * 0.1, 0.5);
    low = from == 0 && to > 0 ? 0 : from - room;
    high = to + room;
    step = round_step((high - low) / std::max(ticks, 2.0));
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    const double first = std::ceil(low / step);
    for (int i = 0; i < 100 && (first + i) * step <= high; ++i) values.push_back((first + i) * step);
    return values;
  }
  [[nodiscard]] QString label(double value) const { return number_text(value, decimals_for(step)); }

  double low;
  double high;
  double step;
};

void paint_series(QPainter& painter, const Series& series, const QTransform& widget_from_data) {
  if (series.style == Series::Style::Bars) {
    const double width = bar_width(series);
    for (const QPointF point : series.points) {
      if (!is_finite(point)) continue;
      painter.fillRect(widget_from_data.mapRect(QRectF(point.x() - 0.45 * width, 0, 0.9 * width, point.y())),
                       colour(series.tint));
    }
    return;
  }
  const bool dots = series.style == Series::Style::Dots;
  const bool many = series.points.size() > 200;
  const QColor ink = colour(series.tint);
  // Wide antialiased pens are too slow for a live profile.
  painter.setPen(
      QPen(ink, series.weight * (dots ? 5 : (many ? 1 : 1.6)), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  QPolygonF run;
  const auto flush = [&] {
    if (!dots) {
      painter.drawPolyline(run);
    } else if (many) {
      for (const QPointF point : run)
        painter.fillRect(QRect(point.toPoint() - QPoint(1, 1), QSize(2, 2)), ink);
    } else {
      painter.drawPoints(run);
    }
    run.clear();
  };
  for (const QPointF point : series.points) {
    if (is_finite(point)) {
      run << widget_from_data.map(point);
    } else {
      flush();
    }
  }
  flush();
}

void paint_mark(QPainter& painter, const PlotMark& mark, const QTransform& widget_from_data,
                const QRectF& area) {
  const QPointF at = widget_from_data.map(QPointF(mark.value, mark.value));
  const int width = painter.fontMetrics().horizontalAdvance(mark.label);
  const int ascent = painter.fontMetrics().ascent();
  painter.setPen(QPen(colour(mark.tint), 1, Qt::DashLine));
  if (mark.orientation == Qt::Vertical) {
    painter.drawLine(QLineF(at.x(), area.top(), at.x(), area.bottom()));
    const double left = at.x() + width + 4 > area.right() ? at.x() - width - 4 : at.x() + 4;
    painter.drawText(QPointF(left, area.top() + ascent + 1), mark.label);
  } else {
    painter.drawLine(QLineF(area.left(), at.y(), area.right(), at.y()));
    const double base = at.y() - ascent - 3 < area.top() ? at.y() + ascent + 2 : at.y() - 3;
    painter.drawText(QPointF(area.right() - width - 3, base), mark.label);
  }
}

}  // namespace

Plot::Plot(QWidget* parent) : QWidget(parent) { setMouseTracking(true); }

void Plot::set_axis_titles(const QString& x, const QString& y) {
  x_title_ = x;
  y_title_ = y;
  update();
}

void Plot::set_series(std::vector<Series> series) {
  series_ = std::move(series);
  if (!steady_) range_.reset();
  include_series_in_range();
}

void Plot::set_marks(std::vector<PlotMark> marks) {
  marks_ = std::move(marks);
  if (!steady_) range_.reset();
  include_series_in_range();
}

void Plot::set_placeholder(const QString& text) {
  placeholder_ = text;
  update();
}

void Plot::set_steady(bool steady) { steady_ = steady; }

void Plot::reset_range() {
  range_.reset();
  include_series_in_range();
}

void Plot::include_series_in_range() {
  const auto include = [this](QPointF point) {
    if (!is_finite(point)) return;
    if (!range_) range_ = QRectF(point, point);
    range_->setCoords(std::min(range_->left(), point.x()), std::min(range_->top(), point.y()),
                      std::max(range_->right(), point.x()), std::max(range_->bottom(), point.y()));
  };
  for (const Series& series : series_) {
    for (const QPointF point : series.points) {
      include(point);
      if (series.style != Series::Style::Bars) continue;
      include({point.x() - bar_width(series) / 2, 0});
      include({point.x() + bar_width(series) / 2, 0});
    }
  }
  for (const PlotMark& mark : marks_) {
    if (!range_) break;
    include(mark.orientation == Qt::Vertical ? QPointF(mark.value, range_->top())
                                             : QPointF(range_->left(), mark.value));
  }
  update();
}

void Plot::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  QFont small = font();
  small.setPointSizeF(small.pointSizeF() * 0.88);
  painter.setFont(small);
  const QFontMetrics metrics(small);
  const double line = metrics.height();
  painter.setPen(colour(Colour::MutedText));
  if (!range_) {
    painter.drawText(rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    return;
  }

  const Axis y(range_->top(), range_->bottom(), 0.06, height() / 42.0);
  const Axis x(range_->left(), range_->right(), 0.02, width() / 70.0);
  const int label_width =
      std::max({metrics.horizontalAdvance(y.label(y.low)), metrics.horizontalAdvance(y.label(y.high)),
                metrics.horizontalAdvance("000")});
  const QRectF area = QRectF(rect()).adjusted(label_width + 12, 1.5 * line + 4, -12, -2 * line - 7);
  const double x_scale = area.width() / (x.high - x.low);
  const double y_scale = -area.height() / (y.high - y.low);
  const QTransform widget_from_data(x_scale, 0, 0, y_scale, area.left() - x.low * x_scale,
                                    area.bottom() - y.low * y_scale);

  painter.drawText(QRectF(6, 3, width(), line), Qt::AlignLeft, y_title_);
  painter.drawText(QRectF(area.left(), height() - line - 3, area.width(), line), Qt::AlignCenter, x_title_);
  painter.fillRect(area, colour(Colour::Field));
  for (const double tick : x.ticks()) {
    const double at = std::round(widget_from_data.map(QPointF(tick, 0)).x());
    painter.fillRect(QRectF(at, area.top(), 1, area.height()), colour(Colour::Border, 130));
    painter.drawText(QRectF(at - 50, area.bottom() + 3, 100, line), Qt::AlignCenter, x.label(tick));
  }
  for (const double tick : y.ticks()) {
    const double at = std::round(widget_from_data.map(QPointF(0, tick)).y());
    painter.fillRect(QRectF(area.left(), at, area.width(), 1), colour(Colour::Border, 130));
    painter.drawText(QRectF(0, at - line / 2, area.left() - 6, line), Qt::AlignRight, y.label(tick));
  }
  painter.setPen(colour(Colour::Border));
  painter.drawRect(area);

  painter.setRenderHint(QPainter::Antialiasing);
  for (const Series& series : series_) paint_series(painter, series, widget_from_data);
  for (const PlotMark& mark : marks_) paint_mark(painter, mark, widget_from_data, area);
  paint_readout(painter, widget_from_data, area);
}

void Plot::paint_readout(QPainter& painter, const QTransform& widget_from_data, const QRectF& area) const {
  if (!pointer_ || !area.contains(*pointer_)) return;
  std::optional<QPointF> nearest;
  double least = 40;
  for (const Series& series : series_) {
    for (const QPointF point : series.points) {
      const QPointF offset = widget_from_data.map(point) - *pointer_;
      const double distance = std::abs(offset.x()) + 0.1 * std::abs(offset.y());
      if (!is_finite(point) || distance >= least) continue;
      least = distance;
      nearest = point;
    }
  }
  if (!nearest) return;
  const auto text = [](double value, double pixels_per_unit) {
    return number_text(value, decimals_for(0.1 / std::abs(pixels_per_unit)));
  };
  painter.setPen(colour(Colour::Text));
  painter.setBrush(Qt::NoBrush);
  painter.drawEllipse(widget_from_data.map(*nearest), 4, 4);
  painter.drawText(
      QRectF(area.left(), 3, area.width(), area.top()), Qt::AlignRight,
      tr("%1 at %2")
          .arg(text(nearest->y(), widget_from_data.m22()), text(nearest->x(), widget_from_data.m11())));
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->position();
  update();
}

void Plot::mouseDoubleClickEvent(QMouseEvent* /*event*/) { reset_range(); }

void Plot::leaveEvent(QEvent* /*event*/) {
  pointer_.reset();
  update();
}

}  // namespace sheetlight::ui
