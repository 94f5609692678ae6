#pragma once

#include <QWidget>

#include "ui/widgets/style/theme.hpp"
#include "ui/wizard/flow/wizard_flow.hpp"

class QLabel;
class QPushButton;

namespace sheetlight::ui {

class NumberBox;
class PictureView;

/// The live picture or a chosen view, with what was found in it and a hint.
class PicturePanel : public QWidget {
  Q_OBJECT

 public:
  explicit PicturePanel(WizardFlow& flow);

  /// One of the step's views or rejected pictures; an empty name goes back to the live picture.
  void show_view(const std::string& name);
  /// Shown in the board step when there is no live picture.
  void set_pattern(const QImage& pattern);

 signals:
  void live_requested();

 private:
  void refresh();
  void say(const QString& text, Role role);
  void guide_verification();
  void describe_sight(const calibration::Look& look);
  [[nodiscard]] QString new_pose_hint() const;
  [[nodiscard]] const calibration::View* chosen_view() const;
  void paint_overlay(QPainter& painter, const QTransform& widget_from_picture) const;

  WizardFlow& flow_;
  QLabel* hint_;
  Role hint_role_ = Role::Plain;
  QLabel* reason_;
  QPushButton* live_;
  NumberBox* exposure_;
  PictureView* picture_;
  QImage pattern_;
  std::string chosen_;
  Task loader_;
};

}  // namespace sheetlight::ui
