#pragma once

#include <QString>
#include <functional>
#include <vector>

#include "acquisition/camera/doctor.hpp"
#include "core/cloud/cloud_file.hpp"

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

/// What a cloud's file does not say about itself.
struct CloudReading {
  double mm_per_unit = 1;
  ReadOptions table;
};

/// Asks for the unit, the scale of heights and, of a text `table`, the decimal mark and the columns.
void ask_how_to_read(QWidget* parent, const Path& path, bool table,
                     const std::function<void(const CloudReading&)>& then);

/// What `sheetlight doctor` prints.
void show_checks(QWidget* parent, const std::vector<Check>& checks);

void show_about(QWidget* parent);

}  // namespace sheetlight::ui
