#include "core/surface/registration/pair_voting.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <optional>

#include "core/base/parallel.hpp"

namespace sheetlight::registration {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr int kTurns = 32;  // bins of the angle about a normal
constexpr int kSlopes = 8;
constexpr int kTwists = 24;
constexpr int kLengths = 64;
constexpr std::size_t kKeys = std::size_t{kLengths} * kSlopes * kSlopes * kTwists;
constexpr std::size_t kMostAlike = 400;

/// A point whose normal is the z axis of its frame.
struct Anchor {
  Eigen::Vector3f place;
  Eigen::Matrix3f frame_from_cloud;
};

/// One point in each voxel, and a second where the voxel holds another face, so that small walls count.
std::vector<Anchor> anchors_of(const Surfels& surfels, float step_mm) {
  constexpr float kOtherFaceCosine = 0.6F;  // 53 degrees
  const Voxels voxels(surfels.points_mm, step_mm);
  std::vector<std::uint32_t> chosen = voxels.central_points(surfels.points_mm);
  std::vector<float> most_alike(voxels.size(), kOtherFaceCosine);
  chosen.resize(2 * voxels.size(), Voxels::kNone);
  for (std::uint32_t i = 0; i < surfels.size(); ++i) {
    const std::uint32_t voxel = voxels.of_point(i);
    const float alike = std::abs(surfels.normals[i].dot(surfels.normals[chosen[voxel]]));
    if (alike >= most_alike[voxel]) continue;
    most_alike[voxel] = alike;
    chosen[voxels.size() + voxel] = i;
  }
  std::erase(chosen, Voxels::kNone);
  std::vector<Anchor> anchors;
  for (const std::uint32_t i : chosen) {
    const Eigen::Vector3f& normal = surfels.normals[i];
    Anchor& anchor = anchors.emplace_back(Anchor{surfels.points_mm[i], {}});
    anchor.frame_from_cloud.row(0) = normal.unitOrthogonal();
    anchor.frame_from_cloud.row(1) = normal.cross(normal.unitOrthogonal());
    anchor.frame_from_cloud.row(2) = normal;
  }
  return anchors;
}

struct Feature {
  std::uint32_t key = 0;
  std::uint16_t anchor = 0;
  std::uint8_t turn = 0;  // of the second point about the anchor's normal, in 256ths of a circle
  bool flipped = false;   // the normal was reversed, to point to the second point's side
};

/// The bins are centred on 0, which keeps the right angles of machined parts in the middle of one.
int bin_of(float angle, int bins) {
  const auto count = static_cast<float>(bins);
  return static_cast<int>((angle / (2 * kPi) + 1 + 0.5F / count) * count) % bins;
}

std::optional<Feature> feature_of(const Anchor& from, const Anchor& to, float step_mm) {
  constexpr float kShortestSteps = 1.5F;    // a shorter pair has no clear direction
  constexpr float kInPlaneSine = 0.05F;     // 3 degrees
  constexpr float kParallelCosine = 0.99F;  // 8 degrees
  Eigen::Vector3f line = from.frame_from_cloud * (to.place - from.place);
  const float length_mm = line.norm();
  if (length_mm < kShortestSteps * step_mm || length_mm >= kLengths * step_mm) return std::nullopt;
  line /= length_mm;
  Eigen::Vector3f other = from.frame_from_cloud * to.frame_from_cloud.row(2).transpose();
  // Two points of one plane match any two of another.
  if (std::abs(line.z()) < kInPlaneSine && std::abs(other.z()) > kParallelCosine) return std::nullopt;

  const bool flipped = line.z() < 0;
  const Eigen::Vector3f own(0, 0, flipped ? -1.F : 1.F);
  if (other.dot(line) < 0) other = -other;
  const auto slope_bin = [](float sine) {
    return std::min(static_cast<int>(std::asin(std::min(sine, 1.F)) * (2 * kSlopes / kPi)), kSlopes - 1);
  };
  const float twist =
      std::atan2(own.cross(other).dot(line), own.dot(other) - own.dot(line) * other.dot(line));
  const int twist_bin = bin_of(twist, kTwists);
  int key = static_cast<int>(length_mm / step_mm);
  key = (key * kSlopes + slope_bin(own.dot(line))) * kSlopes + slope_bin(other.dot(line));
  const int turn = bin_of(std::atan2(line.y(), line.x()), 256);
  return Feature{static_cast<std::uint32_t>(key * kTwists + twist_bin), 0, static_cast<std::uint8_t>(turn),
                 flipped};
}

/// The fixed surface's pairs, by key.
class PairTable {
 public:
  PairTable(const std::vector<Anchor>& anchors, float step_mm, const Progress& progress)
      : starts_(kKeys + 1) {
    std::vector<std::vector<Feature>> rows(anchors.size());
    parallel_for(anchors.size(), [&](std::size_t i) {
      progress.throw_if_cancelled();
      for (const Anchor& to : anchors) {
        if (auto feature = feature_of(anchors[i], to, step_mm)) {
          feature->anchor = static_cast<std::uint16_t>(i);
          rows[i].push_back(*feature);
        }
      }
    });
    for (const auto& row : rows) {
      for (const Feature& feature : row) ++starts_[feature.key];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    features_.resize(starts_.back());
    for (const auto& row : rows) {
      for (const Feature& feature : row) features_[--starts_[feature.key]] = feature;
    }
  }

  [[nodiscard]] std::span<const Feature> like(const Feature& feature) const {
    return std::span(features_).subspan(starts_[feature.key],
                                        starts_[feature.key + 1] - starts_[feature.key]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Feature> features_;
};

struct Vote {
  Eigen::Isometry3d fixed_from_moving = Eigen::Isometry3d::Identity();
  float weight = 0;
};

Eigen::Isometry3d pose_of(const Anchor& moving, const Anchor& fixed, bool reversed, int turn) {
  Eigen::Matrix3f between =
      Eigen::AngleAxisf((static_cast<float>(turn) + 0.5F) * 2 * kPi / kTurns, Eigen::Vector3f::UnitZ())
          .matrix();
  if (reversed) between.rightCols<2>() *= -1;
  const Eigen::Matrix3f rotation = fixed.frame_from_cloud.transpose() * between * moving.frame_from_cloud;
  Eigen::Isometry3d pose(Eigen::Quaterniond(rotation.cast<double>()).normalized());
  pose.translation() = fixed.place.cast<double>() - pose.linear() * moving.place.cast<double>();
  return pose;
}

/// Fills `best` with the poses that most of the pairs of one moving anchor speak for.
void vote(const Anchor& anchor, const std::vector<Anchor>& moving, const std::vector<Anchor>& fixed,
          const PairTable& table, float step_mm, std::span<Vote> best) {
  constexpr float kChancePairs = 20;  // a kind that is rarer still may be noise
  std::vector<float> tally(fixed.size() * 2 * kTurns);
  std::size_t phase = 0;
  for (const Anchor& to : moving) {
    const auto feature = feature_of(anchor, to, step_mm);
    if (!feature) continue;
    const std::span<const Feature> alike = table.like(*feature);
    // A rare kind of pair says more than a common one, of which a part is enough.
    const std::size_t stride = alike.size() / kMostAlike + 1;
    const float weight =
        static_cast<float>(stride) / std::sqrt(static_cast<float>(alike.size()) + kChancePairs);
    for (std::size_t i = phase++ % stride; i < alike.size(); i += stride) {
      const bool reversed = alike[i].flipped != feature->flipped;
      const auto turn =
          static_cast<std::uint8_t>(alike[i].turn + (reversed ? feature->turn : -feature->turn));
      tally[(2 * alike[i].anchor + (reversed ? 1 : 0)) * kTurns + turn / (256 / kTurns)] += weight;
    }
  }
  for (Vote& result : best) {
    const auto peak = static_cast<std::size_t>(std::ranges::max_element(tally) - tally.begin());
    const std::size_t row = peak / kTurns;
    result = {pose_of(anchor, fixed[row / 2], row % 2 == 1, static_cast<int>(peak % kTurns)), tally[peak]};
    for (std::size_t i = kTurns - 2; i <= kTurns + 2; ++i) tally[row * kTurns + (peak + i) % kTurns] = 0;
  }
}

}  // namespace

Proposals propose_by_shape(const Surfels& moving, const Surfels& fixed, std::size_t most,
                           const Progress& progress) {
  constexpr std::size_t kVoters = 320;
  constexpr std::size_t kVotesEach = 3;
  constexpr std::size_t kMovingAnchors = 900;  // the time grows with the square of these
  constexpr std::size_t kFixedAnchors = 2000;  // and the memory with the square of these
  constexpr float kSamePoseSteps = 2;          // each vote may be a step off
  const float step_mm = std::max(voxel_side_for(moving.points_mm, kMovingAnchors),
                                 voxel_side_for(fixed.points_mm, kFixedAnchors));
  const std::vector<Anchor> moving_anchors = anchors_of(moving, step_mm);
  std::vector<Anchor> fixed_anchors = anchors_of(fixed, step_mm);
  fixed_anchors.resize(std::min<std::size_t>(fixed_anchors.size(), 2 * kFixedAnchors));
  const PairTable table(fixed_anchors, step_mm, progress);

  const std::vector<std::uint32_t> voters = spread_indices(moving_anchors.size(), kVoters);
  std::vector<Vote> votes(voters.size() * kVotesEach);
  parallel_for(voters.size(), [&](std::size_t i) {
    progress.throw_if_cancelled();
    vote(moving_anchors[voters[i]], moving_anchors, fixed_anchors, table, step_mm,
         std::span(votes).subspan(i * kVotesEach, kVotesEach));
  });

  std::ranges::stable_sort(votes, std::greater(), &Vote::weight);
  std::vector<Vote> groups;
  for (const Vote& one : votes) {
    if (one.weight == 0) break;
    const auto group = std::ranges::find_if(groups, [&](const Vote& other) {
      return distance_between(one.fixed_from_moving, other.fixed_from_moving, moving) <
             kSamePoseSteps * step_mm;
    });
    (group == groups.end() ? groups.emplace_back(Vote{one.fixed_from_moving}) : *group).weight +=
        one.weight * one.weight;
  }
  std::ranges::stable_sort(groups, std::greater(), &Vote::weight);
  Proposals proposals{.step_mm = step_mm};
  for (std::size_t i = 0; i < std::min(most, groups.size()); ++i) {
    proposals.fixed_from_moving.push_back(groups[i].fixed_from_moving);
  }
  return proposals;
}

}  // namespace sheetlight::registration
