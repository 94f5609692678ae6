#pragma once

#include <QCoreApplication>
#include <QWidget>
#include <functional>

namespace sheetlight::ui {

class Banner;
class CloudView;
class Document;
class Task;

/// Deletes the selected scan's points inside or outside the view's lasso. Shown while the lasso is in use.
class LassoBar : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(LassoBar)

 public:
  LassoBar(Document& document, CloudView& view, Task& task, Banner& banner);

 private:
  void delete_points(bool inside);

  Document& document_;
  CloudView& view_;
  Task& task_;
  Banner& banner_;
};

}  // namespace sheetlight::ui
