#pragma once

#include <QImage>
#include <QObject>
#include <QTimer>
#include <functional>
#include <memory>
#include <optional>

#include "acquisition/sources/open_source.hpp"
#include "jobs/scan/prepare_scan.hpp"
#include "ui/document/document.hpp"
#include "ui/session/worker.hpp"

namespace sheetlight {
class Stills;
}  // namespace sheetlight

namespace sheetlight::ui {

/// A source to open, and what to do with it.
struct Connection {
  QString name;  ///< As open_source() takes it.

  /// Otherwise the source's own rig is used, or the one used with it last time, or the one in use now.
  std::optional<Path> rig;
  /// Changes the settings that are remembered for the source.
  std::function<void(ScanSettings&)> adjust;
  bool start = false;
  /// Makes the source, in place of open_source().
  std::function<std::shared_ptr<FrameSource>()> make;
};

/// The latest picture and what was found in it.
struct LatestPicture {
  std::shared_ptr<const ScanPreview> found;  ///< Null when there is no picture.
  QImage picture;
};

/// The instrument without its widgets: the back end, the source, the stage and the running scan. Whatever
/// could block is done on a worker, and the engine is only ever polled.
class Session : public QObject {
  Q_OBJECT

 public:
  enum class State { Disconnected, Connecting, Ready, Starting, Scanning, Paused, Finishing };
  using BackendMaker = std::function<std::shared_ptr<Backend>()>;

  /// With `remember`, each source's settings and rig file are kept in the user's settings.
  Session(Document& document, BackendMaker make_backend, bool remember, QObject* parent = nullptr);
  ~Session() override;

  void open(const Connection& connection);
  void reopen();
  void close();

  /// Empty when start() would start; otherwise the reason, in plain words.
  [[nodiscard]] QString why_not_start() const;
  /// Also resumes.
  void start();
  void pause();
  /// Keeps what was scanned.
  void stop();

  /// Stops reading the source, then calls `ready`. Until take_back(), the borrower may start it.
  void lend_source(const std::function<void()>& ready);
  void take_back_source();
  /// Runs `work` on another thread with the source stopped, between scans. `done` gets its warnings.
  /// When scans drive the stage and no laser is lit, theirs are lit meanwhile. What it changes on the camera
  /// is kept as by set_camera().
  void tune(std::function<std::vector<std::string>(FrameSource&)> work,
            const std::function<void(std::vector<std::string>)>& done, const Worker::Failed& failed);
  /// Sets the camera, and keeps what it took in settings(), for the next connection and the project.
  void set_camera(const CameraSettings& asked, const std::function<void(std::vector<std::string>)>& done,
                  const Worker::Failed& failed);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool scanning() const { return state_ > State::Ready; }
  /// Null until it has been chosen.
  [[nodiscard]] const std::shared_ptr<Backend>& backend() const { return backend_; }
  /// Null while disconnected.
  [[nodiscard]] const std::shared_ptr<FrameSource>& source() const { return source_; }
  [[nodiscard]] const SourceInfo& source_info() const { return info_; }
  /// The latest, also after it was lost.
  [[nodiscard]] const Connection& connection() const { return connection_; }

  [[nodiscard]] const std::shared_ptr<Stage>& stage() const { return stage_; }
  void set_stage(std::shared_ptr<Stage> stage);

  [[nodiscard]] const ScanSettings& settings() const { return settings_; }
  /// How the stripe is found changes at once; the rest, from the next scan.
  void set_settings(const ScanSettings& settings);

  /// Whether a scan would take a further source with that laser, if one were named.
  [[nodiscard]] bool may_add_source(int laser) const;

  [[nodiscard]] const std::optional<Rig>& rig() const { return document_.rig(); }
  /// The file of the document's rig; empty when it came with the source or the project.
  [[nodiscard]] const Path& rig_path() const { return rig_path_; }
  void use_rig(const Rig& rig, const Path& path);

  /// Of the running or latest scan; before any, of the camera that is being watched.
  [[nodiscard]] const ScanStatus& status() const { return status_; }
  [[nodiscard]] bool status_is_of_scan() const { return status_is_of_scan_; }
  [[nodiscard]] const LatestPicture& latest() const { return latest_; }
  /// Null between scans.
  [[nodiscard]] const std::shared_ptr<ScanCloud>& live_cloud() const { return cloud_; }

  /// The pictures that show_still() can show; 0 for a camera.
  [[nodiscard]] std::int64_t still_count() const { return still_count_; }
  void show_still(std::int64_t number);

  /// Nothing is on its way from another thread.
  [[nodiscard]] bool idle() const { return !devices_.busy() && !pictures_.busy(); }

 signals:
  void backend_chosen();
  void state_changed();
  void source_changed();
  void stage_changed();
  void settings_changed();
  /// A project has set the camera.
  void camera_changed();
  /// About 30 times a second while frames flow.
  void polled();
  void picture_changed();
  void scan_began();
  /// Its points, if it has any, are in the document. failed() comes first when it ended badly.
  void scan_ended(bool complete);
  void warned(const QString& message);
  void failed(const QString& message);

 private:
  struct Opened;
  /// The background and the bad pixels.
  enum class Corrections { None, Chosen };

  void adopt(Opened opened);
  void adopt_project_settings();
  void edit_camera(const CameraSettings& asked, std::function<std::vector<std::string>(FrameSource&)> work,
                   const std::function<void(std::vector<std::string>)>& done, const Worker::Failed& failed);
  void adopt_project_camera(CameraSettings& camera);
  [[nodiscard]] std::optional<CameraSettings> camera_settings_for(const QString& name) const;
  void watch(Corrections corrections = Corrections::Chosen);
  void end_watch(const ScanStatus& status);
  void retire_scanner();
  void poll();
  void finish_scan();
  QString next_scan_name(bool complete);
  void present(std::function<std::shared_ptr<const ScanPreview>()> find);
  void refresh_still();
  void set_state(State state);
  void remember() const;
  [[nodiscard]] std::optional<Rig> rig_for_previews() const;
  [[nodiscard]] ScanDevices scan_devices() const;

  Document& document_;
  bool remember_;
  State state_ = State::Disconnected;
  std::shared_ptr<Backend> backend_;
  QString backend_failure_;
  Connection connection_;
  int connection_number_ = 0;  // tells replies for an earlier source from those for this one
  std::shared_ptr<FrameSource> source_;
  SourceInfo info_;
  bool lent_ = false;
  int watch_number_ = 0;  // only the latest watch() starts a scanner
  Corrections watching_with_ = Corrections::None;
  std::shared_ptr<Stage> stage_;
  ScanSettings settings_;
  QString settings_source_;                       // the source that `settings_` were last used with
  std::optional<CameraSettings> project_camera_;  // of a project that was opened without its camera
  Path rig_path_;
  bool rig_from_source_ = false;

  std::shared_ptr<Scanner> scanner_;
  std::shared_ptr<ScanCloud> cloud_;
  ScanStatus status_;
  bool status_is_of_scan_ = false;
  std::size_t warnings_told_ = 0;
  bool stop_wanted_ = false;
  int scan_count_ = 0;

  LatestPicture latest_;
  std::shared_ptr<const Stills> stills_;
  std::int64_t still_count_ = 0;
  std::int64_t still_number_ = 0;
  bool still_is_stale_ = false;

  QTimer timer_;
  Worker pictures_;
  Worker devices_;
};

}  // namespace sheetlight::ui
