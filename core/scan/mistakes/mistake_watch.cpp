#include "core/scan/mistakes/mistake_watch.hpp"

#include <algorithm>

#include "core/scan/mistakes/stage_mistakes.hpp"

namespace sheetlight {

void MistakeWatch::begin_pass(const ScanOptions& options) {
  first_of_pass_ = runs_.size();
  rides_stage_ = rig_.motion && !options.still && !options.poses;
}

void MistakeWatch::add(const Profile& profile) {
  constexpr double kDarkShare = 0.1;  // of a lit profile's points; noise gives a few without a laser
  auto run = std::find_if(runs_.begin() + static_cast<std::ptrdiff_t>(first_of_pass_), runs_.end(),
                          [&](const Run& other) { return other.sketch.laser() == profile.laser; });
  if (run == runs_.end()) run = runs_.insert(run, {ScanSketch(rig_, profile.laser)});
  if (rides_stage_) run->sketch.add(profile);
  ++run->profiles;
  const auto count = static_cast<double>(profile.points.size());
  if (count * static_cast<double>(std::max<std::int64_t>(run->lit_profiles, 1)) <=
      kDarkShare * run->lit_points) {
    ++run->dark_at_end;
    return;
  }
  ++run->lit_profiles;
  run->lit_points += count;
  run->dark_at_end = 0;
  run->last_lit_frame = profile.frame;
  run->last_counts = {profile.points.size(), run->last_counts[0]};
}

void MistakeWatch::warn_of_dark_lasers(std::vector<std::string>& warnings) const {
  constexpr std::int64_t kFewestDarkProfiles = 3;
  constexpr double kAbruptShare = 0.5;  // a round part fades out over more than two profiles
  const bool any_lit = std::ranges::any_of(runs_, [](const Run& run) { return run.lit_profiles > 0; });
  for (const Run& run : runs_) {
    if (run.dark_at_end < kFewestDarkProfiles || !any_lit) continue;
    if (run.lit_profiles == 0) {
      warnings.push_back(phrase(
          "laser {} gave no points in its {} frames; check that it lights, and that its pictures are not another laser's",
          run.sketch.laser(), run.profiles));
      continue;
    }
    // A stripe that was absent before comes and goes with the part.
    const bool always_lit = run.lit_profiles + run.dark_at_end == run.profiles;
    const auto last_count = static_cast<double>(std::ranges::max(run.last_counts));
    if (!always_lit || run.lit_profiles < 2 ||
        last_count * static_cast<double>(run.lit_profiles) < kAbruptShare * run.lit_points)
      continue;
    warnings.push_back(phrase(
        "the stripe of laser {} vanished after frame {}, and the last {} frames have none; check that the laser has not died",
        run.sketch.laser(), run.last_lit_frame, run.dark_at_end));
  }
}

std::vector<std::string> MistakeWatch::warnings() const {
  std::vector<std::string> warnings;
  warn_of_dark_lasers(warnings);
  std::vector<SketchGrid> grids;
  for (const Run& run : runs_) {
    if (std::optional<SketchGrid> grid = run.sketch.grid()) grids.push_back(std::move(*grid));
  }
  if (!grids.empty()) warn_of_stage(rig_, grids, warnings);
  return warnings;
}

}  // namespace sheetlight
