#include "ui/view/drawing/label_placer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace sheetlight::ui {
namespace {

/// The side of the squares in which the part's place on the screen is known.
constexpr double kPartSquarePx = 16;
constexpr int kLabelDirections = 16;
/// A leader through a label hides text. Two leaders that cross are only harder to follow.
constexpr double kLabelCrossingPx = 250;
constexpr double kLeaderCrossingPx = 90;
/// With more labels than these, a second round would slow the view while it turns.
constexpr std::size_t kMostLabelsPlacedTwice = 24;

bool lines_cross(const QLineF& first, const QLineF& second) {
  return first.intersects(second) == QLineF::BoundedIntersection;
}

bool crosses_box(const QLineF& line, const QRectF& box) {
  return lines_cross(line, {box.topLeft(), box.bottomRight()}) ||
         lines_cross(line, {box.topRight(), box.bottomLeft()});
}

double area_of(const QRectF& box) { return box.width() * box.height(); }

double cost_beside(const PlacedLabel& label, const PlacedLabel& other) {
  const QLineF own = label.leader();
  const QLineF theirs = other.leader();
  return area_of(label.box & other.box.adjusted(-3, -3, 3, 3)) +
         (crosses_box(own, other.box) ? kLabelCrossingPx : 0) +
         (crosses_box(theirs, label.box) ? kLabelCrossingPx : 0) +
         (lines_cross(own, theirs) ? kLeaderCrossingPx : 0);
}

}  // namespace

QLineF PlacedLabel::leader() const {
  return {anchor,
          {std::clamp(anchor.x(), box.left() + 4, box.right() - 4),
           std::clamp(anchor.y(), box.top(), box.bottom())}};
}

void LabelPlacer::add_anchor(QPointF anchor) {
  keep_clear({anchor - QPointF(12, 12), QSizeF(24, 24)});
  features_ |= kept_clear_.back().adjusted(-30, -30, 30, 30);
}

void LabelPlacer::place(std::vector<PlacedLabel>& labels) {
  if (labels.empty()) return;
  find_the_part();
  for (std::size_t i = 0; i < labels.size(); ++i)
    labels[i].box = best_box(labels[i], std::span(labels).first(i));
  // The first labels knew nothing of the later ones.
  if (labels.size() > kMostLabelsPlacedTwice) return;
  for (PlacedLabel& label : labels) label.box = best_box(label, labels);
}

void LabelPlacer::find_the_part() {
  part_ = QImage((scene_.viewpoint.size / kPartSquarePx).toSize() + QSize(1, 1), QImage::Format_Grayscale8);
  part_.fill(0);
  const Viewpoint& viewpoint = scene_.viewpoint;
  const Eigen::Matrix4f clip_from_world = viewpoint.clip_from_world(1, 2).cast<float>();
  for (const auto& layer : scene_.layers) {
    for (const Vertex& vertex : layer->sample()) {
      const auto& [x, y, z] = vertex.position_mm;
      const Eigen::Vector4f clip = clip_from_world * Eigen::Vector4f(x, y, z, 1);
      if (!(std::abs(clip.x()) < clip.w() && std::abs(clip.y()) < clip.w())) continue;
      const auto column =
          static_cast<int>((1 + clip.x() / clip.w()) * viewpoint.size.width() / 2 / kPartSquarePx);
      const auto row =
          static_cast<int>((1 - clip.y() / clip.w()) * viewpoint.size.height() / 2 / kPartSquarePx);
      part_.scanLine(row)[column] = 1;
    }
  }
}

double LabelPlacer::part_area_under(const QRectF& box) const {
  const QRect squares =
      QRectF(box.topLeft() / kPartSquarePx, box.size() / kPartSquarePx).toAlignedRect() & part_.rect();
  int count = 0;
  for (int row = squares.top(); row <= squares.bottom(); ++row) {
    for (int column = squares.left(); column <= squares.right(); ++column)
      count += part_.constScanLine(row)[column];
  }
  return count * kPartSquarePx * kPartSquarePx;
}

double LabelPlacer::cost_of_ground(const QRectF& box) const {
  const QRectF view({}, scene_.viewpoint.size);
  double cost = 2 * (area_of(box) - area_of(box & view)) + 0.06 * area_of(box & features_) +
                0.04 * part_area_under(box);
  for (const QRectF& other : kept_clear_) cost += area_of(box & other);
  for (const QRectF& outline : outlines_) cost += 0.3 * area_of(box & outline);
  return cost;
}

QRectF LabelPlacer::best_box(const PlacedLabel& label, std::span<const PlacedLabel> placed) const {
  QRectF best = label.box;
  double least = std::numeric_limits<double>::infinity();
  for (const double reach : {22, 50, 85, 130, 180, 240, 310}) {
    for (int step = 0; step < kLabelDirections && reach < least; ++step) {
      const double angle = 2 * std::numbers::pi * step / kLabelDirections - std::numbers::pi / 4;
      PlacedLabel tried = label;
      tried.box.moveCenter(label.anchor + QPointF(std::cos(angle) * (reach + label.box.width() / 2),
                                                  std::sin(angle) * (reach + label.box.height() / 2)));
      double cost = reach + cost_of_ground(tried.box);
      for (const PlacedLabel& other : placed) {
        if (&other != &label && cost < least) cost += cost_beside(tried, other);
      }
      if (cost >= least) continue;
      least = cost;
      best = tried.box;
    }
  }
  return best;
}

}  // namespace sheetlight::ui
