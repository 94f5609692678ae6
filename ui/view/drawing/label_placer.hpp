#pragma once

#include <QImage>
#include <QLineF>
#include <QRectF>
#include <span>
#include <vector>

#include "ui/view/scene.hpp"

namespace sheetlight::ui {

struct PlacedLabel {
  QPointF anchor;
  QRectF box;

  /// From the anchor to the nearest place on the box.
  [[nodiscard]] QLineF leader() const;
};

/// Finds places in the view for labels: near to their anchors, off the part and its features, and with
/// leaders that do not cross. All is in the view's pixels.
class LabelPlacer {
 public:
  explicit LabelPlacer(const Scene& scene) : scene_(scene) {}

  /// Something that no label may cover, such as the legend.
  void keep_clear(const QRectF& box) { kept_clear_.push_back(box); }
  /// Around a rim or a dimension.
  void add_outline(const QRectF& box) { outlines_.push_back(box); }
  void add_anchor(QPointF anchor);

  /// Moves each box, of which only the size counts.
  void place(std::vector<PlacedLabel>& labels);

 private:
  void find_the_part();
  [[nodiscard]] double part_area_under(const QRectF& box) const;
  /// In pixels of leader.
  [[nodiscard]] double cost_of_ground(const QRectF& box) const;
  /// The best box for `label` among those that are `placed`, of which it may be one.
  [[nodiscard]] QRectF best_box(const PlacedLabel& label, std::span<const PlacedLabel> placed) const;

  const Scene& scene_;
  QRectF features_;  // around all anchors
  QImage part_;      // a pixel for each square of the view, set where the part is
  std::vector<QRectF> outlines_;
  std::vector<QRectF> kept_clear_;
};

}  // namespace sheetlight::ui
