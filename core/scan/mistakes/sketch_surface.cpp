#include "core/scan/mistakes/sketch_surface.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

using PlacedProfile = std::vector<std::optional<Eigen::Vector3f>>;

/// Whether three neighbours lie about evenly on a line, as they do not at an edge or in noise.
bool runs_smoothly(const Eigen::Vector3f& before, const Eigen::Vector3f& middle,
                   const Eigen::Vector3f& after) {
  constexpr float kMostBend = 0.25F;
  return (before + after - 2 * middle).norm() < kMostBend * (after - before).norm();
}

const SurfacePatch* nearest_patch(const std::vector<SurfacePatch>& patches, const Eigen::Vector3f& place_mm) {
  const SurfacePatch* nearest = nullptr;
  float least_mm2 = HUGE_VALF;
  const auto search = [&](auto patch, const auto& end) {
    for (; patch != end; ++patch) {
      const Eigen::Vector3f offset_mm = patch->place_mm - place_mm;
      if (offset_mm.z() * offset_mm.z() > least_mm2) return;
      if (offset_mm.squaredNorm() >= least_mm2) continue;
      least_mm2 = offset_mm.squaredNorm();
      nearest = &*patch;
    }
  };
  const auto level = std::ranges::lower_bound(patches, place_mm.z(), {},
                                              [](const SurfacePatch& patch) { return patch.place_mm.z(); });
  search(level, patches.end());
  search(std::make_reverse_iterator(level), patches.rend());
  return nearest;
}

/// The sketch's points in the cloud's frame, and the pose of each profile.
struct PlacedSketch {
  std::vector<Eigen::Isometry3d> poses;
  std::vector<PlacedProfile> profiles;

  PlacedSketch(const Rig& rig, const SketchGrid& grid, const SketchReading& reading, bool only_moving) {
    const Laser& laser = rig.lasers[static_cast<std::size_t>(reading.laser)];
    const double start = grid.profiles.front().position;
    for (const SketchProfile& profile : grid.profiles) {
      poses.push_back(
          rig.motion->cloud_from_camera(start + reading.step_factor * (profile.position - start)));
      PlacedProfile& places = profiles.emplace_back(profile.points.size());
      for (std::size_t line = 0; line < places.size(); ++line) {
        const SketchPoint& seen = profile.points[line];
        if (only_moving ? !seen.moves : !seen.present()) continue;
        if (const auto point = laser.intersect(seen.seen_mm.cast<double>()))
          places[line] = (poses.back() * *point).cast<float>();
      }
    }
  }

  /// Along the profile, where it is smooth.
  [[nodiscard]] std::optional<Eigen::Vector3f> run_at(std::size_t profile, std::size_t line) const {
    const PlacedProfile& places = profiles[profile];
    if (!places[line - 1] || !places[line] || !places[line + 1] ||
        !runs_smoothly(*places[line - 1], *places[line], *places[line + 1]))
      return std::nullopt;
    return *places[line + 1] - *places[line - 1];
  }
};

}  // namespace

