#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>
#include <functional>

#include "ui/session/session.hpp"
#include "ui/widgets/setting_controls.hpp"

class QCheckBox;

class QLabel;
class QLineEdit;
class QPushButton;

namespace sheetlight::ui {

class Banner;

/// Connects a GRBL, Marlin or Ciclop stage, moves it by hand and switches its lasers.
class StagePanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StagePanel)

 public:
  /// Its messages lie over `picture`. With `remember`, the connection's settings are kept in the user's
  /// settings.
  StagePanel(Session& session, QWidget& picture, bool remember);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* make_setup();
  QWidget* make_controls();
  void recall_fields();
  void toggle_connection();
  void request(const std::function<void(Stage&)>& action);
  void follow_stage();
  void show_units();
  void follow_status();

  Session& session_;
  bool remember_;
  Banner* banner_;
  StageSettings settings_;
  SettingControls fields_;
  QWidget* setup_ = nullptr;
  QLineEdit* port_ = nullptr;
  QPushButton* connect_ = nullptr;
  QWidget* controls_ = nullptr;
  QWidget* by_hand_ = nullptr;
  NumberBox* jog_ = nullptr;
  NumberBox* target_ = nullptr;
  QLabel* position_ = nullptr;
  QLabel* condition_ = nullptr;
  std::vector<QCheckBox*> lasers_;
  std::string fault_told_;
  QTimer timer_;
  Worker worker_;
};

}  // namespace sheetlight::ui
