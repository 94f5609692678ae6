#include "ui/run/run_form.hpp"

#include <QLineEdit>
#include <QPushButton>
#include <algorithm>

#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

RunForm::RunForm(QWidget* parent, const QString& title)
    : QDialog(parent), banner_(named("run_dialog_banner", new Banner)) {
  setObjectName("run_dialog");
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  connect(&controls, &SettingControls::refused, this, &RunForm::refuse);
}

void RunForm::present(QWidget* body, int width_digits, const QString& answer,
                      const std::function<void()>& confirm) {
  QPushButton* cancel = make_button(tr("Cancel"));
  QPushButton* ok = named("run_dialog_ok", make_button(answer, {}, Role::Primary));
  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  connect(ok, &QPushButton::clicked, this, [this, confirm] {
    try {
      confirm();
    } catch (const Error& error) {
      refuse(to_qt(error.what()));
    }
  });
  lay_out(this, QBoxLayout::TopToBottom, 20, 12,
          {make_label(windowTitle(), Role::Title), body, banner_, row({nullptr, cancel, ok}, 0, 8)});
  ok->setDefault(true);
  resize(fontMetrics().horizontalAdvance('0') * width_digits, 1);
  make_room();
  open();
  if (auto* first = body->findChild<QLineEdit*>()) first->setFocus();
}

void RunForm::refuse(const QString& why) {
  banner_->show_error(why);
  make_room();
}

void RunForm::make_room() {
  ensurePolished();
  layout()->invalidate();
  resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

}  // namespace sheetlight::ui
