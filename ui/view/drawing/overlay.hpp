#pragma once

#include <QCoreApplication>
#include <QPolygonF>
#include <optional>
#include <vector>

#include "ui/view/drawing/label_placer.hpp"

class QPainter;

namespace sheetlight::ui {

/// Paints what lies flat over the 3D picture: legend, axes, scale, labels, the crop box and the section
/// plane. It costs no new picture, and its text is as sharp as the rest of the window's.
class Overlay {
  Q_DECLARE_TR_FUNCTIONS(Overlay)

 public:
  Overlay(QPainter& painter, const Scene& scene) : painter_(painter), scene_(scene), placer_(scene) {}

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
  void paint_labels(const std::vector<Annotation>& annotations);
  /// Edged in white and in black, so that it shows on a part of any colour, its own too.
  void paint_edged(const QPolygonF& line, Colour tint, double width_px);
  void paint_prompt();
  void paint_line(const Eigen::Vector3d& from, const Eigen::Vector3d& to);

  QPainter& painter_;
  const Scene& scene_;
  LabelPlacer placer_;
};

}  // namespace sheetlight::ui
