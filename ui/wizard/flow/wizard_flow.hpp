#pragma once

#include <QHash>
#include <QObject>
#include <QTimer>
#include <functional>

#include "calibration/wizard/session.hpp"
#include "core/profile/profile_options.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/task.hpp"
#include "ui/wizard/flow/watcher.hpp"

namespace sheetlight {
class Stage;
}

namespace sheetlight::ui {

/// Drives a calibration session for the wizard's panels: live pictures, slow work and the session file. While
/// task() is busy the session must not be changed.
class WizardFlow : public QObject {
  Q_OBJECT

 public:
  enum class Mode { Folders, Live, Demo };

  WizardFlow(std::shared_ptr<Backend> backend, Path session_file, QObject* parent = nullptr);
  ~WizardFlow() override;

  void set_source(std::shared_ptr<FrameSource> source);
  void use_demo();
  void set_stage(std::shared_ptr<Stage> stage);
  void set_stripe_options(const std::optional<ProfileOptions>& options) { stripe_options_ = options; }
  void set_active(bool active);

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] const calibration::Session& session() const { return session_; }
  [[nodiscard]] Task& task() { return task_; }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const std::shared_ptr<Backend>& backend() const { return backend_; }
  [[nodiscard]] const std::shared_ptr<FrameSource>& source() const { return source_; }
  [[nodiscard]] const std::shared_ptr<Stage>& stage() const { return stage_; }
  [[nodiscard]] const std::optional<ProfileOptions>& stripe_options() const { return stripe_options_; }
  /// Null in Mode::Folders.
  [[nodiscard]] const std::shared_ptr<Watcher>& watcher() const { return watcher_; }
  [[nodiscard]] const std::optional<Sight>& sight() const { return sight_; }
  /// Whether the views or the kept camera are of another camera than the live one.
  [[nodiscard]] bool camera_changed() const;

  /// Changes the session, tells the panels and keeps it in the session file.
  void edit(const std::function<void(calibration::Session&)>& change);
  void start_over(Rig kept = {});
  [[nodiscard]] bool can_resume() const { return resumable_; }
  void resume();
  /// Also begins what the step can do by itself.
  void go_to(calibration::Step step);
  void select_laser(int laser);

  [[nodiscard]] bool capturing() const { return capturing_; }
  void set_capturing(bool on);
  /// Why the live picture cannot be captured; empty when it can.
  [[nodiscard]] QString capture_obstacle() const;
  void capture();
  /// Replaces the step's views, and solves. `twins` may be empty.
  void load_folder(const Path& pictures, const Path& twins = {});
  /// Of a view captured live since the page was made, and no larger than a screen needs; otherwise null.
  [[nodiscard]] QImage captured_picture(const std::string& view_name) const;
  void solve();

  void set_exposure_us(double exposure_us);
  [[nodiscard]] const calibration::Reference& reference() const { return reference_; }
  void set_reference(const calibration::Reference& reference);
  [[nodiscard]] bool laser_lit() const { return laser_lit_; }
  void light_laser(bool on);
  /// After each captured view of the motion the stage moves on by the expected step.
  void set_stage_follows(bool on) { stage_follows_ = on; }

  void save(const Path& path);

 signals:
  void changed();
  void sighted();
  void solved();
  /// The session has entered its step, and nothing is running.
  void entered();
  void message(Banner::Kind kind, const QString& text);
  void saved(const sheetlight::Rig& rig, const sheetlight::Path& path);

 private:
  void use_bench(Mode mode, std::unique_ptr<Bench> bench);
  void begin_step();
  void refresh();
  void poll();
  void keep_session();
  void ask_stage(const std::function<void(Stage&)>& request);
  [[nodiscard]] QString picture_key(const std::string& view_name) const;

  std::shared_ptr<Backend> backend_;
  Path session_file_;
  std::shared_ptr<FrameSource> source_;
  std::shared_ptr<Stage> stage_;
  std::optional<ProfileOptions> stripe_options_;
  std::shared_ptr<Watcher> watcher_;
  Mode mode_ = Mode::Folders;
  calibration::Session session_;
  calibration::Reference reference_;
  std::optional<double> exposure_us_;
  std::optional<Sight> sight_;
  std::uint64_t cue_ = 0;
  QHash<QString, QImage> pictures_;
  bool active_ = false;
  bool capturing_ = false;
  bool resumable_ = false;
  bool laser_lit_ = false;
  bool stage_follows_ = false;
  QTimer timer_;
  std::unique_ptr<Task> keeper_;
  Task task_;
};

}  // namespace sheetlight::ui
