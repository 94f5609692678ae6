#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <Eigen/Geometry>

#include "core/base/files.hpp"
#include "core/base/setting.hpp"

/// Tables of a robot's poses, as its maker writes them (docs/robots.md).
namespace sheetlight {

enum class PoseFormat { XyzRpy, Kuka, Abb, Ur, Tum, Matrix };

/// The same numbers, taken to mean something else.
struct OtherReading {
  std::string advice;  ///< What to change if this one is right.
  std::vector<Eigen::Isometry3d> base_from_flange;
};

struct PoseFile {
  std::vector<Eigen::Isometry3d> base_from_flange;  ///< In mm. Never empty.
  std::vector<double> times_s;                      ///< Rising; empty when the file has none.
  /// In each other convention that fits the rows, for telling which one the user has.
  std::vector<OtherReading> other_readings;
};

/// `format` is needed unless the heading names x, y, z, qx, qy, qz and qw. Throws InputError, which names the
/// line, and UsageError without a format.
PoseFile parse_poses(std::string_view text, const std::string& origin, std::optional<PoseFormat> format);
PoseFile read_poses(const Path& path, std::optional<PoseFormat> format);

namespace setting {
inline constexpr Setting kPoses{
    .name = "poses",
    .label = Words("Robot poses"),
    .help = Words("A table of the flange's poses: a row for each picture, or rows with a time"),
    .shape = "FILE"};
inline constexpr SettingChoice kPoseFormats[]{{"xyz-rpy", Words("FANUC, Yaskawa: X Y Z W P R")},
                                              {"kuka", Words("KUKA: X Y Z A B C")},
                                              {"abb", Words("ABB: X Y Z q1 q2 q3 q4")},
                                              {"ur", Words("Universal Robots")},
                                              {"tum", Words("TUM trajectory")},
                                              {"matrix", Words("Matrices")}};
inline constexpr Setting kPoseFormat{
    .name = "pose-format",
    .label = Words("Pose format"),
    .help = Words("How the poses are written; a table headed x,y,z,qx,qy,qz,qw needs none"),
    .unset = Words("By the heading"),
    .choices = kPoseFormats};
}  // namespace setting

namespace task {
inline constexpr UserTask kCalibrateHandEye{"calibrate hand-eye", Words("Calibrate: Robot")};
}  // namespace task

}  // namespace sheetlight
