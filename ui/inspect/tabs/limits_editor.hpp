#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <array>

#include "ui/inspect/workbench.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace sheetlight::ui {

class ItemSettings;
class NumberBox;

/// One measurement's name, quantities and limits.
class LimitsEditor : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(LimitsEditor)

 public:
  LimitsEditor(const Workbench& bench, QAction* remove);

  /// Shows it as it now is in the plan. Hidden when there is none of that name.
  void show_item(const std::string& name);

 private:
  /// In the order of the list.
  enum class Form { None, AboutNominal, Between, AtMost, AtLeast };

  [[nodiscard]] std::string quantity() const;
  [[nodiscard]] std::optional<Tolerance> stored_check() const;
  void set_locked(bool locked);
  void show_limits();
  void choose_form();
  void store(Form form, double first, double second);

  Inspector& inspector_;
  std::string name_;
  QLineEdit* name_edit_;
  QComboBox* quantities_;
  QComboBox* forms_;
  std::array<NumberBox*, 2> numbers_{};
  QLabel* joint_;
  QCheckBox* guard_;
  ItemSettings* settings_;
  QLabel* remarks_;
  std::pair<QWidget*, const QWidget*> passed_focus_{};  ///< From and to.
};

}  // namespace sheetlight::ui
