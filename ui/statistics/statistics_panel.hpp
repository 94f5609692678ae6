#pragma once

#include <QTabWidget>
#include <QTimer>
#include <vector>

#include "core/statistics/process.hpp"

namespace sheetlight::ui {

class FailuresTab;
class ProcessTab;
class StudyTab;

/// The statistics of a run of parts, and the guided gauge studies.
class StatisticsPanel : public QTabWidget {
  Q_OBJECT

 public:
  /// The charts hold this many of the latest parts.
  static constexpr std::size_t kMostParts = 2000;

  explicit StatisticsPanel(QWidget* parent = nullptr);

  /// The oldest first. None of them is a study's reading.
  void set_parts(std::vector<PartValues> parts);
  /// A part that has just been judged. A study that is under way takes it as its next reading.
  void add_part(const PartValues& part);

 private:
  void show_parts();

  std::vector<PartValues> parts_;
  ProcessTab* process_;
  FailuresTab* failures_;
  StudyTab* study_;
  QTimer redraw_;
};

}  // namespace sheetlight::ui
