#include "core/surface/registration/judge.hpp"

#include <algorithm>
#include <array>

namespace sheetlight::registration {
namespace {

constexpr std::size_t kProbes = 3000;  // on the moving surface; gives a share to a percent

std::vector<Judge::Probe> probes_of(const Surfels& surfels, std::size_t count) {
  constexpr std::size_t kOthers = 400;   // enough for a share
  constexpr float kAlikeCosine = 0.96F;  // 16 degrees
  constexpr float kLeastShare = 0.1F;    // so the rarest normal weighs 11 times the commonest
  const std::vector<std::uint32_t> others = spread_indices(surfels.size(), kOthers);
  std::vector<Judge::Probe> probes;
  for (const std::uint32_t at : spread_indices(surfels.size(), count)) {
    const std::uint32_t i = surfels.index.spatial_order()[at];
    const auto alike = std::ranges::count_if(others, [&](std::uint32_t j) {
      return std::abs(surfels.normals[i].dot(surfels.normals[j])) > kAlikeCosine;
    });
    probes.push_back({i, 1 / (kLeastShare + static_cast<float>(alike) / static_cast<float>(others.size()))});
  }
  return probes;
}

/// Sums over the probes, apart for those whose normals face the same way (0) and opposite ways (1).
struct Tally {
  std::array<double, 2> on{};
  std::array<double, 2> off{};
  std::array<double, 2> closeness{};
  std::array<double, 2> count_on{};
  Eigen::Matrix3d brightness = Eigen::Matrix3d::Zero();  // the moments of (1, own, other)
};

Tally tally_of(const Surfels& own, std::span<const Judge::Probe> probes, const Surfels& other,
               const Eigen::Isometry3f& other_from_own, float slack_mm, float reach_mm) {
  constexpr float kAllowedInRoughness = 2;   // takes in 95% of the noise
  constexpr float kAsideInSpacings = 1.5F;   // farther aside, it lies over a gap
  constexpr float kCloseness = 4;            // a quarter of the allowed gap halves the score
  constexpr float kBackToBackCosine = 0.3F;  // normals more than 107 degrees apart
  Tally tally;
  for (const auto [i, weight] : probes) {
    const Eigen::Vector3f place = other_from_own * own.points_mm[i];
    const auto found = other.index.nearest(place, reach_mm);
    if (!found) continue;
    const std::uint32_t j = found->index;
    const float facing = other.normals[j].dot(other_from_own.linear() * own.normals[i]);
    const float gap_mm = std::abs(other.normals[j].dot(place - other.points_mm[j]));
    const float allowed_mm =
        kAllowedInRoughness * std::hypot(own.roughness_mm[i], other.roughness_mm[j]) + slack_mm;
    const int side = facing < 0 ? 1 : 0;
    if (gap_mm <= allowed_mm &&
        std::sqrt(found->squared_mm2) <= allowed_mm + kAsideInSpacings * other.spacing_mm) {
      if (std::abs(facing) < kSamePlaceCosine) continue;
      tally.on[side] += weight;
      tally.count_on[side] += 1;
      tally.closeness[side] += weight / (1 + std::pow(kCloseness * gap_mm / allowed_mm, 2));
      if (own.brightness.empty() || other.brightness.empty()) continue;
      const Eigen::Vector3d values(1, own.brightness[i], other.brightness[j]);
      tally.brightness += values * values.transpose();
    } else if (other.on_rim[j] == 0 && gap_mm > allowed_mm) {
      // Surfaces that lie back to back are the two sides of a wall, and do not contradict each other.
      if (facing > -kBackToBackCosine) tally.off[0] += weight;
      if (facing < kBackToBackCosine) tally.off[1] += weight;
    }
  }
  return tally;
}

double correlation_of(const Eigen::Matrix3d& moments) {
  const auto spread = [&](int a, int b) {
    return moments(0, 0) * moments(a, b) - moments(0, a) * moments(0, b);
  };
  const double both = spread(1, 1) * spread(2, 2);
  return both > 0 ? spread(1, 2) / std::sqrt(both) : 0;
}

}  // namespace

Judge::Judge(const Surfels& moving, const Surfels& fixed)
    : moving_(moving),
      fixed_(fixed),
      moving_probes_(probes_of(moving, kProbes)),
      fixed_probes_(
          probes_of(fixed, kProbes * fixed.size() / std::max<std::size_t>(moving.size(), kProbes))) {}

Verdict Judge::judge(const Eigen::Isometry3d& fixed_from_moving, float slack_mm) const {
  constexpr float kReachInRadii = 0.15F;  // surfaces that part by so much still contradict each other
  constexpr float kReachInSpacings = 4;   // the least, for a coarse scan
  constexpr int kAgreementPower = 12;     // 6% of contradiction halves the score
  const float reach_mm =
      std::max(kReachInRadii * moving_.radius_mm, kReachInSpacings * moving_.spacing_mm) + 2 * slack_mm;
  const Eigen::Isometry3f pose = fixed_from_moving.cast<float>();
  const Tally there = tally_of(moving_, moving_probes_, fixed_, pose, slack_mm, reach_mm);
  const Tally back = tally_of(fixed_, fixed_probes_, moving_, pose.inverse(), slack_mm, reach_mm);

  // Normals that were guessed from the shape may point inwards, on all of a surface or on a piece of it.
  const bool sides_known = moving_.sides_known && fixed_.sides_known;
  const int side = !sides_known && there.on[1] > there.on[0] ? 1 : 0;
  const auto sum = [&](const std::array<double, 2>& values) {
    return values[0] + (sides_known ? 0 : values[1]);
  };
  const double on = sum(there.on) + sum(back.on);
  if (on == 0) return {};

  Verdict verdict{.overlap = sum(there.count_on) / static_cast<double>(moving_probes_.size()),
                  .agreement = on / (on + there.off[side] + back.off[side]),
                  .likeness = correlation_of(there.brightness)};
  // A wrong pose of a blocky part can have more in common than the right one, so contradiction costs dearly.
  verdict.score = (sum(there.closeness) + sum(back.closeness)) * std::pow(verdict.agreement, kAgreementPower);
  return verdict;
}

}  // namespace sheetlight::registration
