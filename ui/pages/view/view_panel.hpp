#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "ui/view/cloud_view.hpp"
#include "ui/widgets/task.hpp"

class QComboBox;
class QMenu;
class QToolButton;

namespace sheetlight::ui {

class Banner;
class ClipBar;
class Document;
class Session;

/// The 3D view with its tools, kept in step with the document and the running scan. There is one, which
/// moves from page to page so that its points are uploaded once.
class ViewPanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ViewPanel)

 public:
  ViewPanel(Document& document, Session& session, bool remember);

  [[nodiscard]] CloudView& view() const { return *view_; }
  /// The standard views and display options, with their shortcuts.
  [[nodiscard]] QMenu& menu() const { return *menu_; }
  /// Whether the camera and the laser's sheet belong on the present page.
  void set_rig_wanted(bool wanted);
  [[nodiscard]] bool busy() const { return task_.busy(); }

 private:
  QWidget* make_toolbar(ClipBar& clip_bar);
  void fill_menu(bool remember);
  void follow_scans();
  void follow_rig();

  Document& document_;
  Session& session_;
  CloudView* view_;
  QMenu* menu_;
  Banner* banner_;
  QComboBox* colours_ = nullptr;
  QToolButton* crop_tool_ = nullptr;
  QToolButton* lasso_tool_ = nullptr;
  QToolButton* clip_tool_ = nullptr;
  bool rig_wanted_ = false;
  bool rig_enabled_ = true;
  Task task_;
};

}  // namespace sheetlight::ui
