#include "core/scan/mistakes/stage_mistakes.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "core/scan/mistakes/sketch_surface.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {
namespace {

constexpr UserTask kRefineAxisTask{"calibrate refine", Words("Calibrate: Refine axis")};

/// Each check gives its warning, or nothing.
using SketchCheck = std::string (*)(const Rig&, const SketchGrid&);

bool on_turntable(const Rig& rig) { return rig.motion->type == MotionType::Turntable; }

/// Noise and strays alone move fewer of the points.
bool profile_changes(const SketchGrid& grid) {
  constexpr std::size_t kPointsPerMoving = 20;
  return kPointsPerMoving * grid.moving_points > grid.points;
}

/// From one profile of the scan to the next.
double step_of(const SketchGrid& grid) {
  return grid.travel() / static_cast<double>((std::ssize(grid.profiles) - 1) * grid.stride);
}

std::string zero_step(const Rig& /*rig*/, const SketchGrid& grid) {
  const auto [low, high] = std::ranges::minmax_element(grid.profiles, {}, &SketchProfile::position);
  if (low->position != high->position || !profile_changes(grid)) return {};
  return phrase(
      "the step is zero though the profile changes, so all profiles lie in one plane; give the travel with {}",
      setting::kStep);
}

/// A round part on the axis shows one profile too, but its speckle changes as it turns.
std::string never_turned(const Rig& rig, const SketchGrid& grid) {
  constexpr double kLeastTurnDeg = 10;
  constexpr float kSameSpeckle = 0.7F;  // a new pattern differs by 1.4 times its own contrast
  if (!on_turntable(rig) || std::abs(grid.travel()) < kLeastTurnDeg || profile_changes(grid)) return {};
  std::vector<float> contrasts;
  std::vector<float> changes;
  for (std::size_t i = 0; i < grid.profiles.size() / 2; ++i) {
    const std::vector<SketchPoint>& early = grid.profiles[i].points;
    const std::vector<SketchPoint>& late = grid.profiles[i + grid.profiles.size() / 3].points;
    for (std::size_t line = 1; line < early.size(); ++line) {
      if (!early[line].present() || !early[line - 1].present() || !late[line].present() ||
          !late[line - 1].present())
        continue;
      const float contrast = early[line].intensity - early[line - 1].intensity;
      contrasts.push_back(std::abs(contrast));
      changes.push_back(std::abs(late[line].intensity - late[line - 1].intensity - contrast));
    }
  }
  if (changes.empty() || median(changes) > kSameSpeckle * median(contrasts)) return {};
  return phrase(
      "the profile never changed, so the table seems not to have turned; check its drive, and that the part stands on it");
}

/// The mean difference in depth over the lines where either shows something that moves.
double profile_difference_mm(const SketchGrid& grid, std::size_t first, std::size_t second) {
  constexpr double kMostShare = 1.0 / 30;  // of the distance; it also stands for a missing point
  double sum_mm = 0;
  double count = 0;
  for (std::size_t line = 0; line < grid.profiles[first].points.size(); ++line) {
    const SketchPoint& a = grid.profiles[first].points[line];
    const SketchPoint& b = grid.profiles[second].points[line];
    if (!a.moves && !b.moves) continue;
    sum_mm += std::min<double>(std::abs(a.seen_mm.z() - b.seen_mm.z()), kMostShare * grid.distance_mm);
    ++count;
  }
  return count > 0 ? sum_mm / count : 0;
}

/// A whole turn ends as it began, and nothing else does, unless the part is symmetric.
std::string wrong_turn(const Rig& rig, const SketchGrid& grid) {
  constexpr double kNearlyWholeDeg = 330;
  constexpr double kAlikeSteps = 2;     // profiles are alike that differ as little as so many steps make them
  constexpr double kUnlikeShare = 0.5;  // of the difference between profiles far apart
  const std::size_t count = grid.profiles.size();
  const double span_deg =
      std::abs(grid.travel()) * static_cast<double>(count) / static_cast<double>(count - 1);
  if (!on_turntable(rig) || !profile_changes(grid) || span_deg == 0) return {};
  const auto usual_mm = [&](std::size_t lag) {
    double sum_mm = 0;
    for (std::size_t i = 0; i + lag < count; ++i) sum_mm += profile_difference_mm(grid, i, i + lag);
    return sum_mm / static_cast<double>(count - lag);
  };
  const double apart_mm = std::max({usual_mm(count / 8), usual_mm(count / 3), usual_mm(count / 2)});
  if (span_deg < kNearlyWholeDeg) {
    // The pictures may run a little past the whole turn.
    const double step_mm =
        std::max(profile_difference_mm(grid, 0, 1), profile_difference_mm(grid, count - 2, count - 1));
    std::size_t closing = count - 1;
    for (std::size_t lag = count - count / 4; lag < count; ++lag) {
      if (usual_mm(lag) < usual_mm(closing)) closing = lag;
    }
    // Profiles without the part are alike wherever they are.
    const bool shows_part = std::ranges::any_of(grid.profiles[0].points, &SketchPoint::moves);
    if (!shows_part || usual_mm(closing) > std::min(kAlikeSteps * step_mm, kUnlikeShare * apart_mm))
      return {};
    const double turn_deg =
        span_deg * static_cast<double>(closing + 1 == count ? count : closing) / static_cast<double>(count);
    return phrase(
        "the part looks as it did at the start after only {:.0f} degrees, so the step seems too small; if that was a whole turn, give {} about {:.3g}",
        turn_deg, setting::kStep, step_of(grid) * 360 / turn_deg);
  }
  const auto lag = static_cast<std::size_t>(std::lround(360 / span_deg * static_cast<double>(count)));
  if (lag == 0 || lag + count / 8 >= count ||
      usual_mm(lag) < std::max(kAlikeSteps * usual_mm(1), kUnlikeShare * apart_mm))
    return {};
  return phrase(
      "the scan covers {:.0f} degrees, but the part looks different after a whole turn, so the step seems too large; if all of it was one turn, give {} about {:.3g}",
      span_deg, setting::kStep, step_of(grid) * 360 / span_deg);
}

/// Whether the scan as given has many places that the camera could not have seen, and `other` has next to
/// none.
bool hides_far_less(const Rig& rig, const SketchGrid& grid, const SketchReading& other) {
  constexpr std::size_t kFewestHidden = 15;
  constexpr std::size_t kFarFewer = 4;  // noise and thin things hide places either way alike
  const std::size_t as_given = count_hidden_steps(rig, grid, {grid.laser});
  return as_given >= kFewestHidden && kFarFewer * count_hidden_steps(rig, grid, other) <= as_given;
}

/// Over a turn the laser meets a part's near side first. Where two sheets cross at the axis, the wrong one
/// puts each point as far behind it as it lay in front.
std::string wrong_laser(const Rig& rig, const SketchGrid& grid) {
  constexpr double kMostOfATurnDeg = 270;
  constexpr double kInsideOutShare = 0.85;  // a bowl shows its far wall too, but less of it
  if (!on_turntable(rig) || std::abs(grid.travel()) < kMostOfATurnDeg || !profile_changes(grid)) return {};
  const Eigen::Isometry3d table_from_camera = rig.motion->table_from_camera();
  const auto share_behind = [&](const Laser& laser) {
    double behind = 0;
    for (const SketchProfile& profile : grid.profiles) {
      for (const SketchPoint& point : profile.points) {
        const auto place = point.moves ? laser.intersect(point.seen_mm.cast<double>()) : std::nullopt;
        if (point.moves &&
            (!place ||
             (table_from_camera * *place).head<2>().dot(table_from_camera.translation().head<2>()) < 0))
          ++behind;
      }
    }
    return behind / static_cast<double>(grid.moving_points);
  };
  const double given_share = share_behind(rig.lasers[static_cast<std::size_t>(grid.laser)]);
  if (given_share < 0.5) return {};
  for (std::size_t other = 0; other < rig.lasers.size(); ++other) {
    // A part that stands off the axis is seen behind it nearly as often, so what is hidden has to confirm it.
    if (share_behind(rig.lasers[other]) >= 0.5 ||
        (given_share < kInsideOutShare && !hides_far_less(rig, grid, {static_cast<int>(other)})))
      continue;
    return phrase(
        "the points of laser {} lie behind the axis, so the part is inside out; the lasers seem swapped, and these pictures to be of laser {}",
        grid.laser, other);
  }
  return {};
}

/// A reversed step mirrors the part, and the steep slopes that faced the camera then face away from it.
std::string reversed_step(const Rig& rig, const SketchGrid& grid) {
  if (!hides_far_less(rig, grid, {grid.laser, -1})) return {};
  return phrase(
      "parts of the cloud face away from the camera that saw them, so the step seems reversed and the part mirrored; change the sign of {}",
      setting::kStep);
}

/// Too small a step makes slopes steeper than the camera could have seen.
std::string short_step(const Rig& rig, const SketchGrid& grid) {
  if (!hides_far_less(rig, grid, {grid.laser, 2})) return {};
  return phrase(
      "parts of the cloud are too steep for the camera to have seen them, so the step seems too small; check whether {} should be {:.3g}",
      setting::kStep, 2 * step_of(grid));
}

/// What stands still well behind the axis and above the table is smeared into a ring around the part.
std::string wall_in_cloud(const Rig& rig, const SketchGrid& grid) {
  constexpr double kFarShare = 0.25;    // of the camera's distance from the table; no bowl is that wide
  constexpr double kAboveShare = 0.02;  // of the same
  constexpr std::size_t kPointsPerWall = 50;
  if (!on_turntable(rig)) return {};
  const Eigen::Isometry3d table_from_camera = rig.motion->table_from_camera();
  const Eigen::Vector3d camera_mm = table_from_camera.translation();
  std::vector<double> radii_mm;
  for (const SketchProfile& profile : grid.profiles) {
    for (const SketchPoint& point : profile.points) {
      if (!point.present() || point.moves) continue;
      const Eigen::Vector3d place = table_from_camera * point.seen_mm.cast<double>();
      if (place.head<2>().dot(camera_mm.head<2>()) < 0 &&
          place.head<2>().norm() > kFarShare * camera_mm.norm() && place.z() > kAboveShare * camera_mm.norm())
        radii_mm.push_back(place.head<2>().norm());
    }
  }
  if (kPointsPerWall * radii_mm.size() < grid.points) return {};
  return phrase(
      "{:.0f}% of the points lie on a wall or something else that does not turn, from {:.0f} mm behind the axis; leave them out with a smaller {}",
      100.0 * static_cast<double>(radii_mm.size()) / static_cast<double>(grid.points),
      quantile(radii_mm, 0.02), setting::kRadius);
}

/// Two lasers must agree about as well as each does with itself.
std::string disagreeing_lasers(const Rig& rig, const SketchGrid& first, const SketchGrid& second) {
  constexpr double kOwnGaps = 3;
  constexpr double kLeastGapPx = 2;  // a good calibration leaves less
  const auto gap_mm = [&](bool swapped, double step_factor) {
    return surface_gap_mm(surface_of(rig, first, {swapped ? second.laser : first.laser, step_factor}),
                          surface_of(rig, second, {swapped ? first.laser : second.laser, step_factor}));
  };
  const std::optional<double> given_mm = gap_mm(false, 1);
  double limit_mm = kLeastGapPx * first.distance_mm / rig.camera.fx;
  if (!given_mm || *given_mm < limit_mm) return {};
  std::vector<SurfacePatch> even = surface_of(rig, first, {first.laser});
  std::vector<SurfacePatch> odd = even;
  std::erase_if(even, [](const SurfacePatch& patch) { return patch.odd_profile; });
  std::erase_if(odd, [](const SurfacePatch& patch) { return !patch.odd_profile; });
  limit_mm = std::max(limit_mm, kOwnGaps * surface_gap_mm(even, odd).value_or(0));
  if (*given_mm < limit_mm) return {};

  const std::string fault =
      phrase("lasers {} and {} disagree by {:.2f} mm", first.laser, second.laser, *given_mm);
  const auto agree = [&](bool swapped, double step_factor) {
    return gap_mm(swapped, step_factor).value_or(HUGE_VAL) < std::min(limit_mm, *given_mm / kOwnGaps);
  };
  for (const double step_factor : {-1.0, 2.0, 0.5}) {
    if (agree(false, step_factor))
      return phrase("{}, but agree with a step of {:.4g}; check {}", fault, step_factor * step_of(first),
                    setting::kStep);
  }
  if (agree(true, 1)) return phrase("{}, but agree when they are swapped; check their numbers", fault);
  return on_turntable(rig)
             ? phrase("{}; check the step and where each run starts, or run {}", fault, kRefineAxisTask)
             : phrase("{}; check the step and where each run starts, or calibrate them again", fault);
}

}  // namespace

void warn_of_stage(const Rig& rig, const std::vector<SketchGrid>& grids, std::vector<std::string>& warnings) {
  const auto warns = [&](SketchCheck check) {
    for (const SketchGrid& grid : grids) {
      std::string warning = check(rig, grid);
      if (warning.empty()) continue;
      warnings.push_back(std::move(warning));
      return true;
    }
    return false;
  };
  // Each of these would also set off those after it.
  if (warns(zero_step) || warns(never_turned) || warns(wrong_laser)) return;
  warns(wall_in_cloud);
  if (warns(wrong_turn) || warns(reversed_step) || warns(short_step)) return;
  for (const SketchGrid& other : grids) {
    if (other.laser == grids[0].laser) continue;
    if (std::string warning = disagreeing_lasers(rig, grids[0], other); !warning.empty())
      warnings.push_back(std::move(warning));
  }
}

}  // namespace sheetlight
