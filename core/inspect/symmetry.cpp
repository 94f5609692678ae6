#include "core/inspect/symmetry.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/parallel.hpp"
#include "core/geometry/rig.hpp"
#include "core/inspect/whole_part.hpp"

namespace sheetlight {
namespace {

using relief::kNothing;

/// An outline that fits at this many of the search's turns fits at any.
constexpr std::size_t kRoundPoses = 8;
constexpr std::size_t kMostPoses = 12;

relief::Cells outline_of(const relief::Mask& standing) {
  std::vector<relief::Cells> regions = relief::regions_of(relief::filled(standing));
  return regions.empty() ? relief::Cells() : std::ranges::max(regions, {}, &relief::Cells::size);
}

/// Lays the middle of the master's outline on the scan's, and finds the turns at which the details agree. The
/// anchor's few hundred points are too few to feel a small hole.
class TurnSweep {
 public:
  TurnSweep(const Master& master, const relief::Layer& scanned) : master_(master), scanned_(scanned) {
    float floor_mm = master.on_table ? static_cast<float>(master.tolerance_mm) : kNothing;
    if (master.sparse)
      floor_mm = (master.heights_mm > kNothing).select(master.heights_mm, -kNothing).minCoeff() -
                 static_cast<float>(master.tolerance_mm / 2);
    const relief::Cells outline = outline_of(scanned > floor_mm);
    // A sparse master shows no outline, but a round part that was found lies where its master does.
    const relief::Cells own = master.sparse ? outline : outline_of(master.heights_mm > floor_mm);
    if (outline.empty() || own.empty()) return;
    centre_mm_ = master.raster.centre_mm(outline);
    own_centre_mm_ = master.raster.centre_mm(own);
    radius_mm_ = master.raster.cell_mm * std::sqrt(static_cast<double>(outline.size()) / std::numbers::pi);
    constexpr std::size_t kMostProbes = 3000;
    const relief::Mask shaded = master.shaded();
    relief::Cells known = own;
    std::erase_if(known, [&](Eigen::Index cell) { return master.heights_mm(cell) == kNothing; });
    for (std::size_t i = 0; i < known.size(); i += known.size() / kMostProbes + 1) {
      probes_.push_back({master.raster.centre_mm(known[i]) - own_centre_mm_, master.heights_mm(known[i]),
                         shaded(known[i])});
    }
  }

  /// Each takes the master onto the scan, in the map's frame.
  [[nodiscard]] std::vector<Eigen::Isometry3d> best_turns(
      const std::vector<Eigen::Vector3d>& openings_mm) const {
    const int steps = static_cast<int>(4 * std::numbers::pi * radius_mm_ /
                                       master_.raster.cell_mm);  // half a cell at the rim
    if (steps < 24) return {};
    std::vector<double> costs(steps);
    const auto turn_at = [&](int step) {
      return Eigen::Rotation2Dd(2 * std::numbers::pi * step / steps).toRotationMatrix();
    };
    parallel_for(costs.size(), [&](std::size_t step) {
      costs[step] = cost_of(turn_at(static_cast<int>(step)), openings_mm);
    });
    // Summing neighbours finds the middle of a level valley.
    std::vector<double> smooth(steps);
    constexpr int kSmoothSteps = 4;
    for (int step = 0; step < steps; ++step) {
      for (int by = -kSmoothSteps; by <= kSmoothSteps; ++by)
        smooth[step] += costs[(step + by + steps) % steps] * (kSmoothSteps + 1 - std::abs(by));
    }
    const auto [lowest, highest] = std::ranges::minmax(smooth);
    const int apart = std::max(steps / static_cast<int>(4 * kMostPoses), 1);
    std::vector<Eigen::Isometry3d> turns;
    while (turns.size() < kMostPoses) {
      const auto step = static_cast<int>(std::ranges::min_element(smooth) - smooth.begin());
      if (smooth[step] > (2 * lowest + highest) / 3) break;
      for (int by = -apart; by <= apart; ++by) smooth[(step + by + steps) % steps] = 2 * highest + 1;
      Eigen::Isometry3d& turn = turns.emplace_back(Eigen::Isometry3d::Identity());
      turn.linear().topLeftCorner<2, 2>() = turn_at(step);
      turn.translation().head<2>() = centre_mm_ - turn_at(step) * own_centre_mm_;
    }
    return turns;
  }

 private:
  /// A cell of the master.
  struct Probe {
    Eigen::Vector2d from_centre_mm;
    float height_mm;
    bool shaded;
  };

