#include "ui/view/drawing/overlay.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/view/handles.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

constexpr double kMargin = 14;

}  // namespace

void Overlay::paint(std::optional<int> active_handle) {
  painter_.setRenderHint(QPainter::Antialiasing);
  if (scene_.point_count == 0) {
    painter_.setPen(colour(Colour::MutedText));
    const QRectF area = QRectF({}, scene_.viewpoint.size).adjusted(30, 0, -30, -2 * kMargin);
    painter_.drawText(area,
                      Qt::AlignHCenter | (scene_.rig ? Qt::AlignBottom : Qt::AlignVCenter) | Qt::TextWordWrap,
                      scene_.placeholder);
    return;
  }
  paint_crop_box();
  paint_section();
  paint_legend();
  paint_axes();
  paint_scale();
  paint_prompt();
  paint_annotations();
  paint_handles(active_handle);
  paint_lasso();
}

void Overlay::paint_legend() {
  const ColourScale& scale = scene_.scale;
  const bool has_values =
      std::ranges::any_of(scene_.layers, [&](const auto& layer) { return layer->has(scale.mode); });
  if (scale.mode == ColourMode::Texture || scale.mode == ColourMode::Plain || !has_values) return;
  const QString title = scale.mode == ColourMode::Height       ? tr("z, mm")
                        : scale.mode == ColourMode::Intensity  ? tr("Intensity")
                        : scale.mode == ColourMode::Confidence ? tr("Confidence")
                                                               : tr("Deviation, mm");
  const double line = painter_.fontMetrics().height();
  const double right = scene_.viewpoint.size.width() - kMargin;
  const QRectF bar(right - 9, kMargin + line + 12, 9, std::min(170.0, scene_.viewpoint.size.height() * 0.4));
  QLinearGradient ramp(bar.bottomLeft(), bar.topLeft());
  const std::array<QColor, 7> stops = scale.stops();
  for (int i = 0; i < 7; ++i) ramp.setColorAt(i / 6.0, stops[i]);
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(ramp);
  painter_.drawRoundedRect(bar, 3, 3);

  painter_.setPen(colour(Colour::Text));
  painter_.drawText(QRectF(right - 200, kMargin, 200, line), Qt::AlignRight, title);
  const double step = round_step(std::abs(scale.high - scale.low) / 6);
  const double first = std::ceil(std::min(scale.low, scale.high) / step - 1e-6);
  for (int i = 0; i < 8 && (first + i - 1e-6) * step <= std::max(scale.low, scale.high); ++i) {
    const double value = (first + i) * step;
    const double y = bar.bottom() - bar.height() * (value - scale.low) / (scale.high - scale.low);
    painter_.drawText(QRectF(bar.left() - 106, y - line / 2, 100, line), Qt::AlignRight,
                      number_text(value, decimals_for(step)));
  }
  placer_.keep_clear({right - 70, 0, 70 + kMargin, bar.bottom() + line});
}

void Overlay::paint_axes() {
  constexpr double kLength = 24;
  const QPointF origin(kMargin + 30, scene_.viewpoint.size.height() - kMargin - 30);
  const Eigen::Matrix3d rotation = scene_.viewpoint.eye_from_world();
  const std::array tints{Colour::Fail, Colour::Pass, Colour::Accent};
  for (int axis = 0; axis < 3; ++axis) {
    const QPointF way(rotation(0, axis), -rotation(1, axis));
    if (way.manhattanLength() < 0.1) continue;
    painter_.setPen(QPen(colour(tints[axis]), 1.8, Qt::SolidLine, Qt::RoundCap));
    painter_.drawLine(origin, origin + kLength * way);
    const QPointF letter = origin + kLength * way + 8 * way / std::hypot(way.x(), way.y());
    painter_.drawText(QRectF(letter - QPointF(10, 10), QSizeF(20, 20)), Qt::AlignCenter,
                      QString(QChar('x' + axis)));
  }
  placer_.keep_clear({origin - QPointF(40, 40), QSizeF(80, 80)});
}

void Overlay::paint_scale() {
  const double length_mm = round_step(50 * scene_.viewpoint.mm_per_px());
  const QPointF right(scene_.viewpoint.size.width() - kMargin, scene_.viewpoint.size.height() - kMargin);
  const QPointF left = right - QPointF(length_mm / scene_.viewpoint.mm_per_px(), 0);
  const QPointF rise(0, -5);
  painter_.setPen(QPen(colour(Colour::Text), 1.2));
  painter_.drawPolyline(QPolygonF({left + rise, left, right, right + rise}));
  const QRectF label(left - QPointF(20, 30), right + QPointF(20, -4));
  painter_.drawText(label, Qt::AlignHCenter | Qt::AlignBottom,
                    tr("%1 mm").arg(number_text(length_mm, decimals_for(length_mm))));
  placer_.keep_clear(label);
}

void Overlay::paint_line(const Eigen::Vector3d& from, const Eigen::Vector3d& to) {
  const auto start = scene_.viewpoint.project(from);
  const auto end = scene_.viewpoint.project(to);
  if (start && end) painter_.drawLine(*start, *end);
}

void Overlay::paint_crop_box() {
  if (!scene_.crop_box_mm) return;
  const auto corner = [this](int i) {
    return scene_.crop_box_mm->corner(static_cast<Eigen::AlignedBox3d::CornerType>(i));
  };
  painter_.setPen(QPen(colour(Colour::Text, 170), 1));
  for (int i = 0; i < 8; ++i) {
    for (const int bit : {1, 2, 4}) {
      if ((i & bit) == 0) paint_line(corner(i), corner(i | bit));
    }
  }
}

