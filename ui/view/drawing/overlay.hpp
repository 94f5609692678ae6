#pragma once

#include <QCoreApplication>
#include <QImage>
#include <QLineF>
#include <optional>

#include "ui/view/scene.hpp"

class QPainter;

namespace sheetlight::ui {

/// Paints what lies flat over the 3D picture: legend, axes, scale, labels, the crop box and the section
/// plane. It costs no new picture, and its text is as sharp as the rest of the window's.
class Overlay {
  Q_DECLARE_TR_FUNCTIONS(Overlay)

 public:
  Overlay(QPainter& painter, const Scene& scene) : painter_(painter), scene_(scene) {}

  void paint(std::optional<int> active_handle);

 private:
  void paint_legend();
  void paint_axes();
  void paint_scale();
  void paint_crop_box();
  void paint_section();
  void paint_lasso();
  void paint_handles(std::optional<int> active_handle);
  void paint_annotations();
  /// Edged in white and in black, so that it shows on a part of any colour, its own too.
  void paint_edged(const QPolygonF& line, Colour tint, double width_px);
  void paint_prompt();
  void find_the_part();
  [[nodiscard]] double part_area_under(const QRectF& box) const;
  QRectF place_label(const QString& text, QPointF anchor);
  void paint_line(const Eigen::Vector3d& from, const Eigen::Vector3d& to);

  QPainter& painter_;
  const Scene& scene_;
  QRectF features_;  // around all that is labelled, which labels had better not cover
  QImage part_;      // a pixel for each square of the view, set where the part is
  std::vector<QRectF> labels_;
  std::vector<QLineF> leaders_;
  std::vector<QRectF> outlines_;
  std::vector<QRectF> taken_;  // what labels keep clear of
};

}  // namespace sheetlight::ui
