#include "core/surface/align.hpp"

#include <algorithm>
#include <array>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/surface/registration/judge.hpp"
#include "core/surface/registration/pair_voting.hpp"
#include "core/surface/registration/texture.hpp"
#include "core/surface/surface_settings.hpp"

namespace sheetlight {
namespace {

using namespace registration;
using Poses = std::vector<Eigen::Isometry3d>;

constexpr std::size_t kLeastPoints = 100;

/// How well two surfaces must fit. Scans from a rig that is slightly off differ by more than their noise, so
/// looser standards follow, and they ask for more in common.
struct Standard {
  float slack;  // as a share of the smaller surface's radius
  double agreement;
  double overlap_factor;
};
constexpr std::array<Standard, 3> kStandards{{{0.001F, 0.9, 1}, {0.008F, 0.93, 1.4}, {0.025F, 0.9, 2.2}}};

/// How many surfels ICP pairs: for a first look at many poses, for those worth a second, and for the result.
constexpr std::size_t kRoughSurfels = 800;
constexpr std::size_t kFinalistSurfels = 4000;
constexpr std::size_t kFinalSurfels = 60'000;

struct Candidate {
  RigidFit fit;
  Verdict verdict;
};

struct Choice {
  AlignStatus status = AlignStatus::NoMatch;
  Candidate best{{Eigen::Isometry3d::Identity()}, {}};
  std::string problem;
  float slack_mm = 0;
};

/// Finds the pose of the smaller surface on the larger one.
class Search {
 public:
  Search(const Surfels& small, const Surfels& large, const AlignOptions& options, const Progress& progress)
      : small_(small), large_(large), judge_(small, large), options_(options), progress_(progress.silent()) {}

  [[nodiscard]] Choice from_guess(const Eigen::Isometry3d& pose) const {
    constexpr float kGuessReach = 0.4F;  // of the radius; a rough guess is off by 20 degrees
    return choose(
        polish({pose}, kFinalistSurfels,
               {.rounds = 60, .first_reach_mm = kGuessReach * small_.radius_mm, .last_reach_mm = close_mm()}),
        [](const auto&...) { return false; });
  }

  [[nodiscard]] Choice from_texture(const Poses& poses) const {
    constexpr double kLeastLikeness = 0.5;   // unrelated textures correlate less
    constexpr double kRivalLikeness = 0.85;  // of the best; a repeating pattern comes closer
    std::vector<Candidate> candidates =
        polish(poses, kFinalistSurfels, {.rounds = 20, .last_reach_mm = close_mm()});
    double most_alike = 0;
    for (const Candidate& candidate : candidates)
      most_alike = std::max(most_alike, candidate.verdict.likeness);
    std::erase_if(candidates, [&](const Candidate& c) {
      return c.verdict.likeness < std::max(kLeastLikeness, kRivalLikeness * most_alike);
    });
    return choose(std::move(candidates), [](const Candidate&, const Candidate&) { return true; });
  }

  [[nodiscard]] Choice from_shape() const {
    constexpr std::size_t kProposals = 100;
    constexpr std::size_t kFinalists = 12;
    constexpr float kFinalistReach = 1.5F;  // in close distances, to which the rough pass came
    constexpr double kRivalScore = 0.8;     // of the best; the poses of a symmetric part come closer
    Proposals proposals = propose_by_shape(small_, large_, kProposals, progress_);
    // Surfaces that are one plane have no pair to vote with.
    if (proposals.fixed_from_moving.empty()) return {.status = AlignStatus::Ambiguous, .problem = sliding()};
    const std::vector<Candidate> rough =
        polish(proposals.fixed_from_moving, kRoughSurfels,
               {.rounds = 12, .first_reach_mm = 2 * proposals.step_mm, .last_reach_mm = close_mm()});
    Poses finalists;
    for (std::size_t i = 0; i < std::min(kFinalists, rough.size()); ++i)
      finalists.push_back(rough[i].fit.fixed_from_moving);
    Choice choice = choose(
        polish(finalists, kFinalistSurfels,
               {.rounds = 30, .first_reach_mm = kFinalistReach * close_mm(), .last_reach_mm = close_mm()}),
        [](const Candidate& best, const Candidate& rival) {
          return rival.verdict.score > kRivalScore * best.verdict.score;
        });
    if (choice.status != AlignStatus::NoMatch && choice.best.fit.stiffness < kLeastStiffness) {
      choice.status = AlignStatus::Ambiguous;
      choice.problem = sliding();
    }
    return choice;
  }

 private:
  [[nodiscard]] float close_mm() const { return 2 * std::max(small_.spacing_mm, large_.spacing_mm); }

  static std::string sliding() {
    return phrase(
        "their common surface can slide or turn on itself, as a plane, ball or cylinder does; include a "
        "feature in both scans, give a starting pose with {}, or pass {}",
        setting::kInitialPose, setting::kAllowAmbiguous);
  }

