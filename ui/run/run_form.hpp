#pragma once

#include <QCoreApplication>
#include <QDialog>
#include <functional>

#include "ui/widgets/setting_controls.hpp"

namespace sheetlight::ui {

class Banner;

/// A form that stays open, and says why, while what it holds is refused. It deletes itself when it closes.
class RunForm : public QDialog {
  Q_DECLARE_TR_FUNCTIONS(RunDialogs)

 public:
  RunForm(QWidget* parent, const QString& title);

  /// `confirm` may throw Error, and closes the dialog itself.
  void present(QWidget* body, int width_digits, const QString& answer, const std::function<void()>& confirm);
  void refuse(const QString& why);

  SettingControls controls;

 private:
  void make_room();

  Banner* banner_;
};

}  // namespace sheetlight::ui
