#include "jobs/line/cutting/cut_part.hpp"

#include <algorithm>

#include "core/cloud/cloud_facts.hpp"

namespace sheetlight {

Eigen::Vector3d CutPart::shift_to(const Eigen::Vector3d& middle_mm) const {
  if (!belt || box_mm.isEmpty()) return Eigen::Vector3d::Zero();
  Eigen::Vector3d way_mm = belt->belt_from_cloud() * middle_mm - box_mm.center();
  way_mm.z() = 0;
  return belt->belt_from_cloud().transpose() * way_mm;
}

PointCloud CutPart::cloud(const Eigen::Vector3d& shift_mm) const {
  PointCloud result{.facts = facts};
  if (result.facts.table) result.facts.table->offset() -= result.facts.table->normal().dot(shift_mm);
  std::size_t most = 0;
  bool coloured = false;
  for (const auto& kept : profiles) {
    most += kept->points.size();
    coloured = coloured || kept->profile.coloured;
  }
  result.points_mm.reserve(most);
  result.intensity.reserve(most);
  result.confidence.reserve(most);
  result.grid.reserve(most);
  result.viewpoints_mm.reserve(most);

  const Eigen::Matrix<double, 2, 3> flat_from_cloud =
      (belt ? belt->belt_from_cloud() : Eigen::Matrix3d::Identity()).topRows<2>();
  const Eigen::AlignedBox2d outline_mm(padded_mm.min().head<2>(), padded_mm.max().head<2>());
  const std::uint64_t first_frame = profiles.empty() ? 0 : profiles.front()->profile.frame;
  for (const auto& kept : profiles) {
    const Profile& profile = kept->profile;
    const Eigen::Vector3f viewpoint_mm =
        (profile.pose.cloud_from_camera.translation() + shift_mm).cast<float>();
    const auto add = [&](std::size_t begin, std::size_t end) {
      for (const ScanPoint& point : std::span(kept->points).subspan(begin, end - begin)) {
        const Eigen::Vector3d place_mm = profile.place_mm(point);
        if (belt && !outline_mm.contains(flat_from_cloud * place_mm)) continue;
        result.points_mm.emplace_back((place_mm + shift_mm).cast<float>());
        result.intensity.push_back(point.intensity);
        result.confidence.push_back(static_cast<float>(point.confidence) / 255);
        result.grid.push_back(
            {profile.frame - std::min(first_frame, profile.frame), point.column, profile.laser});
        result.viewpoints_mm.push_back(viewpoint_mm);
        if (coloured) result.colours.push_back(point.colour);
      }
    };
    std::size_t next = 0;
    for (const StandingRun& run : kept->runs) {
      if (std::ranges::binary_search(labels, run.label)) continue;
      add(next, run.begin);
      next = run.end;
    }
    add(next, kept->points.size());
  }
  return result;
}

}  // namespace sheetlight
