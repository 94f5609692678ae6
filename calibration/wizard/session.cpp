#include "calibration/wizard/session.hpp"

#include <algorithm>
#include <utility>

#include "calibration/solve/stale.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight::calibration {
namespace {

bool same_pattern(const Board& a, const Board& b) {
  return a.kind == b.kind && a.columns == b.columns && a.rows == b.rows;
}

StepState state_of(const ViewSet& set, bool in_rig, bool stale = false) {
  if (!set.observations.views.empty() && !set.report) return StepState::Collecting;
  if (!in_rig) return StepState::Waiting;
  return stale ? StepState::Stale : StepState::Done;
}

}  // namespace

Session::Session(Rig rig) : rig_(std::move(rig)), lasers_(rig_.lasers.size() + 1) {
  if (rig_.robot) method_ = Method::Robot;
  if (rig_.motion) motion_options_.type = rig_.motion->type;
}

StepState Session::laser_state(int laser) const {
  const auto i = static_cast<std::size_t>(laser);
  const bool in_rig = i < rig_.lasers.size();
  return state_of(lasers_.at(i), in_rig, in_rig && rig_.lasers[i].stale);
}

StepState Session::current_state() const { return step_ == Step::Laser ? laser_state(laser_) : state(step_); }

StepState Session::state(Step step) const {
  switch (step) {
    case Step::Board: return step_ > Step::Board || has_views() ? StepState::Done : StepState::Waiting;
    case Step::Camera: return state_of(camera_, rig_.camera.width > 0);
    case Step::Laser:
      for (int laser = 0; laser < std::ssize(lasers_); ++laser) {
        const StepState state = laser_state(laser);
        if (state != StepState::Done && (laser == 0 || state != StepState::Waiting)) return state;
      }
      return StepState::Done;
    case Step::Motion: {
      if (method_ == Method::Still) return StepState::Done;
      if (method_ == Method::Robot)
        return state_of(motion_, rig_.robot.has_value(), rig_.robot && rig_.robot->stale);
      const StepState state = state_of(motion_, rig_.motion.has_value(), rig_.motion && rig_.motion->stale);
      return state == StepState::Done && !table_confirmed_ ? StepState::Unconfirmed : state;
    }
    case Step::Verify: {
      const std::optional<Verification> verification = current_verification(rig_);
      if (!verification) return StepState::Waiting;
      return verification->passed ? StepState::Done : StepState::Failed;
    }
    case Step::Save: break;
  }
  return !unsaved_ && rig_.camera.width > 0 ? StepState::Done : StepState::Waiting;
}

std::optional<Step> Session::obstacle(Step step) const {
  if (step == Step::Laser && method_ == Method::Blocks) return std::nullopt;
  if (step > Step::Camera && state(Step::Camera) != StepState::Done) return Step::Camera;
  if (step > Step::Motion && state(Step::Motion) == StepState::Unconfirmed) return Step::Motion;
  for (const Step needed : {Step::Laser, Step::Motion}) {
    if (step == Step::Verify && state(needed) != StepState::Done) return needed;
  }
  // The artefact is scanned along a slide or a turntable.
  if (step == Step::Verify && !rig_.motion) return Step::Motion;
  return std::nullopt;
}

bool Session::go_to(Step step) {
  if (obstacle(step)) return false;
  step_ = step;
  return true;
}

void Session::set_method(Method method) {
  if (method == std::exchange(method_, method)) return;
  motion_ = {};
  table_confirmed_ = true;
}

bool Session::step_is_by_method() const {
  if (method_ == Method::Blocks) return step_ == Step::Laser;
  return step_ == Step::Motion && method_ != Method::Board && method_ != Method::Still;
}

Step Session::next_step() const {
  auto next = static_cast<Step>(static_cast<int>(step_) + 1);
  if (next == Step::Camera && method_ == Method::Blocks) return Step::Laser;
  if (next == Step::Motion && (method_ == Method::Still || (method_ == Method::Blocks && rig_.motion)))
    next = Step::Verify;
  return next == Step::Verify && obstacle(next) ? Step::Save : next;
}

std::vector<std::string> Session::warnings() const {
  std::vector<std::string> all;
  const auto add = [&](const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      if (std::ranges::count(all, warning) == 0) all.push_back(warning);
    }
  };
  if (camera_.report) add(camera_.report->warnings);
  for (const ViewSet& set : lasers_) {
    if (set.report) add(set.report->warnings);
  }
  if (motion_.report) add(motion_.report->warnings);
  add(joint_warnings_);
  return all;
}

std::optional<Uncertainty> Session::blocks_uncertainty() const {
  const std::optional<Report>& report = lasers_.front().report;
  return method_ == Method::Blocks && report ? report->uncertainty : std::nullopt;
}

void Session::set_board(const Board& board) {
  if (board == board_) return;
  const auto update = [&](ViewSet& set) {
    if (set.observations.board != board_ || set.observations.views.empty()) return;
    if (same_pattern(board, board_)) {
      set.observations.board = board;
      set.report.reset();
      unsaved_ = true;
    } else if (!set.report) {
      set = {};
    }
  };
  update(camera_);
  for (ViewSet& set : lasers_) update(set);
  update(motion_);
  board_ = board;
}

