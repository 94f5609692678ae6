#include "core/inspect/symmetry.hpp"

#include <algorithm>
#include <numbers>

#include <fmt/core.h>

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
  TurnSweep(const Master& master, const relief::Layer& scanned)
      : master_(master), scanned_(scanned), shaded_(master.shaded()) {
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
    for (const Eigen::Index cell : own) {
      if (master.heights_mm(cell) > kNothing) inside_.push_back(cell);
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
    for (int step = 0; step < steps; ++step) costs[step] = cost_of(turn_at(step), openings_mm);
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
  [[nodiscard]] float scanned_at(const Eigen::Matrix2d& turn, const Eigen::Vector2d& place_mm) const {
    const auto cell = master_.raster.cell_at(centre_mm_ + turn * (place_mm - own_centre_mm_));
    return cell ? scanned_(*cell) : kNothing;
  }

  [[nodiscard]] double cost_of(const Eigen::Matrix2d& turn,
                               const std::vector<Eigen::Vector3d>& openings_mm) const {
    constexpr std::size_t kMostCells = 3000;
    constexpr double kOpeningWeight = 5;  // an anchor has few points in or near a hole
    const double step_mm = master_.tolerance_mm / 2;
    double cost = 0;
    for (std::size_t i = 0; i < inside_.size(); i += inside_.size() / kMostCells + 1) {
      const Eigen::Index cell = inside_[i];
      const float height_mm = scanned_at(turn, master_.raster.centre_mm(cell));
      if (height_mm == kNothing ? !shaded_(cell) : std::abs(height_mm - master_.heights_mm(cell)) > step_mm) {
        ++cost;
      }
    }
    for (const Eigen::Vector3d& opening : master_.sparse ? openings_mm : std::vector<Eigen::Vector3d>()) {
      const Eigen::Vector3d place = master_.map_from_plan() * opening;
      if (scanned_at(turn, place.head<2>()) > place.z() - step_mm) cost += kOpeningWeight;
    }
    return cost;
  }

  const Master& master_;
  const relief::Layer& scanned_;
  relief::Mask shaded_;
  relief::Cells inside_;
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
  if (!found.found) return {found};
  const auto heights_at = [&](const Eigen::Isometry3d& scan_from_plan) {
    return heights_on(master, scan, scan_from_plan.inverse());
  };
  std::vector<Eigen::Isometry3d> motions{found.scan_from_plan};
  const bool round = found.alternatives.size() + 1 >= kRoundPoses;
  if (!round) motions.insert(motions.end(), found.alternatives.begin(), found.alternatives.end());
  if (round || !master.sparse) {
    const relief::Layer scanned = heights_at(found.scan_from_plan);
    for (const Eigen::Isometry3d& turn : TurnSweep(master, scanned).best_turns(openings_mm))
      motions.push_back(found.scan_from_plan * master.map_from_plan().inverse() * turn *
                        master.map_from_plan());
    if (master.sparse && motions.size() > 1) motions.erase(motions.begin());
  }
  std::vector<std::pair<double, PartPose>> ranked;
  for (const Eigen::Isometry3d& motion : motions) {
    const double differences =
        master.sparse || motions.size() == 1 ? 0 : differing_cells(heights_at(motion), master);
    ranked.emplace_back(differences, found).second.place(anchor, motion);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& each) { return each.first; });
  if (getenv("DBG")) {
    fmt::print(stderr, "alt {} share {:.2f} turn {:.1f}:", found.alternatives.size(), found.matched_share,
               found.turn_deg);
    for (auto& [d, p] : ranked) fmt::print(stderr, " {:.1f}/{}", p.turn_deg, d);
    fmt::print(stderr, "\n");
  }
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