  [[nodiscard]] float scanned_at(const Eigen::Matrix2d& turn, const Eigen::Vector2d& from_centre_mm) const {
    const auto cell = master_.raster.cell_at(centre_mm_ + turn * from_centre_mm);
    return cell ? scanned_(*cell) : kNothing;
  }

  [[nodiscard]] double cost_of(const Eigen::Matrix2d& turn,
                               const std::vector<Eigen::Vector3d>& openings_mm) const {
    constexpr double kOpeningWeight = 5;  // an anchor has few points in or near a hole
    const double step_mm = master_.tolerance_mm / 2;
    double cost = 0;
    for (const Probe& probe : probes_) {
      const float height_mm = scanned_at(turn, probe.from_centre_mm);
      if (height_mm == kNothing ? !probe.shaded : std::abs(height_mm - probe.height_mm) > step_mm) ++cost;
    }
    for (const Eigen::Vector3d& opening : master_.sparse ? openings_mm : std::vector<Eigen::Vector3d>()) {
      const Eigen::Vector3d place = master_.map_from_plan() * opening;
      if (scanned_at(turn, place.head<2>() - own_centre_mm_) > place.z() - step_mm) cost += kOpeningWeight;
    }
    return cost;
  }

  const Master& master_;
  const relief::Layer& scanned_;
  std::vector<Probe> probes_;
  Eigen::Vector2d centre_mm_ = Eigen::Vector2d::Zero();
  Eigen::Vector2d own_centre_mm_ = Eigen::Vector2d::Zero();  // of the master
  double radius_mm_ = 0;
};

/// With no tolerance sideways.
double differing_cells(const relief::Layer& scanned, const Master& master) {
  const relief::Mask known = master.heights_mm > kNothing;
  const relief::Mask seen = scanned > kNothing;
  const relief::Mask differs =
      known && seen && (scanned - master.heights_mm).abs() > static_cast<float>(master.tolerance_mm / 2);
  return static_cast<double>((differs || (known && !seen && !master.shaded())).count());
}

}  // namespace

std::vector<PartPose> likely_poses(const PartPose& found, const PartAnchor& anchor, const Master& master,
                                   const std::vector<Eigen::Vector3d>& openings_mm, const PointCloud& scan) {
  // Edges that fall differently on the cells make equal poses differ by about this much.
  constexpr double kEqualFactor = 1.3;
  constexpr double kEqualCells = 10;
  constexpr double kSameTurnDeg = 5;
  if (!found.found || found.alternatives.empty()) return {found};
  const auto heights_at = [&](const Eigen::Isometry3d& scan_from_plan) {
    return heights_on(master, scan, scan_from_plan.inverse());
  };
  std::vector<Eigen::Isometry3d> motions{found.scan_from_plan};
  const bool round = found.alternatives.size() + 1 >= kRoundPoses;
  if (!round) motions.insert(motions.end(), found.alternatives.begin(), found.alternatives.end());
  // The sweep is less exact, which must not cost the pose that is nearest to the plan's its place.
  if (round && !master.sparse) {
    motions.push_back(std::ranges::max(found.alternatives, {},
                                       [](const Eigen::Isometry3d& each) { return each.linear().trace(); }));
  }
  if (round || !master.sparse) {
    const relief::Layer scanned = heights_at(found.scan_from_plan);
    for (const Eigen::Isometry3d& turn : TurnSweep(master, scanned).best_turns(openings_mm))
      motions.push_back(found.scan_from_plan * master.map_from_plan().inverse() * turn *
                        master.map_from_plan());
    if (master.sparse && motions.size() > 1) motions.erase(motions.begin());
  }
  std::vector<std::pair<double, PartPose>> ranked(motions.size(), {0, found});
  parallel_for(motions.size(), [&](std::size_t i) {
    if (!master.sparse && motions.size() > 1)
      ranked[i].first = differing_cells(heights_at(motions[i]), master);
    ranked[i].second.place(anchor, motions[i]);
  });
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  std::vector<PartPose> poses;
  for (const auto& [differences, pose] : ranked) {
    const auto same_turn = [&turn = pose.scan_from_plan](const PartPose& better) {
      return to_degrees(
                 Eigen::AngleAxisd(better.scan_from_plan.linear().transpose() * turn.linear()).angle()) <
             kSameTurnDeg;
    };
    if (differences <= kEqualFactor * ranked[0].first + kEqualCells && std::ranges::none_of(poses, same_turn))
      poses.push_back(pose);
  }
  std::ranges::stable_sort(poses, {}, &PartPose::turn_deg);
  return poses;
}

}  // namespace sheetlight
