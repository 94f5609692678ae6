#pragma once

#include <optional>
#include <string_view>

#include "calibration/exchange/export.hpp"
#include "calibration/print/board_pdf.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/rig.hpp"

/// The files around a calibration. Each function throws FileError or InputError.
namespace sheetlight {

/// The rig that writing to `path` would replace, so that its other parts can be kept. Empty when there is no
/// file, or it is no rig.
Rig rig_to_replace(const Path& path);

/// A rig whose entry for `laser` is about to be calibrated, and so need not have its geometry yet.
Rig read_rig_for_laser(const Path& path, int laser);

/// Writes the camera for another program, and returns the format that it took. That is `format`, or else the
/// one that the name's ending stands for; OpenCV's is XML in a file named so. Throws UsageError when neither
/// tells.
calibration::CameraFormat write_camera(const Path& path, const Camera& camera,
                                       std::optional<calibration::CameraFormat> format,
                                       std::string_view name);

/// Writes a true-scale PDF, and returns its paper: by default the smallest that the board fits.
calibration::Paper write_board(const Path& path, const calibration::Board& board,
                               const std::optional<calibration::Paper>& paper);

namespace setting {
inline constexpr Setting kCameraFormat{
    .name = "format",
    .label = Words("File type"),
    .help = Words("By default OpenCV's for .yml and .xml, and ROS camera_info for .yaml")};
}  // namespace setting

}  // namespace sheetlight
