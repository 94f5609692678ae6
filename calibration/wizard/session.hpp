#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calibration/solve/solve.hpp"
#include "calibration/wizard/capture.hpp"
#include "calibration/wizard/step.hpp"
#include "calibration/wizard/verify.hpp"
#include "core/scan/placing/camera_match.hpp"

namespace sheetlight::calibration {

/// The views of the camera, of one laser or of the motion.
struct ViewSet {
  Observations observations;
  std::vector<Path> pictures;    ///< Those that the views were read from, by View::index; none when live.
  std::optional<Report> report;  ///< Until the views or their settings change.

  [[nodiscard]] const std::vector<RejectedView>& rejected() const {
    return report ? report->rejected : observations.rejected;
  }
};

enum class StepState {
  Waiting,      ///< Nothing has been done.
  Collecting,   ///< It has views that are not solved yet.
  Stale,        ///< It was solved with an earlier camera.
  Unconfirmed,  ///< The motion is solved, but the user has not confirmed which way is up.
  Failed,       ///< The verification was out of tolerance.
  Done,
};

/// What kind of rig this is, and what its owner has to calibrate it with.
enum class Method {
  Board,      ///< A slide or a turntable on which the board can ride.
  Direction,  ///< A slide whose direction is stated.
  Blocks,     ///< A slide and blocks of known height, which need no board and give the motion too.
  Markers,    ///< A turntable with markers on it.
  Robot,
  Still,  ///< Nothing moves.
};

/// The newest. A session is written as version 1 while its method is the board.
inline constexpr int kSessionVersion = 2;

/// A calibration from the choice of board to the saved rig, without widgets, threads or devices. It is a
/// value: slow work runs on a copy, and its result is accepted afterwards.
class Session {
 public:
  /// Keeps the parts that `rig` has, so that only some steps need be done again.
  explicit Session(Rig rig = {});

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] StepState state(Step step) const;
  [[nodiscard]] StepState laser_state(int laser) const;
  /// Of the current step; in the laser step, of the selected laser alone.
  [[nodiscard]] StepState current_state() const;
  /// The earlier step that must be done before `step` can be entered, if any.
  [[nodiscard]] std::optional<Step> obstacle(Step step) const;
  /// False, and no move, when there is an obstacle.
  bool go_to(Step step);

  [[nodiscard]] Method method() const { return method_; }
  /// Drops the motion's views and report, which were of the old method.
  void set_method(Method method);
  /// Whether the current step is solved by the method's own job, and not from views of the board.
  [[nodiscard]] bool step_is_by_method() const;
  /// The step that follows the current one, passing over those that this rig does not have.
  [[nodiscard]] Step next_step() const;
  /// Of every step's result that still stands, and of solving all.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// As the blocks stated it, since a rig from blocks holds no covariances.
  [[nodiscard]] std::optional<Uncertainty> blocks_uncertainty() const;

  [[nodiscard]] const Rig& rig() const { return rig_; }
  [[nodiscard]] const Board& board() const { return board_; }
  /// The views that are not solved yet were of the old board, and are dropped, unless only its measured pitch
  /// was corrected: then all views stay and must be solved again.
  void set_board(const Board& board);

  [[nodiscard]] int laser() const { return laser_; }
  /// One of the rig's lasers, or the next.
  void select_laser(int laser);
  [[nodiscard]] const MotionOptions& motion_options() const { return motion_options_; }
  void set_motion_options(const MotionOptions& options);
  void confirm_table();
  [[nodiscard]] LensChoice lens() const { return lens_; }
  [[nodiscard]] SheetModel sheet() const { return sheet_; }
  /// For the solves that follow. The session's file holds only what they gave.
  void set_models(LensChoice lens, SheetModel sheet);

  /// Of the current step, as are all the methods down to accept(); empty in a step without views.
  [[nodiscard]] const ViewSet& views() const;
  [[nodiscard]] int recommended_views() const;
  [[nodiscard]] CaptureGoal capture_goal() const;
  /// Names and numbers a live view, and returns the name.
  std::string add_view(View view, const CameraTag& camera);
  /// Replaces the views with those from a folder.
  void set_views(Observations observations, std::vector<Path> pictures);
  void remove_view(std::size_t position);
  void clear_views();
  /// Slow. Throws Cancelled.
  [[nodiscard]] Result solve(const Progress& progress = {}) const;
  /// Takes a solved result.
  void accept(const Result& result);

  /// Whether solve_all() has something to add: parts were solved since it last ran.
  [[nodiscard]] bool wants_joint_refinement() const;
  /// A failed result leaves the parts as they were solved.
  void accept_joint(const Result& result);
  /// For a rig changed by other means, such as refine_turntable().
  void replace_rig(Rig rig);
  void accept(const Verification& verification);

  /// The camera of the live views, or else of the rig.
  [[nodiscard]] CameraTag camera() const;
  [[nodiscard]] bool has_views() const;
  [[nodiscard]] bool unsaved() const { return unsaved_; }
  void mark_saved() { unsaved_ = false; }

  [[nodiscard]] Json to_json() const;
  /// Throws InputError.
  static Session from_json(const Json& json);

 private:
  ViewSet& edit_views();

  Step step_ = Step::Board;
  Method method_ = Method::Board;
  std::vector<std::string> joint_warnings_;
  Board board_;
  Rig rig_;
  CameraTag live_camera_;
  ViewSet camera_;
  std::vector<ViewSet> lasers_;  // one more than the rig has
  int laser_ = 0;
  ViewSet motion_;
  MotionOptions motion_options_;
  LensChoice lens_ = LensChoice::Auto;
  SheetModel sheet_ = SheetModel::Auto;
  bool table_confirmed_ = true;
  bool jointly_refined_ = true;
  bool unsaved_ = false;
};

}  // namespace sheetlight::calibration
