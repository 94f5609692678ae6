#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "calibration/boards/detect.hpp"
#include "calibration/wizard/step.hpp"
#include "core/geometry/camera.hpp"
#include "core/geometry/observations.hpp"
#include "core/image/image.hpp"
#include "core/scan/frames/frame.hpp"

namespace sheetlight::calibration {

/// What the person who holds the board should do next.
enum class Hint {
  Ready,
  NoBoard,
  WrongBoard,
  CutOff,
  TooDark,
  TooBright,
  Blurred,
  Closer,
  Tilt,
  NoStripe,
  HoldStill,
  SamePose,
  WrongPictureSize,
};

/// What is being collected.
struct CaptureGoal {
  Step step = Step::Board;
  Board board;
  std::vector<BoardView> captured;
  /// With only a size, it says how large the pictures must be.
  Camera camera;
  /// How long the board must rest.
  Clock::duration hold = std::chrono::milliseconds(400);
};

/// What one live picture shows.
struct Look {
  Hint hint = Hint::NoBoard;  ///< At Ready the board is still, well seen and in a new pose.
  Detection detection;
  /// All that the step needs of a picture, even when the hint advises against it. It has no name or index.
  std::optional<View> view;
  bool still = false;
};

/// Follows live pictures and says when one is worth keeping. For one thread at a time.
///
/// In the laser step the last picture without a stripe serves as the laser-off twin of those that follow
/// while the board stays in place. Where the board can no longer be seen the pair is offered as a view, but
/// never as Ready, since only the user knows that it has not moved.
class CaptureJudge {
 public:
  explicit CaptureJudge(std::shared_ptr<Vision> vision);

  void set_goal(CaptureGoal goal);
  Look look(const std::shared_ptr<const Image>& picture, Clock::time_point now);

 private:
  /// Where a board stands, well enough to compare poses before the camera is known.
  struct Pose {
    Eigen::Vector3d centre_mm;
    Eigen::Vector3d normal;
    Eigen::Vector2d first_px;
    Eigen::Vector2d last_px;
    double picture_share = 0;
  };

  [[nodiscard]] std::optional<Pose> pose_of(const BoardView& view) const;
  [[nodiscard]] bool repeats(const Pose& pose, const Pose& earlier) const;
  [[nodiscard]] Hint advise(const Look& look) const;
  bool rests(bool picture_still, const Detection& detection, Clock::time_point now);
  std::optional<View> stripe_view(const std::shared_ptr<const Image>& picture, const Detection& detection,
                                  bool still);

  std::shared_ptr<Vision> vision_;
  CaptureGoal goal_;
  std::vector<Pose> poses_;
  std::shared_ptr<const Image> previous_;
  Look last_;  // of `previous_`
  std::optional<Clock::time_point> resting_since_;
  BoardView resting_view_;
  std::shared_ptr<const Image> twin_;
  Detection twin_detection_;
  /// The slow ways of finding a board are tried once for each rest, and again only while they succeed.
  bool thorough_search_failed_ = false;
};

}  // namespace sheetlight::calibration
