#pragma once

#include <QDoubleSpinBox>
#include <QWidget>
#include <functional>

#include "core/base/files.hpp"
#include "ui/widgets/theme.hpp"

class QAbstractButton;
class QComboBox;
class QFormLayout;
class QLabel;
class QPushButton;
class QToolButton;

namespace sheetlight::ui {

/// A number with its unit. It takes a decimal point or a decimal comma in any locale, reports a typed value
/// once it is complete, and ignores the wheel unless it has the focus.
class NumberBox : public QDoubleSpinBox {
  Q_OBJECT

 public:
  NumberBox(double lowest, double highest, int decimals, const QString& unit = {}, QWidget* parent = nullptr);

  /// Without valueChanged().
  void show_value(double value);

  QValidator::State validate(QString& text, int& position) const override;
  [[nodiscard]] double valueFromText(const QString& text) const override;
  [[nodiscard]] QSize minimumSizeHint() const override;
  [[nodiscard]] QSize sizeHint() const override;

 protected:
  void wheelEvent(QWheelEvent* event) override;

 private:
  [[nodiscard]] QString localised(QString text) const;
};

/// A heading that folds a form away.
class Section : public QWidget {
  Q_OBJECT

 public:
  explicit Section(const QString& heading, bool open = true, QWidget* parent = nullptr);

  [[nodiscard]] QFormLayout* form() const { return form_; }
  /// A labelled row. The tooltip, which should give the unit, goes on both.
  void add(const QString& label, QWidget* field, const QString& tooltip = {});
  /// A row of the full width.
  void add(QWidget* field);
  void set_open(bool open);

 private:
  QToolButton* header_;
  QFormLayout* form_;
};

/// Plain text that wraps.
QLabel* make_label(const QString& text, Role role = Role::Plain);
QPushButton* make_button(const QString& text, const QString& icon_name = {}, Role role = Role::Plain);
/// A list of choices that does not widen its panel.
QComboBox* make_choice(const QStringList& choices);
/// Puts `content` in a frameless area that scrolls up and down.
QWidget* make_scrolling(QWidget* content);

/// Disables a control and puts the reason in its tooltip; an empty reason makes it usable again.
void set_unavailable(QWidget* control, const QString& reason);
void set_unavailable(QAction* action, const QString& reason);

/// File dialogs that start in the folder used last. Each returns an empty path when it is dismissed.
/// `filters` is as for QFileDialog; a name typed without an extension gets the chosen filter's.
Path ask_file_to_open(QWidget* parent, const QString& title, const QString& filters);
Path ask_file_to_save(QWidget* parent, const QString& title, const QString& filters, const QString& name);
Path ask_folder(QWidget* parent, const QString& title);

}  // namespace sheetlight::ui
