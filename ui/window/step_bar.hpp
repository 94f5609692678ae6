#pragma once

#include <QWidget>
#include <array>

#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// The six steps in their order, after the first screen.
enum class Page { Start, Connect, Calibrate, Scan, Inspect, Export, Run };

/// The path through a job, with a word under each step on how it stands.
class StepBar : public QWidget {
  Q_OBJECT

 public:
  StepBar();

  void set_current(Page page);
  void set_note(Page page, const QString& note, Colour tint = Colour::MutedText);
  /// Puts a control at the far end.
  void add_tool(QWidget* tool);

 signals:
  void chosen(sheetlight::ui::Page page);

 private:
  class Step;
  std::array<Step*, 6> steps_{};
};

}  // namespace sheetlight::ui
