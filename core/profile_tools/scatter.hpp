#pragma once

#include <optional>
#include <span>

#include "core/profile_tools/trace.hpp"

/// How a profile tool's values vary from one scan to the next. docs/uncertainty.md gives the method.
namespace sheetlight {

/// Standard deviations, in the value's unit.
struct ProfileScatter {
  double each = 0;    ///< Of one profile's value.
  double median = 0;  ///< Of the median of them all.
  double bias = 0;    ///< Of what all profiles share: where an edge lies between two points.
};

/// Fewer profiles tell too little by their differences.
inline constexpr std::size_t kFewestScatteredProfiles = 24;

/// How each value varies when the profile is measured again with more of its own noise.
ProfileReading scatter_by_trial(std::span<const ProfilePoint> points, const ProfileTool& tool);

/// Nothing for a value that was not seen, or for a short trace without a trial.
std::optional<ProfileScatter> scatter_of(const ProfileTrace& trace, ProfileValue value);

}  // namespace sheetlight
