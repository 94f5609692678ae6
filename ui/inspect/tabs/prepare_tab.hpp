#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/surface/surface_settings.hpp"
#include "ui/inspect/workbench.hpp"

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
  QWidget* make_more();
  void clean();
  /// Without `options` the selected scan stays where it lies. `pose_file` may be empty.
  void join(const Scan& fixed, const std::optional<AlignOptions>& options, const Path& pose_file, bool merge);
  void mesh();
  /// Takes a setting's binding out of those that are left for More options.
  Binding take(const Setting& setting);

  Workbench bench_;
  CleanOptions cleaning_;
  AlignOptions aligning_;
  MeshOptions meshing_;
  SettingControls* controls_;
  Bindings unplaced_;
};

}  // namespace sheetlight::ui