  /// Refines each pose, and returns the distinct ones, the best first.
  [[nodiscard]] std::vector<Candidate> polish(const Poses& poses, std::size_t count,
                                              const IcpOptions& icp) const {
    std::vector<Candidate> all(poses.size());
    parallel_for(poses.size(), [&](std::size_t i) {
      all[i].fit = refine(small_, count, large_, poses[i], icp, progress_);
      all[i].verdict = judge_.judge(all[i].fit.fixed_from_moving, kStandards[1].slack * small_.radius_mm);
    });
    std::ranges::stable_sort(all, std::greater(), [](const Candidate& c) { return c.verdict.score; });
    std::vector<Candidate> distinct;
    for (const Candidate& candidate : all) {
      if (std::ranges::all_of(
              distinct, [&](const Candidate& other) { return apart_mm(candidate, other) > close_mm(); })) {
        distinct.push_back(candidate);
      }
    }
    return distinct;
  }

  [[nodiscard]] double apart_mm(const Candidate& a, const Candidate& b) const {
    return distance_between(a.fit.fixed_from_moving, b.fit.fixed_from_moving, small_);
  }

  /// The best candidate by the strictest standard that any meets. `rivals(best, other)` says whether a
  /// second one that meets it is too good to dismiss.
  template <class Rivals>
  [[nodiscard]] Choice choose(std::vector<Candidate> candidates, const Rivals& rivals) const {
    Choice choice;
    if (!candidates.empty()) choice.best = candidates[0];
    for (const Standard& standard : kStandards) {
      choice.slack_mm = standard.slack * small_.radius_mm;
      std::vector<Candidate> passed;
      for (Candidate& candidate : candidates) {
        const Verdict verdict = candidate.verdict =
            judge_.judge(candidate.fit.fixed_from_moving, choice.slack_mm);
        if (verdict.agreement >= standard.agreement &&
            verdict.overlap >= std::min(standard.overlap_factor * options_.min_overlap, 0.95)) {
          passed.push_back(candidate);
        }
      }
      if (passed.empty()) continue;
      std::ranges::stable_sort(passed, std::greater(), [](const Candidate& c) { return c.verdict.score; });
      choice.best = passed[0];
      choice.status = AlignStatus::Aligned;
      if (passed.size() > 1 && rivals(passed[0], passed[1])) {
        choice.status = AlignStatus::Ambiguous;
        choice.problem = phrase(
            "two poses {:.3g} mm apart fit equally well, as they do for a symmetric part; include a feature that "
            "breaks the symmetry, give a starting pose with {}, or pass {}",
            apart_mm(passed[0], passed[1]), setting::kInitialPose, setting::kAllowAmbiguous);
      }
      return choice;
    }
    choice.problem = phrase(
        "no pose makes their surfaces agree (at best {:.0f}% is in common, and {:.0f}% of what lies close by is "
        "off); check that they show the same part and enough of it, and the rig's calibration",
        100 * choice.best.verdict.overlap, 100 * (1 - choice.best.verdict.agreement));
    return choice;
  }

