#pragma once

#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/progress.hpp"
#include "core/profile_tools/descriptions.hpp"

/// One tool's readings along the travel, and where they break their limits.
namespace sheetlight {

class Sections;

struct TracedProfile {
  std::uint64_t frame = 0;  ///< Or the section's number.
  double position = 0;      ///< In mm, or in degrees on a turntable.
  ProfileReading reading;
};

struct ProfileTrace {
  ProfileShape shape = ProfileShape::Line;
  std::vector<TracedProfile> profiles;
  ProfileReading
      tried_scatter;  ///< Of a short trace of sections: what scatter_by_trial() gives for one of them.

  [[nodiscard]] std::size_t found() const;
  /// Of the profiles that have it.
  [[nodiscard]] std::vector<double> values(ProfileValue value) const;
  /// Why the shape was most often not found; empty when it always was.
  [[nodiscard]] std::string usual_failure() const;
  /// The angle at which the shape runs across the profiles, when it does so steadily and by enough to make
  /// its widths 0.2% too large. Positions must be in mm.
  [[nodiscard]] std::optional<double> skew_deg() const;
};

ProfileTrace trace_sections(const Sections& sections, const ProfileTool& tool, const Progress& progress = {});

/// For each quantity that was seen, the median under its own key, and the extremes under "lowest_" and
/// "highest_" and its key. Then "found_percent", "profile_count" and "strays".
Json summary_json(const ProfileTrace& trace);
Json to_json(const TracedProfile& profile, ProfileShape shape);

struct ProfileLimit {
  const ProfileQuantity* quantity = nullptr;
  std::optional<double> min;
  std::optional<double> max;
};

/// Profiles in a row that share a fault. Indices are into the trace, and both ends belong to it.
struct FailedStretch {
  const ProfileQuantity* quantity = nullptr;  ///< Null where the shape was not found.
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t worst = 0;
};

/// Where the shape is missing, and where a value is beyond its limits, in the order of the travel.
std::vector<FailedStretch> failed_stretches(const ProfileTrace& trace, std::span<const ProfileLimit> limits);
/// "quantity", "from", "to" and "worst", of which the first and last are left out for a missing shape.
Json to_json(const FailedStretch& stretch, const ProfileTrace& trace);
/// "height is 0.412 from 12.0 to 15.5 along the travel".
std::string stretch_text(const FailedStretch& stretch, const ProfileTrace& trace);

}  // namespace sheetlight
