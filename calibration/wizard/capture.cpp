#include "calibration/wizard/capture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "calibration/boards/board_stripe.hpp"
#include "calibration/solve/solve.hpp"
#include "core/base/quantile.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::calibration {
namespace {

/// A stripe's speckle alone may change this share of the pixels.
constexpr double kMostChangedShare = 0.006;
constexpr double kMostDriftPx = 1;
constexpr double kDarkest = 0.05;
constexpr double kLeastPictureShare = 0.04;
constexpr double kFlatDeg = 12;
constexpr double kNewTiltDeg = 8;

double angle_deg(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return to_degrees(std::acos(std::min(1.0, std::abs(a.dot(b)))));
}

/// The median distance to the nearest point, so that it does not depend on which end was numbered first.
double drift_px(const BoardView& from, const BoardView& to) {
  if (from.pixels.empty() || to.pixels.empty()) return INFINITY;
  std::vector<double> distances;
  for (std::size_t i = 0; i < from.pixels.size(); i += from.pixels.size() / 32 + 1) {
    double nearest = INFINITY;
    for (const Eigen::Vector2d& pixel : to.pixels)
      nearest = std::min(nearest, (pixel - from.pixels[i]).norm());
    distances.push_back(nearest);
  }
  return median(std::move(distances));
}

Hint hint_for(DetectionFault fault) {
  switch (fault) {
    case DetectionFault::TooDark: return Hint::TooDark;
    case DetectionFault::TooBright: return Hint::TooBright;
    case DetectionFault::Blurred: return Hint::Blurred;
    case DetectionFault::WrongSize: return Hint::WrongBoard;
    case DetectionFault::CutOff: return Hint::CutOff;
    default: return Hint::NoBoard;
  }
}

}  // namespace

CaptureJudge::CaptureJudge(std::shared_ptr<Vision> vision) : vision_(std::move(vision)) {}

void CaptureJudge::set_goal(CaptureGoal goal) {
  // The twin outlives a change of exposure, which is how a dim board and a bright stripe are both seen.
  if (goal.step != goal_.step || goal.board != goal_.board || goal.captured != goal_.captured) twin_.reset();
  if (goal.step != goal_.step || goal.board != goal_.board) previous_.reset();
  goal_ = std::move(goal);
  poses_.clear();
  for (const BoardView& view : goal_.captured) {
    if (const auto pose = pose_of(view)) poses_.push_back(*pose);
  }
  thorough_search_failed_ = false;
}

std::optional<CaptureJudge::Pose> CaptureJudge::pose_of(const BoardView& view) const {
  const double guess_px = 1.5 * std::max(view.width, view.height);
  const Camera camera =
      goal_.camera.fx > 0 ? goal_.camera : Camera{view.width, view.height,      guess_px,
                                                  guess_px,   view.width / 2.0, view.height / 2.0};
  const auto pose = camera_from_board(camera, goal_.board, view);
  if (!pose) return std::nullopt;
  const Eigen::Vector3d extent_mm(goal_.board.extent_mm().x(), goal_.board.extent_mm().y(), 0);
  const Eigen::Vector3d centre_mm = *pose * (extent_mm / 2);
  const double area_px = extent_mm.x() * extent_mm.y() * camera.fx * camera.fy / std::pow(centre_mm.z(), 2);
  return Pose{centre_mm, pose->linear().col(2), camera.project(pose->translation()),
              camera.project(*pose * extent_mm), area_px / view.width / view.height};
}

bool CaptureJudge::repeats(const Pose& pose, const Pose& earlier) const {
  if (goal_.step == Step::Motion) {
    const double moved_px =
        std::min((pose.first_px - earlier.first_px).norm() + (pose.last_px - earlier.last_px).norm(),
                 (pose.first_px - earlier.last_px).norm() + (pose.last_px - earlier.first_px).norm());
    return moved_px < 6 * kMostDriftPx;
  }
  if (angle_deg(pose.normal, earlier.normal) > kNewTiltDeg) return false;
  const Eigen::Vector3d shift_mm = pose.centre_mm - earlier.centre_mm;
  // A board that slides in its own plane meets the sheet along the same line.
  if (goal_.step == Step::Laser) return std::abs(shift_mm.dot(pose.normal)) < 0.015 * pose.centre_mm.norm();
  return shift_mm.head<2>().norm() < 0.2 * goal_.board.extent_mm().norm() &&
         std::abs(shift_mm.z()) < 0.12 * pose.centre_mm.z();
}

