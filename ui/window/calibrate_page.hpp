#pragma once

#include <QWidget>

#include "ui/session/session.hpp"

namespace sheetlight::ui {

class WizardPage;

/// Holds the wizard, lends it the session's source while it is in view, and takes the rig that it saves.
class CalibratePage : public QWidget {
  Q_OBJECT

 public:
  /// `session_file` is as for WizardPage.
  CalibratePage(const Document& document, Session& session, Path session_file);

  /// Activate it only between scans. The wizard is made at the first time.
  void set_active(bool active);
  [[nodiscard]] bool has_unsaved_work() const;

 signals:
  void finished();
  void unsaved_work_changed();

 private:
  void hand_over();

  const Document& document_;
  Session& session_;
  Path session_file_;
  WizardPage* wizard_ = nullptr;
  bool active_ = false;
  bool source_is_stale_ = true;
  bool rig_is_stale_ = true;
};

}  // namespace sheetlight::ui
