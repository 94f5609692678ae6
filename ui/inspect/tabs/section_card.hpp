#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

class QLabel;

namespace sheetlight::ui {

class Plot;

/// The profile where the view's section plane cuts the selected scan. Hidden while there is no plane.
class SectionCard : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(SectionCard)

 public:
  explicit SectionCard(const Workbench& bench);

  /// Of the slice; 0 takes it from the points' spacing.
  void set_thickness(double thickness_mm);

 private:
  void follow_plane();
  void save();

  Workbench bench_;
  Plot* plot_;
  QLabel* size_;
  QWidget* save_;
  std::vector<Eigen::Vector3f> points_mm_;
  double thickness_mm_ = 0;
  Task task_;
};

}  // namespace sheetlight::ui
