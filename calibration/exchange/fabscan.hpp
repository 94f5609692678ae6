#pragma once

#include <optional>
#include <string>

#include "calibration/exchange/document.hpp"
#include "calibration/exchange/import.hpp"

namespace sheetlight::calibration {

bool is_fabscan(const Field& document);

/// FabScan calibrates its pictures after turning them upright. The rig describes them as the sensor gives
/// and FabScan stores them, unless `size` is that of the turned ones. Throws InputError.
ImportedRig import_fabscan(const Field& document, const std::string& origin, std::optional<PictureSize> size);

}  // namespace sheetlight::calibration
