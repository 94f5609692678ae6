#pragma once

#include <span>

#include "core/measure/kinds/kinds.hpp"
#include "core/profile_tools/trace.hpp"

/// The profile tools as measurements of a whole cloud, which they cut into sections. A value is the median
/// over the sections, and its limits hold for every one.
namespace sheetlight::kinds {

const MeasureKind& profile_tool(ProfileShape shape);
/// Nothing for any other kind.
std::optional<ProfileShape> profile_shape_of(const MeasureKind& kind);

/// The share of the sections in which the shape was found, which must be all unless a check says otherwise.
inline constexpr std::string_view kFoundKey = "found_percent";

/// The request's tool, with its shape and its master. Throws FileError or InputError for the master.
ProfileTool profile_tool_of(const MeasureRequest& request);

/// Lists under "failed_along" where a traced measurement breaks the limits, and moves its label to the worst
/// place.
void locate_failures(Measurement& measurement, std::span<const ProfileLimit> limits);
/// A line for each of the first few of those.
std::vector<std::string> failure_places(const Measurement& measurement);

/// States the uncertainty of each median and extreme that summary_json() has put among the result's values.
void state_scatter(Measurement& result, const ProfileTrace& trace);

}  // namespace sheetlight::kinds
