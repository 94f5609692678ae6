#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/base/json.hpp"
#include "core/scan/scan_options.hpp"

/// A scan's options as a recording stores them, and the words for their choices, which the commands share.
namespace sheetlight {

template <class Choice>
using ChoiceNames = std::vector<std::pair<std::string, Choice>>;

const ChoiceNames<Detector>& detector_names();
const ChoiceNames<LaserColour>& colour_names();
const ChoiceNames<PeakSelection>& selection_names();

/// All but the frame limit. The background and the ignored pixels are embedded, so that a replay needs no
/// other file.
Json to_json(const ScanOptions& options);
/// Missing keys keep their defaults. Throws InputError.
ScanOptions scan_options_from_json(const Json& json);

}  // namespace sheetlight
