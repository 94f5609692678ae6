#include "ui/window/dialogs.hpp"

#include <QComboBox>
#include <QCoreApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>

#include "core/cloud/read_settings.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/setting_controls.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

struct Dialogs {
  Q_DECLARE_TR_FUNCTIONS(Dialogs)
};

/// Enter gives the first answer. The dismissal only closes the dialog.
void open_dialog(QWidget* parent, const QString& heading, QWidget* body, int width_digits,
                 const std::vector<Answer>& answers, const QString& dismissal) {
  auto* dialog = named("dialog", new QDialog(parent));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QCoreApplication::applicationName());
  QPushButton* dismiss = named("dialog_dismiss", make_button(dismissal));
  QObject::connect(dismiss, &QPushButton::clicked, dialog, &QDialog::reject);
  QWidget* buttons = row({nullptr, dismiss}, 0, 8);
  QPushButton* first = dismiss;
  for (std::size_t i = answers.size(); i-- > 0;) {
    QPushButton* button = make_button(answers[i].label, {}, i == 0 ? Role::Primary : Role::Plain);
    button->setObjectName(QString("dialog_answer_%1").arg(i));
    buttons->layout()->addWidget(button);
    if (i == 0) first = button;
    QObject::connect(button, &QPushButton::clicked, dialog, [dialog, action = answers[i].action] {
      dialog->accept();
      action();
    });
  }
  QLayout* layout =
      lay_out(dialog, QBoxLayout::TopToBottom, 22, 14, {make_label(heading, Role::Title), body, buttons});
  const int width = dialog->fontMetrics().horizontalAdvance('0') * width_digits;
  // Enter in a field presses the default button, and Qt would pick the one that cancels.
  first->setDefault(true);
  dialog->setFocusProxy(first);
  dialog->ensurePolished();
  dialog->resize(width, layout->totalHeightForWidth(width));
  dialog->open();
  dialog->setFocus();
}

}  // namespace

void ask_question(QWidget* parent, const QString& question, const QString& detail,
                  const std::vector<Answer>& answers) {
  open_dialog(parent, question, make_label(detail, Role::Muted), 58, answers, Dialogs::tr("Cancel"));
}

void ask_how_to_read(QWidget* parent, const Path& path, bool table,
                     const std::function<void(const CloudReading&)>& then) {
  QComboBox* unit = named("import_unit", make_choice({}));
  unit->addItem(Dialogs::tr("Millimetres"), 1.0);
  unit->addItem(Dialogs::tr("Metres"), 1000.0);
  unit->addItem(Dialogs::tr("Centimetres"), 10.0);
  unit->addItem(Dialogs::tr("Micrometres"), 0.001);
  unit->addItem(Dialogs::tr("Inches"), 25.4);
  auto* form = new Section(Dialogs::tr("Import options"));
  form->add(Dialogs::tr("Unit"), unit, Dialogs::tr("Of the lengths in the file. They become millimetres."));

  const auto options = std::make_shared<ReadOptions>();
  auto* controls = new SettingControls(form);
  if (table) controls->add(*form, bind_table_settings(*options));
  controls->add(*form, bind_height_settings(*options));
  QLabel* refusal = make_label({}, Role::Warning);
  QObject::connect(controls, &SettingControls::refused, refusal, &QLabel::setText);
  QObject::connect(controls, &SettingControls::edited, refusal, &QLabel::clear);
  const auto answer = [=] { then({unit->currentData().toDouble(), *options}); };
  open_dialog(parent, Dialogs::tr("Import %1").arg(path_text(path.filename())), column({form, refusal}), 62,
              {{Dialogs::tr("Import"), answer}}, Dialogs::tr("Cancel"));
}

void show_checks(QWidget* parent, const std::vector<Check>& checks) {
  // In the order of Check::Verdict.
  const std::array words{Dialogs::tr("%1: good"), Dialogs::tr("%1: a note"), Dialogs::tr("%1: a problem")};
  constexpr std::array kRoles{Role::Pass, Role::Warning, Role::Fail};
  QWidget* body = column({}, 0, 12);
  for (const Check& check : checks) {
    const auto verdict = static_cast<std::size_t>(check.verdict);
    QWidget* entry = column({make_label(words.at(verdict).arg(to_qt(check.name)), kRoles.at(verdict)),
                             make_label(to_qt(check.finding))},
                            0, 3);
    body->layout()->addWidget(entry);
    if (check.fix.empty()) continue;
    auto* fix = new QLineEdit(to_qt(check.fix));
    fix->setReadOnly(true);
    fix->setCursorPosition(0);
    fix->setToolTip(Dialogs::tr("Copy this command into a terminal to fix it"));
    entry->layout()->addWidget(fix);
  }
  open_dialog(parent, Dialogs::tr("This computer"), body, 84, {}, Dialogs::tr("Close"));
}

void show_about(QWidget* parent) {
  open_dialog(parent, Dialogs::tr("Sheetlight %1").arg(QCoreApplication::applicationVersion()),
              make_label(Dialogs::tr("A real-time laser-line 3D scanner, under the Apache License 2.0.")), 58,
              {}, Dialogs::tr("Close"));
}

}  // namespace sheetlight::ui
