#pragma once

#include <QWidget>
#include <optional>

class QLabel;
class QProgressBar;
class QPushButton;
class QSlider;

namespace sheetlight::ui {

class Document;
class Plot;
class Session;
class StripeView;

/// The console: the picture, the profile and one column's intensity beside the growing cloud.
class ScanPage : public QWidget {
  Q_OBJECT

 public:
  ScanPage(Document& document, Session& session);

  /// Where the window puts the ViewPanel.
  [[nodiscard]] QWidget& view_slot() const { return *view_slot_; }

  /// For the latest part's verdict, in large letters.
  [[nodiscard]] QLabel& verdict_badge() const { return *verdict_; }

 signals:
  void rig_wanted();
  void inspection_wanted();
  void export_wanted();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* make_pictures();
  QWidget* make_transport();
  void follow_state();
  void follow_progress();
  void follow_picture();
  void plot_intensity();

  Document& document_;
  Session& session_;
  QWidget* view_slot_;
  StripeView* stripe_ = nullptr;
  Plot* profile_ = nullptr;
  Plot* intensity_ = nullptr;
  QWidget* scrubber_ = nullptr;
  QSlider* slider_ = nullptr;
  QLabel* frame_ = nullptr;
  QPushButton* start_ = nullptr;
  QPushButton* pause_ = nullptr;
  QPushButton* stop_ = nullptr;
  QPushButton* rig_ = nullptr;
  QProgressBar* progress_ = nullptr;
  QLabel* hint_ = nullptr;
  QLabel* verdict_ = nullptr;
  QWidget* onward_ = nullptr;
  std::optional<int> line_;  // the middle one until the user chooses
};

}  // namespace sheetlight::ui
