#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/surface/align.hpp"
#include "core/surface/clean.hpp"
#include "core/surface/mesh.hpp"
#include "ui/inspect/workbench.hpp"

class QCheckBox;

namespace sheetlight::ui {

class NumberBox;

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
  void clean(const CleanOptions& options);
  /// `pose_file` may be empty.
  void join(const Scan& fixed, const std::optional<AlignOptions>& options, const Path& pose_file, bool merge);
  void mesh(const MeshOptions& options);

  Workbench bench_;
  NumberBox* radius_ = nullptr;
  NumberBox* confidence_ = nullptr;
  NumberBox* margin_ = nullptr;
  QCheckBox* normals_ = nullptr;
  NumberBox* overlap_ = nullptr;
};

}  // namespace sheetlight::ui