std::size_t count_hidden_steps(const Rig& rig, const SketchGrid& grid, const SketchReading& reading) {
  // Cosines. The laser's place in its sheet is unknown, so its side is clear only while it is the camera's.
  constexpr float kClearlyAway = -0.05F;
  constexpr float kCameraBesideLaser = 0.5F;
  constexpr float kSameRun = 0.97F;  // otherwise the line has hopped over an edge that lies along the travel
  constexpr double kLongestStepShare = 0.15;  // of the distance; beyond it lies the room, seen past the part
  constexpr double kNearAxisShare = 0.03;     // there a slightly wrong axis outweighs the travel
  // Space-time analysis takes the points of a scan's ends from a little inside it, and so out of their order.
  constexpr double kEndReachPx = 16;
  const double end_reach_mm = kEndReachPx * grid.distance_mm / rig.camera.fx * std::abs(reading.step_factor);
  const bool turns = rig.motion->type == MotionType::Turntable;
  const PlacedSketch placed(rig, grid, reading, false);
  const Eigen::Vector3d normal = rig.lasers[static_cast<std::size_t>(reading.laser)].normal;
  std::size_t count = 0;
  for (std::size_t i = 0; i + 1 < placed.profiles.size(); ++i) {
    if ((placed.poses[i].translation() - placed.poses.front().translation()).norm() < end_reach_mm ||
        (placed.poses[i + 1].translation() - placed.poses.back().translation()).norm() < end_reach_mm)
      continue;
    const Eigen::Vector3f camera_mm = placed.poses[i].translation().cast<float>();
    const Eigen::Vector3f sheet = (placed.poses[i].linear() * normal).cast<float>();
    const Eigen::Vector3f next_sheet = (placed.poses[i + 1].linear() * normal).cast<float>();
    for (std::size_t line = 1; line + 1 < placed.profiles[i].size(); ++line) {
      const std::optional<Eigen::Vector3f> run = placed.run_at(i, line);
      const std::optional<Eigen::Vector3f> next_run = placed.run_at(i + 1, line);
      if (!run || !next_run || run->normalized().dot(next_run->normalized()) < kSameRun) continue;
      const Eigen::Vector3f step_mm = *placed.profiles[i + 1][line] - *placed.profiles[i][line];
      // A step that passes a turntable's axis crosses the two sheets opposite ways.
      if (step_mm.norm() > kLongestStepShare * grid.distance_mm ||
          sheet.dot(step_mm) * next_sheet.dot(step_mm) <= 0)
        continue;
      if (turns && placed.profiles[i][line]->head<2>().norm() < kNearAxisShare * grid.distance_mm) continue;
      const Eigen::Vector3f to_camera = (camera_mm - *placed.profiles[i][line]).normalized();
      const Eigen::Vector3f in_sheet = sheet.cross(*run).normalized();
      if (std::abs(in_sheet.dot(to_camera)) < kCameraBesideLaser) continue;
      const Eigen::Vector3f facing = run->cross(step_mm).normalized();
      const float lit_side = std::copysign(1.0F, facing.dot(in_sheet) * in_sheet.dot(to_camera));
      if (lit_side * facing.dot(to_camera) < kClearlyAway) ++count;
    }
  }
  return count;
}

std::vector<SurfacePatch> surface_of(const Rig& rig, const SketchGrid& grid, const SketchReading& reading) {
  const PlacedSketch placed(rig, grid, reading, true);
  std::vector<SurfacePatch> patches;
  for (std::size_t i = 1; i + 1 < placed.profiles.size(); ++i) {
    for (std::size_t line = 1; line + 1 < placed.profiles[i].size(); ++line) {
      const std::optional<Eigen::Vector3f> run = placed.run_at(i, line);
      const std::optional<Eigen::Vector3f>& earlier = placed.profiles[i - 1][line];
      const std::optional<Eigen::Vector3f>& later = placed.profiles[i + 1][line];
      if (!run || !earlier || !later || !runs_smoothly(*earlier, *placed.profiles[i][line], *later)) continue;
      const Eigen::Vector3f& place_mm = *placed.profiles[i][line];
      Eigen::Vector3f normal = run->cross(*later - *earlier).normalized();
      if (normal.dot(placed.poses[i].translation().cast<float>() - place_mm) < 0) normal = -normal;
      patches.push_back(
          {place_mm, normal, std::max(run->norm(), (*later - *earlier).norm()) / 2, i % 2 == 1});
    }
  }
  std::ranges::sort(patches, {}, [](const SurfacePatch& patch) { return patch.place_mm.z(); });
  return patches;
}

std::optional<double> surface_gap_mm(const std::vector<SurfacePatch>& first,
                                     const std::vector<SurfacePatch>& second) {
  constexpr std::size_t kMostTried = 400;
  constexpr std::size_t kFewestPairs = 30;
  constexpr float kSameSide = 0.5F;  // the cosine between two normals
  constexpr float kMostReaches = 1.5F;
  std::vector<float> gaps_mm;
  for (std::size_t i = 0; i < first.size() && !second.empty(); i += first.size() / kMostTried + 1) {
    const SurfacePatch* other = nearest_patch(second, first[i].place_mm);
    if (other == nullptr || other->normal.dot(first[i].normal) < kSameSide) continue;
    // Along the mean normal a curved surface has no gap from itself.
    const Eigen::Vector3f normal = (other->normal + first[i].normal).normalized();
    const Eigen::Vector3f offset_mm = first[i].place_mm - other->place_mm;
    const float gap_mm = std::abs(normal.dot(offset_mm));
    if (normal.cross(offset_mm).norm() < kMostReaches * other->reach_mm + gap_mm / 2)
      gaps_mm.push_back(gap_mm);
  }
  if (gaps_mm.size() < kFewestPairs) return std::nullopt;
  return median(std::move(gaps_mm));
}

}  // namespace sheetlight
