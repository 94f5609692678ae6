#pragma once

#include <QCoreApplication>
#include <QDialog>
#include <array>
#include <memory>

#include "core/base/files.hpp"
#include "core/image/image.hpp"
#include "core/scan/backend.hpp"
#include "ui/widgets/task.hpp"

class QComboBox;
class QPushButton;

namespace sheetlight::ui {

class Banner;
class NumberBox;
class PictureView;
class Section;

/// What the commands circles, match, difference and statistics do, with the result in view.
class PictureTools : public QDialog {
  Q_DECLARE_TR_FUNCTIONS(PictureTools)

 public:
  PictureTools(std::shared_ptr<Backend> backend, QWidget* parent);

 private:
  QWidget* make_input(std::size_t number);
  void follow_tool();
  void compute();
  void save();

  std::shared_ptr<Backend> backend_;
  Section* form_;
  QComboBox* tool_;
  std::array<QPushButton*, 2> inputs_{};
  std::array<Path, 2> paths_;
  std::array<NumberBox*, 2> radii_;
  QWidget* radii_row_;
  NumberBox* features_;
  PictureView* picture_;
  Banner* banner_;
  QPushButton* save_;
  std::shared_ptr<const Image> result_;
  Task task_;
};

}  // namespace sheetlight::ui
