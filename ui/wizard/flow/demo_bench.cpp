#include <algorithm>
#include <thread>

#include "acquisition/simulator/demo.hpp"
#include "calibration/boards/pattern.hpp"
#include "ui/wizard/flow/bench.hpp"

namespace sheetlight::ui {
namespace {

using namespace std::chrono_literals;
using calibration::BoardKind;
using calibration::Step;

constexpr int kPoses = 24;
constexpr double kTravelPerViewMm = 6;
constexpr int kLastStopInView = 7;
constexpr Clock::duration kGlide = 250ms;

sim::Board simulated(const calibration::Board& board) {
  if (board.kind == BoardKind::Chess && board.pitch_x_mm == board.pitch_y_mm) {
    return sim::chess_board(board.columns, board.rows, board.pitch_x_mm);
  }
  const calibration::Pattern pattern = calibration::pattern_of(board);
  const double px_per_mm = 2000 / (pattern.max_mm - pattern.min_mm).maxCoeff();
  return sim::bitmap_board(calibration::draw_pattern(pattern, px_per_mm, 0).view(), 1 / px_per_mm);
}

sim::Scene artefact_scene(const calibration::Reference& reference) {
  sim::Scene scene;
  if (reference.artefact == Artefact::Ball) {
    scene.add(sim::Solid{.shape = sim::Ball{{0, 0, reference.nominal_mm / 2}, reference.nominal_mm}});
  } else {
    scene = sim::gauge_block(reference.nominal_mm);
  }
  return scene.add(sim::table());
}

Eigen::Isometry3d between(const Eigen::Isometry3d& from, const Eigen::Isometry3d& to, double share) {
  const double eased = share * share * (3 - 2 * share);
  return Eigen::Translation3d((1 - eased) * from.translation() + eased * to.translation()) *
         Eigen::Quaterniond(from.linear()).slerp(eased, Eigen::Quaterniond(to.linear()));
}

class DemoBench final : public Bench {
 public:
  [[nodiscard]] CameraTag camera() const override {
    return {"demo", "Sheetlight", rig_.camera.width, rig_.camera.height};
  }
  [[nodiscard]] Clock::duration hold() const override { return 100ms; }
  void pose_refused() override { ++turn_; }

  std::shared_ptr<const Image> picture(const Cue& cue) override {
    if (!renderer_)
      renderer_.emplace(rig_,
                        sim::RenderOptions{.laser_level = 130, .sheet_sigma_mm = 0.16, .speckle = 0.12});
    if (cue.goal.step != step_ || cue.reference != reference_) resting_.reset();
    if (cue.goal.step != step_) turn_ = 0;
    if (cue.goal.step == step_ && cue.next_index > next_index_) ++turn_;
    step_ = cue.goal.step;
    reference_ = cue.reference;
    next_index_ = cue.next_index;
    if (step_ != Step::Verify) aim(cue);

    if (resting_) {
      std::this_thread::sleep_for(40ms);
      return resting_;
    }
    const sim::Shot shot{.frame = ++frame_,
                         .lasers = step_ == Step::Laser || step_ == Step::Verify ? 1U : 0U,
                         .ambient_level = step_ == Step::Laser || step_ == Step::Verify ? 110 : 200};
    if (step_ == Step::Verify) {
      sim::Shot halfway = shot;
      halfway.position = 32;
      return resting_ = std::make_shared<Image>(renderer_->render(artefact_scene(reference_), halfway));
    }
    const double share = std::chrono::duration<double>(Clock::now() - moved_at_ + 40ms) / kGlide;
    pose_ = share < 1 ? between(departure_, target_, share) : target_;
    auto picture = std::make_shared<Image>(renderer_->render(print_, pose_, shot));
    if (share >= 1) resting_ = picture;
    return picture;
  }

 private:
  void aim(const Cue& cue) {
    if (poses_.empty() || cue.goal.board != board_) {
      sim::Board print = simulated(cue.goal.board);
      poses_ = sim::calibration_poses(rig_, print, kPoses);
      print_ = std::move(print);
      board_ = cue.goal.board;
      pose_ = departure_ = target_ = poses_.front();
      resting_.reset();
    }
    Eigen::Isometry3d target = poses_[turn_ % poses_.size()];
    if (step_ == Step::Motion) {
      const double position_mm = cue.solved ? 0 : kTravelPerViewMm * std::min(next_index_, kLastStopInView);
      target = sim::camera_from_scene(rig_, position_mm) *
               Eigen::AngleAxisd(std::numbers::pi, Eigen::Vector3d::UnitX()) *
               Eigen::Translation3d(-print_.centre_mm());
    }
    if (target.isApprox(target_)) return;
    departure_ = pose_;
    target_ = target;
    moved_at_ = Clock::now();
    resting_.reset();
  }

  const Rig rig_ = sim::demo_rig();
  std::optional<sim::Renderer> renderer_;
  calibration::Board board_;
  sim::Board print_;
  std::vector<Eigen::Isometry3d> poses_;
  Step step_ = Step::Board;
  calibration::Reference reference_;
  int next_index_ = 0;
  std::size_t turn_ = 0;
  std::int64_t frame_ = 0;
  Eigen::Isometry3d pose_ = Eigen::Isometry3d::Identity();
  Eigen::Isometry3d departure_ = pose_;
  Eigen::Isometry3d target_ = pose_;
  Clock::time_point moved_at_;
  std::shared_ptr<const Image> resting_;
};

}  // namespace

std::unique_ptr<Bench> make_demo_bench() { return std::make_unique<DemoBench>(); }

calibration::Board demo_board(BoardKind kind) {
  switch (kind) {
    case BoardKind::Circles: return {kind, 9, 6, 6, 6};
    case BoardKind::AsymmetricCircles: return {kind, 6, 9, 4.5, 4.5};
    case BoardKind::Charuco: return {kind, 9, 7, 6, 6, 4.5};
    default: return {kind, 9, 6, 5.5, 5.5};
  }
}

double demo_step_mm() { return sim::demo_rig().motion->step.value_or(0); }

std::shared_ptr<FrameSource> demo_artefact_source(const calibration::Reference& reference) {
  sim::Simulation simulation = sim::demo_simulation();
  simulation.scene = artefact_scene(reference);
  return simulation.source();
}

}  // namespace sheetlight::ui
