#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <array>

namespace sheetlight::ui {

class Banner;
class CloudView;
class Document;
class NumberBox;
class Session;
class Task;

/// The faces of the view's crop box as numbers, and what can be done with it. Shown while there is a box.
class CropBar : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(CropBar)

 public:
  CropBar(Document& document, Session& session, CloudView& view, Task& task, Banner& banner);

 private:
  void follow_box();
  void crop();

  Document& document_;
  Session& session_;
  CloudView& view_;
  Task& task_;
  Banner& banner_;
  std::array<NumberBox*, 6> limits_{};  // the least and greatest x, y and z
};

}  // namespace sheetlight::ui
