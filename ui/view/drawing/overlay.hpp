#pragma once

#include <QCoreApplication>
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
  void paint_handles(std::optional<int> active_handle);
  void paint_annotations();
  void paint_prompt();
  QRectF place_label(const QString& text, QPointF anchor);
  void paint_line(const Eigen::Vector3d& from, const Eigen::Vector3d& to);

  QPainter& painter_;
  const Scene& scene_;
  QRectF features_;            // around all that is labelled, which labels had better not cover
  std::vector<QRectF> taken_;  // what labels keep clear of
};

}  // namespace sheetlight::ui
