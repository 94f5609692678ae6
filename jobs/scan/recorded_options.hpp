#pragma once

#include "core/base/json.hpp"
#include "core/scan/scan_options.hpp"

/// The engine's options as a recording stores them (docs/formats/recording.md).
namespace sheetlight {

/// All but the frame limit. The background and the ignored pixels are embedded, so that a replay needs no
/// other file.
Json to_json(const ScanOptions& options);

/// From SourceInfo::scan. Missing keys keep their defaults, as all do when it is null. Throws InputError.
ScanOptions recorded_options(const Json& json);

}  // namespace sheetlight
