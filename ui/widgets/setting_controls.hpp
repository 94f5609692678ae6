#pragma once

#include <QObject>
#include <functional>
#include <vector>

#include "core/base/binding.hpp"
#include "ui/widgets/controls.hpp"

namespace sheetlight::ui {

/// Makes the controls of settings. Each writes to its binding's variable, which must outlive it, and is named
/// by its setting's key.
class SettingControls : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;

  /// A row for each, with its label and tooltip.
  void add(Section& section, const Bindings& bindings);
  QWidget* add(Section& section, const Binding& binding);
  /// The control alone.
  QWidget* make(const Binding& binding);

  /// Shows the variables again, after something else has changed them.
  void refresh() const;
  /// What stands behind positions: "mm" or "°". It shows at the next refresh().
  void set_travel_unit(const QString& unit) { travel_unit_ = unit; }

  /// The help, with the unit.
  static QString tooltip(const Setting& setting);

 signals:
  /// The user has changed a variable.
  void edited();
  /// What the user typed cannot be used, and the variable is as it was.
  void refused(const QString& message);

 private:
  QWidget* make_switch(const Binding& binding);
  QWidget* make_choices(const Binding& binding);
  QWidget* make_numbers(const Binding& binding);
  QWidget* make_line(const Binding& binding);
  QWidget* make_path(const Binding& binding);
  void store(const Binding& binding, const QString& typed, const std::function<Json()>& value);
  [[nodiscard]] QString unit_of(const Setting& setting) const;

  std::vector<std::function<void()>> showers_;
  QString travel_unit_;
};

/// A row with a setting's label and tooltip, for a control that is made by hand.
void add_row(Section& section, const Setting& setting, QWidget* control);

}  // namespace sheetlight::ui
