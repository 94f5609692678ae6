#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <functional>
#include <vector>

#include "ui/session/scan_choices.hpp"

namespace sheetlight::ui {

class Document;
class NumberBox;
class Section;
class Session;

/// A control for each of the session's ScanChoices.
class ScanSettingsPanel : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScanSettingsPanel)

 public:
  ScanSettingsPanel(const Document& document, Session& session);

 private:
  /// Where a value lies in the choices.
  template <class T>
  using Field = T& (*)(ScanChoices&);

  Section* make_motion();
  Section* make_stripe();
  Section* make_limits();
  Section* make_pictures();
  Section* make_stage();

  template <class T>
  NumberBox* bind(NumberBox* box, Field<T> field);
  /// Reads `none` while it is left empty.
  template <class T>
  QWidget* bind_optional(const QString& none, double lowest, double highest, Field<std::optional<T>> field);
  template <class T>
  QWidget* bind_choice(const QStringList& names, Field<T> field);
  QWidget* bind_switch(const QString& text, const QString& tooltip, Field<bool> field);
  QWidget* bind_path(const QString& title, bool folder, Field<std::string> field);

  void edit(const std::function<void(ScanChoices&)>& change);
  void follow_session();
  [[nodiscard]] QString travel_unit() const;

  const Document& document_;
  Session& session_;
  std::vector<std::function<void(ScanChoices&)>> showers_;  // each shows one value in its control
};

}  // namespace sheetlight::ui
