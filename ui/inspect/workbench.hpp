#pragma once

#include "ui/document/document.hpp"
#include "ui/inspect/inspector.hpp"
#include "ui/inspect/pointer.hpp"
#include "ui/view/cloud_view.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/setting_controls.hpp"

namespace sheetlight::ui {

/// What the panel's tabs share.
struct Workbench {
  Document& document;
  CloudView& view;
  Inspector& inspector;
  Pointer& pointer;
  Task& task;  ///< For cleaning, aligning, meshing and comparing, one at a time.
  Banner& banner;

  /// Why no tool can be used now; empty when one can.
  [[nodiscard]] QString obstacle() const;
  /// Calls `update` now, and whenever obstacle(), the scans, the plan or its results may have changed.
  void follow(QObject* owner, const std::function<void()>& update) const;

  /// Makes a tab's controls, whose refusals the banner shows.
  [[nodiscard]] SettingControls* make_controls(QObject* owner) const;
  /// Shows what a tool did, as a warning when it has any.
  void tell(const QString& message, const std::vector<std::string>& warnings) const;

  /// Puts a tool's result in place of the cloud that it started from. Throws Error if that has changed.
  void replace(const Scan& from, PointCloud cloud, const QString& action) const;
  /// Adds a cloud that was made from others, which stay in the list but are hidden.
  void derive(const std::vector<ScanId>& sources, const QString& name, PointCloud cloud,
              const QString& action) const;
};

}  // namespace sheetlight::ui
