#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/statistics/process.hpp"
#include "core/statistics/study_guide.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTreeWidget;

namespace sheetlight::ui {

class Banner;
class NumberBox;
class Section;

/// Leads through a type 1 or an R&R study on the parts that the gauge judges, or evaluates a table.
class StudyTab : public QWidget {
  Q_OBJECT

 public:
  StudyTab();

  void set_checks(std::span<const CheckSeries> checks);
  /// Whether a study was waiting for a reading, and so the part was the study's.
  bool take(const PartValues& part);

 private:
  [[nodiscard]] bool type_one() const;
  [[nodiscard]] bool waiting() const { return guide_ && guide_->next() != nullptr; }
  [[nodiscard]] StudyOptions chosen_options() const;
  void start_or_cancel();
  void open_table();
  void save(const Path& path, const std::function<void(const Path&)>& write);
  /// Shows what `action` throws in the banner, and then the state.
  void attempt(const std::function<void()>& action);
  void show_state();

  std::vector<SpecLimits> limits_;  ///< For each check that is listed.
  std::optional<StudyGuide> guide_;
  StudyOptions options_;
  std::string subject_;
  std::optional<GaugeStudy> study_;

  Section* setup_;
  QComboBox* kind_;
  QComboBox* check_;
  QLineEdit* operators_;
  NumberBox* parts_;
  NumberBox* trials_;
  NumberBox* reference_;
  NumberBox* repeats_;
  QPushButton* start_;
  QPushButton* open_;
  QPushButton* undo_;
  QPushButton* save_readings_;
  QPushButton* save_report_;
  QLabel* prompt_;
  Banner* banner_;
  QTreeWidget* lines_;
};

}  // namespace sheetlight::ui
