#include "jobs/line/cutting/belt_holes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sheetlight {
namespace {

/// Narrower lanes would fall between the camera's lines.
constexpr double kNarrowestHoleLaneMm = 1;
/// A belt that comes and goes within so short a way is too dark to tell anything.
constexpr double kTrustedAfterMm = 5;

}  // namespace

BeltHoles::BeltHoles(const PartRules& rules)
    : rules_(rules), lane_mm_(std::max(rules.gap_mm / 3, kNarrowestHoleLaneMm)) {}

void BeltHoles::see(double across_mm, bool is_belt) {
  const std::pair seen(static_cast<std::int64_t>(std::floor(across_mm / lane_mm_)), is_belt);
  if (std::exchange(last_seen_, seen) == seen) return;
  Lane& lane = lanes_[seen.first];
  lane.seen = true;
  lane.belt = lane.belt || is_belt;
}

void BeltHoles::advance(double travel_mm, double step_mm, const StandsBetween& stands_between) {
  travel_mm_ = travel_mm;
  last_seen_.reset();
  Hole run;
  const auto end_run = [&] {
    // The view's own side wavers by a lane or two.
    if (!run.box_mm.isEmpty() && run.box_mm.sizes().x() >= 3 * lane_mm_) add_hidden(run);
    run = {};
  };
  for (auto& [number, lane] : lanes_) {
    const bool trusted = lane.belt_for_mm >= kTrustedAfterMm;
    const double from_mm = static_cast<double>(number) * lane_mm_;
    if (lane.seen || !trusted || from_mm > run.box_mm.max().x() + lane_mm_ / 2) end_run();
    if (trusted && !lane.seen) {
      run.box_mm.extend(Eigen::Vector2d(from_mm, travel_mm - step_mm))
          .extend(Eigen::Vector2d(from_mm + lane_mm_, travel_mm));
      run.area_mm2 += lane_mm_ * step_mm;
    }
    lane = {.belt_for_mm = trusted ? lane.belt_for_mm : lane.belt ? lane.belt_for_mm + step_mm : 0};
  }
  end_run();
  std::erase_if(lanes_, [](const auto& entry) { return entry.second.belt_for_mm == 0; });
  for (Hole& hole : holes_) {
    const bool is_near = travel_mm - hole.box_mm.max().y() <= rules_.gap_mm + step_mm;
    hole.shadow = hole.shadow || (is_near && stands_between(hole.box_mm.min().x(), hole.box_mm.max().x()));
  }
}

void BeltHoles::add_hidden(Hole run) {
  const Eigen::AlignedBox2d own_mm = run.box_mm;
  std::erase_if(holes_, [&](const Hole& hole) {
    if (hole.box_mm.exteriorDistance(own_mm) > lane_mm_) return false;
    run = {run.box_mm.merged(hole.box_mm), run.area_mm2 + hole.area_mm2, run.shadow || hole.shadow};
    return true;
  });
  holes_.push_back(run);
}

std::optional<Eigen::AlignedBox2d> BeltHoles::take(double before_mm) {
  const auto ended = [&](const Hole& hole) { return travel_mm_ - hole.box_mm.max().y() > rules_.gap_mm; };
  const auto endless = [&](const Hole& hole) { return hole.box_mm.sizes().y() > rules_.max_length_mm; };
  std::erase_if(holes_, [&](const Hole& hole) {
    // A joint in the belt is wide, but short.
    const bool is_small = hole.area_mm2 < rules_.min_area_mm2 || hole.box_mm.sizes().y() < rules_.gap_mm;
    return (ended(hole) || endless(hole)) && (hole.shadow || is_small);
  });
  const auto found = std::ranges::find_if(holes_, [&](const Hole& hole) {
    return endless(hole) || (ended(hole) && hole.box_mm.max().y() <= before_mm);
  });
  if (found == holes_.end()) return std::nullopt;
  Eigen::AlignedBox2d box_mm = found->box_mm;
  if (endless(*found)) {
    std::erase_if(lanes_, [&](const auto& entry) {
      const double across_mm = (static_cast<double>(entry.first) + 0.5) * lane_mm_;
      return across_mm > box_mm.min().x() && across_mm < box_mm.max().x();
    });
  }
  holes_.erase(found);
  return box_mm;
}

void BeltHoles::forget() {
  lanes_.clear();
  holes_.clear();
  last_seen_.reset();
}

}  // namespace sheetlight
