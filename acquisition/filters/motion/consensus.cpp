#include "acquisition/filters/motion/consensus.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace sheetlight::motion {
namespace {

/// The least-squares travel of the sightings that agree with `travel`.
Consensus gather(std::span<const Sighting> sightings, double travel, double tolerance_px) {
  double weights = 0;
  double sum = 0;
  int support = 0;
  for (const Sighting& sighting : sightings) {
    if (std::abs(sighting.travel - travel) * sighting.px_per_unit > tolerance_px) continue;
    const double weight = sighting.px_per_unit * sighting.px_per_unit;
    weights += weight;
    sum += weight * sighting.travel;
    ++support;
  }
  if (!(weights > 0)) return {};
  return {sum / weights, std::abs(sum / weights) * std::sqrt(weights / support), support};
}

}  // namespace

std::optional<Consensus> find_consensus(std::span<const Sighting> sightings, double tolerance_px,
                                        bool prefer_slowest) {
  std::vector<Sighting> plausible;
  std::vector<Sighting> moving;
  for (const Sighting& sighting : sightings) {
    const double shift_px = std::abs(sighting.travel) * sighting.px_per_unit;
    // The rig's calibration is not perfect, and its error grows with the shift.
    if (!(sighting.aside_px <= tolerance_px + 0.05 * shift_px)) continue;
    plausible.push_back(sighting);
    if (shift_px > 2 * tolerance_px) moving.push_back(sighting);
  }
  const auto groups_of = [&](const std::vector<Sighting>& among) {
    std::vector<Consensus> groups{{}};
    const std::size_t step = among.size() / 128 + 1;
    for (std::size_t i = 0; i < among.size(); i += step)
      groups.push_back(gather(among, among[i].travel, tolerance_px));
    return groups;
  };

  Consensus best = std::ranges::max(groups_of(plausible), {}, &Consensus::support);
  const std::vector<Consensus> groups = groups_of(moving);
  const Consensus largest_moving = std::ranges::max(groups, {}, &Consensus::support);
  const auto sizeable = [](const Consensus& group, const Consensus& beside) {
    return group.support >= std::max(kLeastSupport, beside.support / 6);
  };
  // A sharp-edged fixture can outnumber a faint belt many times over.
  const bool moves = sizeable(largest_moving, best) || largest_moving.support >= 2 * kLeastSupport;
  if (best.shift_px < tolerance_px && moves) best = largest_moving;
  if (prefer_slowest && best.shift_px > 2 * tolerance_px) {
    const Consensus largest = best;
    for (const Consensus& group : groups) {
      const double share = group.travel / largest.travel;
      const bool distinctly_slower = (1 - group.travel / best.travel) * best.shift_px > 2.5 * tolerance_px;
      if (share > 0.6 && distinctly_slower && sizeable(group, largest)) best = group;
    }
  }
  for (int round = 0; round < 3 && best.support > 0; ++round)
    best = gather(plausible, best.travel, tolerance_px);
  if (best.support < kLeastSupport) return std::nullopt;
  return best;
}

}  // namespace sheetlight::motion
