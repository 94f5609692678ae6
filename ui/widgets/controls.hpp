#pragma once

#include <QDoubleSpinBox>
#include <QWidget>
#include <functional>

#include "ui/widgets/style/theme.hpp"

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

/// Shows or hides a field with its label. Keep wrapping text out of such a form: Qt 6.4 then gives the
/// height of a hidden row to one that took its place.
void show_form_row(const QFormLayout& form, QWidget* field, bool shown);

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

}  // namespace sheetlight::ui
