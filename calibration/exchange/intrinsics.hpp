#pragma once

#include <optional>
#include <string>
#include <vector>

#include "calibration/exchange/document.hpp"
#include "calibration/exchange/import.hpp"
#include "core/geometry/camera.hpp"

namespace sheetlight::calibration {

/// The focal lengths, centre and distortion anywhere in `document`, under any usual spelling; the size is
/// left at 0. Throws InputError.
Camera find_intrinsics(const Field& document, const std::string& origin, std::vector<std::string>& warnings);

/// The picture size that `document` states, if any.
std::optional<PictureSize> find_picture_size(const Field& document, const std::string& origin);

}  // namespace sheetlight::calibration
