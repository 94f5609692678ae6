#pragma once

#include <QCoreApplication>
#include <QTimer>
#include <QWidget>
#include <functional>

#include "ui/session/session.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace sheetlight::ui {

class Banner;
class NumberBox;
class Section;

/// Connects a GRBL or Marlin stage, moves it by hand and switches its lasers.
class StagePanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(StagePanel)

 public:
  /// With `remember`, the connection's settings are kept in the user's settings.
  StagePanel(Session& session, bool remember);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* make_setup();
  QWidget* make_controls();
  void recall_fields();
  /// Throws UsageError.
  [[nodiscard]] StageSettings settings() const;
  void toggle_connection();
  void request(const std::function<void(Stage&)>& action);
  void follow_stage();
  void follow_status();

  Session& session_;
  bool remember_;
  Banner* banner_;
  QWidget* setup_ = nullptr;
  QLineEdit* port_ = nullptr;
  NumberBox* baud_ = nullptr;
  QComboBox* firmware_ = nullptr;
  QComboBox* axis_ = nullptr;
  NumberBox* scale_ = nullptr;
  NumberBox* speed_ = nullptr;
  QLineEdit* lowest_ = nullptr;
  QLineEdit* highest_ = nullptr;
  QLineEdit* switches_ = nullptr;
  QPushButton* connect_ = nullptr;
  QWidget* controls_ = nullptr;
  QWidget* by_hand_ = nullptr;
  QLabel* position_ = nullptr;
  QLabel* condition_ = nullptr;
  std::vector<QCheckBox*> lasers_;
  std::string fault_told_;
  QTimer timer_;
  Worker worker_;
};

}  // namespace sheetlight::ui
