#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "calibration/exchange/document.hpp"
#include "calibration/exchange/import.hpp"

/// A reader for each program's camera files. Each returns nothing for a file that is not in its dialect, and
/// throws InputError for one that is, but cannot be used. A camera's size stays 0 when the file states none.
namespace sheetlight::calibration {

struct CameraFile {
  std::string origin;  ///< Starts each message.
  std::string_view text;
  Field document;  ///< Empty for the readers of text.
  std::optional<PictureSize> given_size;
};

// Dialects with a syntax of their own, in plain_text.cpp. They read `text`.
std::optional<ImportedRig> read_ost(const CameraFile& file);
std::optional<ImportedRig> read_colmap(const CameraFile& file);
std::optional<ImportedRig> read_mrcal(const CameraFile& file);
std::optional<ImportedRig> read_bouguet(const CameraFile& file);
/// Throws for a format that is known, but not read.
void refuse_closed_formats(const CameraFile& file);

// Whole scanners, in scanners.cpp. Both calibrate their pictures after turning them upright. The rig
// describes them as the sensor gives them, unless the given size is that of the turned ones.
std::optional<ImportedRig> read_fabscan(const CameraFile& file);
std::optional<ImportedRig> read_horus(const CameraFile& file);

// In robotics.cpp.
std::optional<ImportedRig> read_ros(const CameraFile& file);
std::optional<ImportedRig> read_kalibr(const CameraFile& file);
std::optional<ImportedRig> read_orb_slam(const CameraFile& file);
std::optional<ImportedRig> read_vins(const CameraFile& file);

std::optional<ImportedRig> read_matlab(const CameraFile& file);

/// OpenCV has no format: each script stores its matrix and coefficients under names of its own. So this
/// reader knows the usual names, takes every file, and comes last.
std::optional<ImportedRig> read_opencv(const CameraFile& file);
/// The size under any of the names that scripts give it.
std::optional<PictureSize> find_picture_size(const Field& document, const std::string& origin);

}  // namespace sheetlight::calibration