void Overlay::paint_section() {
  if (!scene_.section) return;
  QPolygonF outline;
  for (const Eigen::Vector3d& corner : section_outline(scene_)) {
    const auto position = scene_.viewpoint.project(corner);
    if (!position) return;
    outline << *position;
  }
  painter_.setPen(QPen(colour(Colour::Text, 170), 1));
  painter_.setBrush(colour(Colour::Text, 16));
  painter_.drawPolygon(outline);
}

void Overlay::paint_lasso() {
  if (scene_.lasso.isEmpty()) return;
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(colour(Colour::Accent, 70));
  painter_.drawPolygon(scene_.lasso, Qt::WindingFill);
  paint_edged(scene_.lasso + QPolygonF({scene_.lasso.constFirst()}), Colour::Accent, 1.2);
}

void Overlay::paint_edged(const QPolygonF& line, Colour tint, double width_px) {
  for (const auto& [ink, extra_px] : {std::pair(QColor(0, 0, 0, 150), 3.6), std::pair(QColor(Qt::white), 2.0),
                                      std::pair(colour(tint), 0.0)}) {
    painter_.setPen(QPen(ink, width_px + extra_px, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter_.drawPolyline(line);
  }
}

void Overlay::paint_handles(std::optional<int> active_handle) {
  for (const Handle& handle : handles_of(scene_)) {
    const bool active = handle.id == active_handle;
    const QPointF along = handle.px_per_mm / std::hypot(handle.px_per_mm.x(), handle.px_per_mm.y());
    const QPointF across(-along.y(), along.x());
    painter_.setPen(QPen(colour(Colour::Panel), 1.5));
    painter_.setBrush(colour(active ? Colour::Accent : Colour::Text));
    painter_.drawEllipse(handle.position, 6, 6);
    for (const double side : {-1.0, 1.0}) {
      const QPointF base = handle.position + side * 9 * along;
      painter_.drawPolygon(QPolygonF({base + 4.5 * across, base - 4.5 * across, base + side * 7 * along}));
    }
  }
}

void Overlay::paint_prompt() {
  if (scene_.prompt.isEmpty()) return;
  const QString text = tr("%1  ·  Esc cancels").arg(scene_.prompt);
  const QRectF room(90, kMargin + 6, scene_.viewpoint.size.width() - 180, 200);
  const QRectF box =
      painter_.boundingRect(room, Qt::AlignHCenter | Qt::TextWordWrap, text).adjusted(-12, -6, 12, 6);
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(colour(Colour::Accent));
  painter_.drawRoundedRect(box, 12, 12);
  painter_.setPen(colour(Colour::OnAccent));
  painter_.drawText(box, Qt::AlignCenter | Qt::TextWordWrap, text);
  placer_.keep_clear(box);
}

void Overlay::paint_annotations() {
  std::vector<Annotation> all = scene_.annotations;
  if (const auto& point = scene_.picked_mm) {
    all.push_back(
        {*point,
         tr("x %1\ny %2\nz %3 mm")
             .arg(number_text(point->x(), 3), number_text(point->y(), 3), number_text(point->z(), 3)),
         Colour::Text});
  }
  for (const Annotation& annotation : all) {
    for (const auto& line : annotation.lines_mm) {
      QPolygonF run;
      for (const Eigen::Vector3d& point : line) {
        if (const auto position = scene_.viewpoint.project(point)) run << *position;
      }
      paint_edged(run, annotation.tint, 1.6);
      if (!run.isEmpty()) placer_.add_outline(run.boundingRect().adjusted(-6, -6, 6, 6));
    }
    if (const auto anchor = scene_.viewpoint.project(annotation.anchor_mm)) placer_.add_anchor(*anchor);
  }
  paint_labels(all);
}

void Overlay::paint_labels(const std::vector<Annotation>& annotations) {
  std::vector<const Annotation*> labelled;
  std::vector<PlacedLabel> labels;
  std::vector<std::pair<QPointF, Colour>> dots;
  for (const Annotation& annotation : annotations) {
    const auto anchor = scene_.viewpoint.project(annotation.anchor_mm);
    if (!anchor || !QRectF({}, scene_.viewpoint.size).contains(*anchor)) continue;
    dots.emplace_back(*anchor, annotation.tint);
    if (annotation.text.isEmpty()) continue;
    labelled.push_back(&annotation);
    labels.push_back({*anchor, QRectF({}, painter_.fontMetrics().size(0, annotation.text) + QSize(18, 8))});
  }
  placer_.place(labels);
  // All leaders come first, so that none crosses a label's text.
  for (const PlacedLabel& label : labels) {
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 200), 3.2), QPen(Qt::white, 1.3)}) {
      painter_.setPen(pen);
      painter_.drawLine(label.leader());
    }
  }
  for (const auto& [anchor, tint] : dots) {
    painter_.setPen(QPen(colour(Colour::Panel), 1.5));
    painter_.setBrush(colour(tint));
    painter_.drawEllipse(anchor, 4, 4);
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    // What failed is filled, so that it stands out among many labels, and not by its hue alone.
    const bool failed = labelled[i]->tint == Colour::Fail;
    painter_.setPen(QPen(colour(labelled[i]->tint), 1.2));
    painter_.setBrush(failed ? colour(Colour::Fail) : colour(Colour::Panel, 245));
    painter_.drawRoundedRect(labels[i].box, 5, 5);
    painter_.setPen(colour(failed ? Colour::OnAccent : Colour::Text));
    painter_.drawText(labels[i].box.adjusted(9, 0, 0, 0), Qt::AlignVCenter, labelled[i]->text);
  }
}

}  // namespace sheetlight::ui
