#pragma once

#include <QWidget>
#include <memory>
#include <optional>

#include "core/base/files.hpp"
#include "core/geometry/rig.hpp"
#include "core/profile/profile_options.hpp"
#include "ui/wizard/refine_dialog.hpp"

namespace sheetlight {
class Backend;
class FrameSource;
class Stage;
}  // namespace sheetlight

namespace sheetlight::ui {

/// The calibration wizard: board, camera, laser, motion, verify, save.
///
/// Its controls have stable object names. On the demo rig the simulator presents the board and each step
/// captures and solves by itself, so a whole calibration is: press "wizard_next" whenever it is enabled
/// until "wizard_save" is visible, fill in the QLineEdit "wizard_path", press "wizard_save", and wait for
/// rig_saved().
class WizardPage : public QWidget {
  Q_OBJECT

 public:
  /// Unfinished work is kept in `session_file`, and offered again when a page finds it there. An empty path
  /// keeps none.
  WizardPage(std::shared_ptr<Backend> backend, Path session_file, QWidget* parent = nullptr);
  ~WizardPage() override;

  /// Where live pictures come from. With null the page works from folders.
  void set_source(std::shared_ptr<FrameSource> source);
  /// In place of a source: the simulator moves a board in front of the demo rig.
  void use_demo();
  /// With a stage the wizard switches the lasers and moves the board itself. May be null.
  void set_stage(std::shared_ptr<Stage> stage);
  /// How the scans that verify and refine find the stripe. With none, a recording's own hold, or the
  /// defaults.
  void set_stripe_options(const std::optional<ProfileOptions>& options);
  /// The window's rig and its file, if any: what the user may keep parts of, verify, export or refine.
  void set_rig(const std::optional<Rig>& rig, const Path& path = {});

  /// The scans at hand, which refining the axis then proposes.
  void offer_scans(const RefineChoices& scans);

  /// While it is active the page starts, reads and stops the source on a thread of its own, so nothing else
  /// may. It starts inactive; on return from set_active(false) the source is stopped.
  void set_active(bool active);

  /// Views or results that no rig file holds yet.
  [[nodiscard]] bool has_unsaved_work() const;

 signals:
  /// A rig was written, and should become the window's.
  void rig_saved(const sheetlight::Rig& rig, const sheetlight::Path& path);
  /// Refining found where the second of two scans starts, when the first starts at 0.
  void start_angle_found(const sheetlight::ui::RefineChoices& scans, double angle_deg);
  void unsaved_work_changed(bool unsaved);
  /// After saving, the user asked to go on to scanning.
  void finished();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sheetlight::ui
