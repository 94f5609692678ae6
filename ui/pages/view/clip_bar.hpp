#pragma once

#include <QCoreApplication>
#include <QWidget>

class QComboBox;

namespace sheetlight::ui {

class CloudView;
class NumberBox;

/// The axis and the place of the plane beyond which the view hides the part. Shown while there is one.
class ClipBar : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ClipBar)

 public:
  explicit ClipBar(CloudView& view);

  /// Puts the plane through the middle of what is shown, or takes it away.
  void set_clipping(bool on);

 private:
  void follow_plane();

  CloudView& view_;
  QComboBox* axis_;
  NumberBox* position_;
};

}  // namespace sheetlight::ui
