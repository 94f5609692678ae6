#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/inspect/workbench.hpp"

namespace sheetlight {
struct CleanOptions;
}

namespace sheetlight::ui {

/// Cleans, aligns and meshes the selected scan.
class PrepareTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(PrepareTab)

 public:
  explicit PrepareTab(const Workbench& bench);

 private:
  QWidget* make_cleaning();
  QWidget* make_aligning();
  QWidget* make_meshing();
  void clean(const CleanOptions& options);
  void align(const Scan& fixed, bool merge, bool allow_ambiguous);
  void mesh(bool watertight, double size_mm);

  Workbench bench_;
};

}  // namespace sheetlight::ui