void Session::select_laser(int laser) { laser_ = std::clamp(laser, 0, static_cast<int>(rig_.lasers.size())); }

void Session::set_motion_options(const MotionOptions& options) {
  // A solve without a height keeps the rig's table frame, which here came from the height being withdrawn.
  if (motion_.report && rig_.motion && rig_.motion->type == MotionType::Linear &&
      motion_options_.origin_height_mm && !options.origin_height_mm) {
    rig_.motion->origin_mm.reset();
    rig_.motion->up.reset();
  }
  motion_options_ = options;
  motion_.report.reset();
}

void Session::set_models(LensChoice lens, SheetModel sheet) {
  lens_ = lens;
  sheet_ = sheet;
}

void Session::confirm_table() { table_confirmed_ = true; }

const ViewSet& Session::views() const {
  static const ViewSet kNone;
  if (step_ == Step::Laser) return lasers_[static_cast<std::size_t>(laser_)];
  if (step_ == Step::Motion) return motion_;
  return step_ == Step::Camera ? camera_ : kNone;
}

ViewSet& Session::edit_views() {
  if (!takes_views(step_)) throw UsageError("this step takes no views");
  unsaved_ = true;
  ViewSet& set = step_ == Step::Camera   ? camera_
                 : step_ == Step::Motion ? motion_
                                         : lasers_[static_cast<std::size_t>(laser_)];
  set.report.reset();
  return set;
}

int Session::recommended_views() const {
  if (step_ != Step::Motion) return step_ == Step::Camera ? 12 : 8;
  return motion_options_.type == MotionType::Turntable ? 10 : 6;
}

CaptureGoal Session::capture_goal() const {
  CaptureGoal goal{.step = step_, .board = board_};
  if (step_ > Step::Camera) goal.camera = rig_.camera;
  if (views().observations.board != board_) return goal;
  for (const View& view : views().observations.views) goal.captured.push_back(view.board);
  if (step_ == Step::Camera && !goal.captured.empty())
    goal.camera = {goal.captured[0].width, goal.captured[0].height};
  return goal;
}

std::string Session::add_view(View view, const CameraTag& camera) {
  ViewSet& set = edit_views();
  if (set.observations.board != board_) set = {{.board = board_}};
  std::vector<View>& views = set.observations.views;
  view.index = std::max(views.empty() ? 0 : views.back().index + 1, static_cast<int>(set.pictures.size()));
  view.name = phrase("View {}", view.index + 1);
  live_camera_ = camera;
  return views.emplace_back(std::move(view)).name;
}

void Session::set_views(Observations observations, std::vector<Path> pictures) {
  edit_views() = {std::move(observations), std::move(pictures)};
  if (step_ == Step::Camera) live_camera_ = {};
}

void Session::remove_view(std::size_t position) {
  if (position >= views().observations.views.size()) return;
  std::vector<View>& views = edit_views().observations.views;
  views.erase(views.begin() + static_cast<std::ptrdiff_t>(position));
}

void Session::clear_views() { edit_views() = {}; }

Result Session::solve(const Progress& progress) const {
  const Observations& observations = views().observations;
  if (step_ == Step::Camera) return solve_camera(observations, rig_, lens_, progress);
  if (step_ == Step::Laser) return solve_laser(observations, rig_, {laser_, sheet_}, progress);
  return solve_motion(observations, rig_, motion_options_, progress);
}

void Session::accept(const Result& result) {
  if (step_is_by_method()) clear_views();
  Report& report = edit_views().report.emplace(result.report);
  // That warning would outlive its cause, which the steps' states tell anyway.
  std::erase(report.warnings, stale_warning(result.rig));
  replace_rig(result.rig);
  // Pictures from a folder do not say which camera took them.
  if (step_ == Step::Camera && live_camera_ != CameraTag{}) live_camera_.stamp(rig_);
  if (step_ == Step::Motion) table_confirmed_ = step_is_by_method();
  jointly_refined_ = false;
}

bool Session::wants_joint_refinement() const {
  // A part without views of the board would be left stale, and a robot's step refines all by itself.
  const bool all_by_board = method_ == Method::Board;
  return !jointly_refined_ && all_by_board && camera_.report && state(Step::Laser) == StepState::Done &&
         state(Step::Motion) == StepState::Done;
}

void Session::accept_joint(const Result& result) {
  if (result.solved()) replace_rig(result.rig);
  joint_warnings_ = result.report.warnings;
  jointly_refined_ = true;
}

void Session::replace_rig(Rig rig) {
  rig_ = std::move(rig);
  joint_warnings_.clear();
  if (rig_.robot) method_ = Method::Robot;
  lasers_.resize(rig_.lasers.size() + 1);
  select_laser(laser_);
  jointly_refined_ = true;
  unsaved_ = true;
}

void Session::accept(const Verification& verification) {
  rig_.verification = verification;
  unsaved_ = true;
}

CameraTag Session::camera() const {
  return live_camera_ != CameraTag{} && has_views() ? live_camera_ : CameraTag::of(rig_);
}

bool Session::has_views() const {
  const auto filled = [](const ViewSet& set) { return !set.observations.views.empty(); };
  return filled(camera_) || filled(motion_) || std::ranges::any_of(lasers_, filled);
}

}  // namespace sheetlight::calibration
