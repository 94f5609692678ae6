#pragma once

#include <optional>

#include <Eigen/Geometry>

#include "calibration/solve/observe.hpp"
#include "calibration/solve/report.hpp"
#include "core/base/progress.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/pose_file.hpp"
#include "core/geometry/rig.hpp"

/// The calibration steps. Each takes the rig so far and returns it with one part replaced. A set that cannot
/// be solved is a failed Result, a weak one has warnings; only Cancelled is thrown, and InputError for
/// damaged evidence in the rig. They share no state, so any thread may call them.
///
/// All minimise, under a Cauchy loss and with each kind weighted by its measured noise:
///   board points   project(camera, camera_from_board * point) - pixel
///   stripes        the distance in the picture to the line where the sheet meets the board
///   motion         camera_from_board - motion(position) * camera_from_board_at_0
namespace sheetlight::calibration {

/// Auto takes another model than the pinhole only when views left out say that it is better.
enum class LensChoice { Auto, Pinhole, Tilted, Fisheye };

/// `rig` may be empty. Its lasers and motion are kept, and marked as stale.
Result solve_camera(const Observations& observations, const Rig& rig = {}, LensChoice lens = LensChoice::Auto,
                    const Progress& progress = {});

/// Auto takes a curved sheet only when views left out say that it is better.
enum class SheetModel { Auto, Flat, Curved };

struct LaserOptions {
  int laser = 0;  ///< The entry to replace, or the number of lasers to add one.
  SheetModel sheet = SheetModel::Auto;
};

/// Leaves the camera as it is.
Result solve_laser(const Observations& observations, const Rig& rig, const LaserOptions& options = {},
                   const Progress& progress = {});

struct MotionOptions {
  MotionType type = MotionType::Turntable;
  /// The step that the user believes in; a warning gives the measured one when they differ.
  std::optional<double> expected_step;
  /// Turntable: the height of the pattern's lowest row above the table, by default 0. Linear: when given,
  /// the board lies flat this far above the table, and the rig gets a table frame under its middle.
  std::optional<double> origin_height_mm;
  /// Up is taken to be up in the picture (for a camera on its side, toward the camera, or else left);
  /// this takes the other way.
  bool flip_axis = false;
};

/// The views are of a board that rides on the stage, in order. Leaves the camera as it is.
Result solve_motion(const Observations& observations, const Rig& rig, const MotionOptions& options,
                    const Progress& progress = {});

/// A slide whose direction is stated, in the camera frame. Without one it runs square to the first laser's
/// sheet, or along the table and square to the stripe when the rig has a table frame.
Result state_direction(const std::optional<Eigen::Vector3d>& direction, const Rig& rig);

/// The views, each with its flange's pose, are of a board that stands still. The camera and the lasers are
/// refined with it where the rig holds their observations. A wrong unit or direction of the poses fails by
/// name, and so does a wrong convention if the right one is in `others`.
Result solve_hand_eye(const Observations& observations, const Rig& rig,
                      const std::vector<OtherReading>& others = {}, const Progress& progress = {});

/// Refines together all the parts whose observations the rig holds, and clears their "stale".
Result solve_all(const Rig& rig, const Progress& progress = {});

/// Where a board stands, from one view; nothing when its points do not fix that.
std::optional<Eigen::Isometry3d> camera_from_board(const Camera& camera, const Board& board,
                                                   const BoardView& view);

}  // namespace sheetlight::calibration

namespace sheetlight::setting {
inline constexpr SettingChoice kLensChoices[]{{"auto", Words("Automatic")},
                                              {"pinhole", Words("Ordinary")},
                                              {"tilted", Words("Tilted sensor")},
                                              {"fisheye", Words("Fisheye")}};
inline constexpr Setting kLensChoice{
    .name = "lens",
    .label = Words("Lens"),
    .help = Words(
        "Its model; auto takes a tilted sensor or a fisheye only when views left out say that it is better"),
    .choices = kLensChoices};
inline constexpr SettingChoice kSheetModels[]{
    {"auto", Words("Automatic")}, {"flat", Words("Flat")}, {"curved", Words("Curved")}};
inline constexpr Setting kSheetModel{
    .name = "sheet",
    .label = Words("Sheet"),
    .help = Words("Its shape; auto takes a curved one only when views left out say that it is better"),
    .choices = kSheetModels};
inline constexpr Setting kFlipAxis{.name = "flip-axis",
                                   .label = Words("Flip axis"),
                                   .help = Words("Take the turntable's axis to point the other way")};
}  // namespace sheetlight::setting