bool CaptureJudge::rests(bool picture_still, const Detection& detection, Clock::time_point now) {
  const bool crept = detection.found() && drift_px(detection.view, resting_view_) > kMostDriftPx;
  if (!picture_still || crept || !resting_since_) {
    resting_since_ = now;
    resting_view_ = detection.view;
    return false;
  }
  return now - *resting_since_ >= goal_.hold;
}

std::optional<View> CaptureJudge::stripe_view(const std::shared_ptr<const Image>& picture,
                                              const Detection& detection, bool still) {
  if (twin_ && detection.found() && drift_px(detection.view, twin_detection_.view) > kMostDriftPx / 4)
    twin_.reset();
  BoardStripe stripe;
  if (twin_ && twin_->layout() == picture->layout()) {
    const ImageView twin = twin_->view();
    stripe = find_board_stripe(picture->view(), &twin, goal_.board, twin_detection_);
  }
  if (!stripe.found() && detection.found())
    stripe = find_board_stripe(picture->view(), nullptr, goal_.board, detection);
  if (stripe.found())
    return View{
        .board = std::move(stripe.view), .stripe_px = std::move(stripe.pixels), .stripe_look = stripe.look};
  if (detection.found() && still) {
    twin_ = picture;
    twin_detection_ = detection;
  }
  return std::nullopt;
}

Hint CaptureJudge::advise(const Look& look) const {
  const Detection& detection = look.detection;
  if (!detection.found()) return hint_for(detection.fault);
  if (detection.brightness < kDarkest) return Hint::TooDark;
  if (detection.blur_px > std::max(2.5, detection.spacing_px / 12)) return Hint::Blurred;
  const std::optional<Pose> pose = pose_of(detection.view);
  if (!pose) return Hint::CutOff;
  if (goal_.step <= Step::Camera && pose->picture_share < kLeastPictureShare) return Hint::Closer;
  if (std::ranges::any_of(poses_, [&](const Pose& earlier) { return repeats(*pose, earlier); })) {
    return Hint::SamePose;
  }
  const auto is_flat = [](const Pose& other) {
    return angle_deg(other.normal, Eigen::Vector3d::UnitZ()) < kFlatDeg;
  };
  const auto flat_count = std::ranges::count_if(poses_, is_flat);
  if (goal_.step == Step::Camera && is_flat(*pose) && flat_count >= 2 &&
      3 * flat_count >= std::ssize(poses_)) {
    return Hint::Tilt;
  }
  if (!look.view) return Hint::NoStripe;
  return look.still ? Hint::Ready : Hint::HoldStill;
}

Look CaptureJudge::look(const std::shared_ptr<const Image>& picture, Clock::time_point now) {
  const std::shared_ptr<const Image> previous = std::exchange(previous_, picture);
  if (goal_.camera.width > 0 &&
      (picture->width() != goal_.camera.width || picture->height() != goal_.camera.height)) {
    return last_ = {.hint = Hint::WrongPictureSize};
  }
  const bool repeated = picture == previous;
  const bool picture_still =
      repeated || (previous && previous->layout() == picture->layout() &&
                   vision_->change(previous->view(), picture->view()).still(kMostChangedShare));
  const bool known = repeated && last_.view;
  if (!known) {
    const bool thorough = picture_still && !thorough_search_failed_;
    last_ = {.detection =
                 detect_board(picture->view(), goal_.board, {.quick = !thorough, .vision = vision_.get()})};
    thorough_search_failed_ = picture_still && !last_.detection.found();
  }
  Look& look = last_;
  look.still = rests(picture_still, look.detection, now);
  if (!known && goal_.step == Step::Laser) {
    look.view = stripe_view(picture, look.detection, look.still);
  } else if (!known && look.detection.found()) {
    look.view = View{.board = look.detection.view};
  }
  look.hint = advise(look);
  return look;
}

}  // namespace sheetlight::calibration
