#pragma once

#include <QElapsedTimer>
#include <QWidget>
#include <array>
#include <functional>
#include <vector>

#include "ui/run/run_dialogs.hpp"
#include "ui/widgets/style/theme.hpp"
#include "ui/widgets/task.hpp"

class QLabel;
class QLineEdit;
class QPushButton;
class QTemporaryDir;
class QToolButton;

namespace sheetlight::ui {

class CheckTrend;
class CountTile;
class PartList;
class PartPicture;
class VerdictBoard;

struct RunPageOptions {
  std::function<std::shared_ptr<Backend>()> make_backend;
  std::function<Workshop()> workshop;
  /// Whether a line that was left locked is opened again, and goes on as it was.
  bool remember = false;
};

/// The line as its operator sees it.
class RunPage : public QWidget {
  Q_OBJECT

 public:
  explicit RunPage(RunPageOptions options);
  ~RunPage() override;

  [[nodiscard]] Station& station() { return station_; }
  /// Starts the demo belt, with a history that is not kept.
  void run_demo();

 signals:
  /// A job with a camera is open, which nothing else may hold now.
  void camera_wanted();
  void locked_changed(bool locked);
  /// For the bar of steps.
  void note_changed(const QString& note, sheetlight::ui::Colour tint);
  void cloud_chosen(const QString& name, const std::shared_ptr<const sheetlight::PointCloud>& cloud,
                    const sheetlight::Json& plan);
  void warned(const QString& message);
  void failed(const QString& message);
  void saved(const QString& message);

 protected:
  void showEvent(QShowEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QWidget* make_tools();
  QWidget* make_part_column();
  void follow_job();
  void follow_status();
  void follow_lock();
  void show_board();
  void show_latest();
  void show_earlier(const SharedPart& part);
  void ask_for_new_job();
  void ask_to_change_job();
  void export_history();

  RunPageOptions options_;
  std::unique_ptr<QTemporaryDir> demo_folder_;
  Station station_;
  QPushButton* start_;
  QLabel* state_;
  QToolButton* lock_ = nullptr;
  std::vector<QToolButton*> need_a_job_;
  std::vector<QToolButton*> need_the_password_;
  VerdictBoard* board_;
  std::array<CountTile*, 5> tiles_;
  PartPicture* picture_;
  PartList* list_;
  CheckTrend* trend_;
  QLineEdit* serial_;
  QPushButton* live_;
  QPushButton* inspect_;
  SharedPart shown_;
  bool shows_earlier_ = false;
  QElapsedTimer since_chosen_;
  bool was_locked_ = false;
  Task task_;
};

}  // namespace sheetlight::ui