  const Surfels& small_;
  const Surfels& large_;
  Judge judge_;
  const AlignOptions& options_;
  Progress progress_;
};

/// One cloud at the two levels of detail that alignment works on.
struct Side {
  Sample sample;
  float voxel_mm = 0;  // at which it has the wanted number of coarse points
  std::optional<Surfels> coarse;
  std::optional<Surfels> fine;
};

/// Residual and overlap from the points as they were measured, since the surfaces average noise away.
void measure_fit(const Side& moving, const Side& fixed, float slack_mm, Alignment& result) {
  constexpr float kAllowedSigmas = 4;              // takes in all the noise
  constexpr float kAllowedSpacings = 0.2F;         // for the bend between two points
  constexpr std::size_t kMeasuredPoints = 30'000;  // gives the RMS to half a percent
  const Surfels& surfels = *fixed.fine;
  const NeighbourIndex index(fixed.sample.points_mm);
  const float spacing_mm = index.spacing_mm();
  const Eigen::Isometry3f pose = result.fixed_from_moving.cast<float>();
  const float allowed_mm =
      kAllowedSigmas * static_cast<float>(result.noise_mm) + kAllowedSpacings * spacing_mm + 2 * slack_mm;
  const std::vector<std::uint32_t> chosen = spread_indices(moving.sample.points_mm.size(), kMeasuredPoints);
  double squares = 0;
  double count = 0;
  for (const std::uint32_t i : chosen) {
    const Eigen::Vector3f place = pose * moving.sample.points_mm[i];
    const auto found = index.nearest(place, allowed_mm + 3 * spacing_mm);
    if (!found) continue;
    const std::uint32_t near = surfels.index.nearest(place)->index;
    const float gap_mm = surfels.normals[near].dot(place - fixed.sample.points_mm[found->index]);
    const bool beyond =
        surfels.on_rim[near] != 0 && found->squared_mm2 - gap_mm * gap_mm > spacing_mm * spacing_mm;
    if (beyond || std::abs(gap_mm) > allowed_mm) continue;
    squares += gap_mm * gap_mm;
    ++count;
  }
  result.overlap = count / static_cast<double>(chosen.size());
  result.rms_mm = count > 0 ? std::sqrt(squares / count) : 0;
}

Alignment too_few_points(bool moving, std::size_t count) {
  return {
      .status = AlignStatus::TooFewPoints,
      .problem = phrase(
          "the {} cloud has only {} distinct points on a surface, and {} are needed; scan more of the part",
          moving ? phrase("moving") : phrase("fixed"), count, kLeastPoints)};
}

}  // namespace

Alignment align(const PointCloud& moving, const PointCloud& fixed, const AlignOptions& options,
                const Progress& progress) {
  constexpr std::size_t kCoarseSurfels = 12'000;  // shows features of a hundredth of the size
  constexpr float kMostVoxelRatio = 2.5F;         // bounds the larger cloud's surfels
  constexpr float kFineInSigmas = 4;              // a smaller voxel would cut the noise into layers
  constexpr float kMostRefinement = 3.5F;         // bounds the fine surfels
  constexpr float kFinalReachInSpacings = 3;      // the coarse pose is better than that
  validate_options(options);
  const std::string stage = phrase("Aligning");
  const Progress quiet = progress.silent();
  progress.report(stage, 0);
  std::array<Side, 2> sides;
  parallel_for(2, [&](std::size_t i) {
    sides[i].sample = sample_of(i == 0 ? moving : fixed, quiet);
    sides[i].voxel_mm = voxel_side_for(sides[i].sample.points_mm, kCoarseSurfels);
  });
  progress.report(stage, 0.2);
  const auto [least_mm, most_mm] = std::minmax(sides[0].voxel_mm, sides[1].voxel_mm);
  const float voxel_mm = std::max(least_mm, most_mm / kMostVoxelRatio);
  std::array<float, 2> noise_mm{};
  parallel_for(2, [&](std::size_t i) {
    Side& side = sides[i];
    side.coarse.emplace(side.sample, voxel_mm, true, quiet);
    noise_mm[i] = noise_of(side.sample, *side.coarse);
    side.fine.emplace(
        side.sample,
        std::clamp(kFineInSigmas * noise_mm[i], voxel_mm / kMostRefinement, std::max(voxel_mm, 1e-20F)),
        false, quiet);
  });
  for (std::size_t i = 0; i < 2; ++i) {
    if (sides[i].fine->size() < kLeastPoints) return too_few_points(i == 0, sides[i].fine->size());
  }

  const auto area_of = [](const Side& side) {
    return static_cast<float>(side.coarse->size()) * std::pow(side.coarse->spacing_mm, 2.F);
  };
  const bool swapped = area_of(sides[1]) < area_of(sides[0]);
  const Side& small = sides[swapped ? 1 : 0];
  const Side& large = sides[swapped ? 0 : 1];
  const auto either_way = [&](const Eigen::Isometry3d& pose) { return swapped ? pose.inverse() : pose; };
  // The search works between the clouds' own points, which are relative to their origins.
  const Eigen::Translation3d moving_origin(moving.origin_mm);
  const Eigen::Translation3d fixed_origin(fixed.origin_mm);
  const Search search(*small.coarse, *large.coarse, options, progress);

  progress.report(stage, 0.45);
  Choice choice;
  CoarseStep step = CoarseStep::Given;
  if (options.initial_fixed_from_moving) {
    choice = search.from_guess(
        either_way(fixed_origin.inverse() * *options.initial_fixed_from_moving * moving_origin));
  } else if (options.vision != nullptr) {
    step = CoarseStep::Texture;
    choice = search.from_texture(propose_by_texture({*small.fine, *small.coarse},
                                                    {*large.fine, *large.coarse}, *options.vision, quiet));
  }
  progress.report(stage, 0.55);
  if (!options.initial_fixed_from_moving && choice.status != AlignStatus::Aligned) {
    step = CoarseStep::Shape;
    choice = search.from_shape();
  }

  progress.report(stage, 0.85);
  Eigen::Isometry3d pose = choice.best.fit.fixed_from_moving;
  if (choice.status != AlignStatus::NoMatch) {
    const float reach_mm = kFinalReachInSpacings * large.fine->spacing_mm + 2 * choice.slack_mm;
    pose = refine(*small.fine, kFinalSurfels, *large.fine, pose, {.rounds = 15, .last_reach_mm = reach_mm},
                  quiet)
               .fixed_from_moving;
  }
  Alignment result{.status = choice.status,
                   .problem = choice.problem,
                   .fixed_from_moving = either_way(pose),
                   .coarse_step = step,
                   .noise_mm = std::hypot(noise_mm[0], noise_mm[1])};
  measure_fit(sides[0], sides[1], choice.slack_mm, result);
  result.fixed_from_moving = fixed_origin * result.fixed_from_moving * moving_origin.inverse();
  if (result.status == AlignStatus::Ambiguous && options.allow_ambiguous && result.overlap > 0) {
    result.status = AlignStatus::Aligned;
    result.problem.clear();
  }
  progress.report(stage, 1);
  return result;
}

}  // namespace sheetlight
