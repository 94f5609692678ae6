#pragma once

#include <QString>
#include <functional>
#include <vector>

#include "acquisition/camera/doctor.hpp"

class QWidget;

/// The window's few dialogs. Each returns at once, so that a scan keeps being shown behind it.
namespace sheetlight::ui {

struct Answer {
  QString label;
  std::function<void()> action;
};

/// Offers the answers and Cancel. The first answer is the one that Enter gives.
void ask_question(QWidget* parent, const QString& question, const QString& detail,
                  const std::vector<Answer>& answers);

/// What `sheetlight doctor` prints.
void show_checks(QWidget* parent, const std::vector<Check>& checks);

void show_about(QWidget* parent);

}  // namespace sheetlight::ui
