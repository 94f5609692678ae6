#pragma once

#include <QWidget>

#include "ui/document/document.hpp"
#include "ui/widgets/task.hpp"

class QCheckBox;
class QComboBox;
class QLabel;

namespace sheetlight::ui {

class Banner;
class NumberBox;
class Section;

/// Writes the selected scan, or all that are shown, in any of the formats that `sheetlight convert` knows.
class ExportPanel : public QWidget {
  Q_OBJECT

 public:
  explicit ExportPanel(const Document& document);

  /// Adds a button for another thing that can be written.
  void add_extra(QAction* action);

  /// Empty when there is something to export in the chosen format; otherwise the reason.
  [[nodiscard]] QString why_not() const;
  /// Asks for the file, then writes it.
  void ask_and_export();
  /// The extension chooses the format. Ends in exported() or failed().
  void export_to(const Path& path);
  /// The same for the selected scan, whatever the panel's choices are.
  void export_selected(const Path& path);
  [[nodiscard]] bool busy() const { return task_.busy(); }

 signals:
  void exported(const QString& message);
  /// The panel shows both messages too, but may be hidden.
  void failed(const QString& message);

 private:
  struct Job;

  void start(Job job);
  [[nodiscard]] std::vector<std::shared_ptr<const PointCloud>> chosen_clouds() const;
  void follow();

  const Document& document_;
  Section* settings_;
  QComboBox* scope_;
  QComboBox* format_;
  QLabel* about_;
  QCheckBox* ascii_;
  NumberBox* cell_;
  NumberBox* frame_;
  NumberBox* laser_;
  QWidget* button_;
  QLabel* reason_;
  QWidget* extras_;
  Banner* banner_;
  Task task_;
};

}  // namespace sheetlight::ui
