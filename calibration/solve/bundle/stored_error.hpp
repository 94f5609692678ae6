#pragma once

#include <array>
#include <optional>

#include "calibration/solve/bundle/statistics.hpp"
#include "core/base/json.hpp"

/// A part's "calibration" key in the rig file.
namespace sheetlight::calibration {

inline constexpr std::string_view kEvidenceKey = "calibration";

using DepthRange = std::array<double, 2>;

struct StoredError {
  PartError error;
  DepthRange depth_mm{};  ///< Of what was seen.
};

/// Replaces the part's evidence, and clears its "stale". `more` holds further keys.
void store_evidence(Json& extra, const StoredError& stored, const Observations& observations, Json more = {});

/// Nothing for a part that is stale or has no covariance. `size` counts its unknowns. Throws InputError.
std::optional<StoredError> stored_error(const Json& extra, int size);

}  // namespace sheetlight::calibration
