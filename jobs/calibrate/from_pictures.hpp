#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "calibration/ball/ball.hpp"
#include "calibration/heights/heights.hpp"
#include "calibration/markers/markers.hpp"
#include "calibration/solve/solve.hpp"
#include "core/image/image.hpp"
#include "core/profile/profile_options.hpp"
#include "core/scan/backend.hpp"

/// A calibration step from pictures on disk. It is slow, and any thread may run it.
namespace sheetlight {

struct BoardPictures {
  calibration::Board board;
  std::vector<Path> paths;  ///< Folders or single pictures, in order.
  /// Whether a stripe is to be found on the board as well.
  bool with_stripe = false;
  /// With a stripe: nothing, or in the same order a picture of each pose that shows the board.
  std::vector<Path> twins;
};

struct ObservedPictures {
  calibration::Observations observations;
  std::vector<Path> files;  ///< By View::index.
};

/// Finds the board in each picture. `backend` is called only for a board that a GPU helps to find, since
/// starting one takes time. Throws FileError, InputError or Cancelled.
ObservedPictures observe_pictures(const BoardPictures& pictures,
                                  const std::function<std::shared_ptr<Backend>()>& backend,
                                  const Progress& progress = {});

/// The stripe as a scan with `options` finds it, in order along it.
std::vector<Eigen::Vector2d> stripe_pixels(const Image& picture, const ProfileOptions& options = {},
                                           std::optional<StripeDirection> direction = {});

struct BlockPicture {
  double height_mm = 0;
  Path path;
};

/// The laser, the table and the slide from pictures of blocks. The stripe is found as a scan with `stripe`
/// would.
calibration::Result calibrate_heights(const std::vector<BlockPicture>& pictures, const Rig& rig,
                                      std::optional<double> mm_per_px, const ProfileOptions& stripe = {},
                                      const Progress& progress = {});

/// The turntable from folders or pictures, in order, that show markers on it.
calibration::Result calibrate_markers(const std::vector<Path>& paths, double side_mm, const Rig& rig,
                                      const calibration::MotionOptions& options = {},
                                      const Progress& progress = {});

/// The camera's place on a robot's flange. The table has a row for each picture; otherwise InputError is
/// thrown.
calibration::Result calibrate_hand_eye(ObservedPictures pictures, const PoseFile& poses, const Rig& rig,
                                       const Progress& progress = {});

/// The same from folders or pictures that show the stripe of one of the rig's lasers on a ball.
calibration::Result calibrate_hand_eye_on_ball(const std::vector<Path>& paths, const PoseFile& poses,
                                               double diameter_mm, const Rig& rig, int laser = 0,
                                               const ProfileOptions& stripe = {},
                                               const Progress& progress = {});

/// Gives a solved result back, and throws a failed one as an InputError that begins with `origin`, if any.
calibration::Result require_solved(calibration::Result result, const Path& origin = {});

}  // namespace sheetlight
