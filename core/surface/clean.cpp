#include "core/surface/clean.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/points/strays.hpp"
#include "core/surface/surface_settings.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

/// Returns how many points went.
std::size_t remove_unless(PointCloud& cloud, const std::vector<std::uint8_t>& keep) {
  const auto gone = static_cast<std::size_t>(std::ranges::count(keep, 0));
  if (gone > 0) keep_only(cloud, keep);
  return gone;
}

template <class Test>
std::size_t keep_if(PointCloud& cloud, const Test& test) {
  std::vector<std::uint8_t> keep(cloud.size());
  for (std::size_t i = 0; i < keep.size(); ++i) keep[i] = test(i) ? 1 : 0;
  return remove_unless(cloud, keep);
}

std::size_t crop_to(PointCloud& cloud, const CleanOptions& options) {
  if (options.min_confidence && cloud.confidence.empty() && !cloud.empty()) {
    throw InputError(phrase("the cloud has no confidence"),
                     remedy("leave {} out", setting::kPointConfidence));
  }
  Eigen::AlignedBox3d limits_mm(Eigen::Vector3d::Constant(-HUGE_VAL), Eigen::Vector3d::Constant(HUGE_VAL));
  limits_mm.min().z() = options.min_z_mm.value_or(-HUGE_VAL);
  limits_mm.max().z() = options.max_z_mm.value_or(HUGE_VAL);
  if (options.box_mm) limits_mm.clamp(*options.box_mm);
  const Eigen::AlignedBox3f box = limits_mm.translate(-cloud.origin_mm).cast<float>();
  return keep_if(cloud, [&](std::size_t i) {
    const Eigen::Vector3f& point = cloud.points_mm[i];
    const Eigen::Vector2d around_mm = cloud.origin_mm.head<2>() + point.head<2>().cast<double>();
    return box.contains(point) && (!options.radius_mm || around_mm.norm() <= *options.radius_mm) &&
           (!options.min_confidence || cloud.confidence[i] >= static_cast<float>(*options.min_confidence));
  });
}

/// Whether the stated table is among the points, although they all lie above it.
bool shows_table(const PointCloud& cloud) { return find_table(cloud)->certainty == TableCertainty::Certain; }

void remove_table(PointCloud& cloud, double margin_mm, CleanReport& report) {
  const std::optional<Table> table = find_table(cloud, {.may_hang = true});
  if (!table || table->certainty == TableCertainty::Doubtful) return;
  // A table that no points show may lie some mm from where it is stated, so only a given margin cuts there.
  if (!table->seen() && margin_mm == 0) return;
  if (margin_mm == 0) margin_mm = table->margin_mm;
  report.table =
      keep_if(cloud, [&](std::size_t i) { return table->height_of(cloud.points_mm[i]) > margin_mm; });
  report.table_plane = {table->plane_mm.normal(), cloud.origin_mm + table->centre_mm};
  cloud.facts.table = table->plane_mm;
  cloud.facts.table_removed = true;
  if (!cloud.facts.up) cloud.facts.up = table->plane_mm.normal();
}

std::size_t remove_strays(PointCloud& cloud, const Progress& progress) {
  std::vector<std::uint8_t> keep = find_surface_points(cloud.points_mm, progress);
  // A designed mesh has lone corners, which its faces vouch for.
  for (const Triangle& face : cloud.faces) {
    for (const std::uint32_t corner : face) keep[corner] = 1;
  }
  const std::size_t strays = remove_unless(cloud, keep);
  // Only now, since strays would join a streak to the part.
  return strays + (cloud.faces.empty() ? remove_unless(cloud, find_points_outside_streaks(cloud)) : 0);
}

/// Keeps a measured point rather than a mean, so that every attribute stays true of it.
std::size_t thin(PointCloud& cloud, float voxel_mm) {
  const Voxels voxels(cloud.points_mm, voxel_mm);
  const std::vector<std::uint32_t> chosen = voxels.central_points(cloud.points_mm);
  for (Triangle& face : cloud.faces) {
    for (std::uint32_t& corner : face) corner = chosen[voxels.of_point(corner)];
  }
  std::erase_if(cloud.faces, [](const Triangle& f) { return f[0] == f[1] || f[1] == f[2] || f[0] == f[2]; });
  return keep_if(cloud, [&](std::size_t i) { return chosen[voxels.of_point(i)] == i; });
}

void give_normals(PointCloud& cloud, const Progress& progress) {
  if (!has_unit_normals(cloud)) {
    estimate_normals(cloud, progress);
    return;
  }
  for (std::size_t i = 0; i < cloud.viewpoints_mm.size(); ++i) {
    if (cloud.normals[i].dot(cloud.viewpoints_mm[i] - cloud.points_mm[i]) < 0) cloud.normals[i] *= -1;
  }
}

}  // namespace

void CleanOptions::validate() const {
  constexpr double kFinestVoxelMm = 1e-4;  // a voxel's number must fit its key
  if (voxel_mm != 0 && voxel_mm < kFinestVoxelMm) {
    throw UsageError(phrase("the voxel size is {:g}", voxel_mm),
                     remedy("set {} to {:g} mm or more", setting::kVoxel, kFinestVoxelMm));
  }
  validate_options(*this);
  if (min_z_mm && max_z_mm && *min_z_mm > *max_z_mm)
    throw UsageError(
        remedy("{} is {:g}, but must be below {}", setting::kKeptAbove, *min_z_mm, setting::kKeptBelow));
  if (box_mm && box_mm->isEmpty()) throw UsageError(phrase("the box is empty; give its lower corner first"));
}

CleanReport clean(PointCloud& cloud, const CleanOptions& options, const Progress& progress) {
  options.validate();
  progress.report(phrase("Cropping"), 0);
  CleanReport report{.cropped = crop_to(cloud, options)};
  if (const auto& table = cloud.facts.table;
      table && options.min_z_mm && report.cropped > 0 && !options.remove_table) {
    // A crop above the table removes it too.
    cloud.facts.table_removed |= std::ranges::all_of(cloud.points_mm,
                                                     [&](const Eigen::Vector3f& point) {
                                                       return table->signedDistance(point.cast<double>()) > 0;
                                                     }) &&
                                 !shows_table(cloud);
  }
  if (options.remove_table) remove_table(cloud, options.table_margin_mm, report);
  if (options.remove_outliers) report.outliers = remove_strays(cloud, progress);
  if (options.voxel_mm > 0) {
    progress.report(phrase("Thinning"), 0);
    report.thinned = thin(cloud, static_cast<float>(options.voxel_mm));
  }
  if (options.normals) give_normals(cloud, progress);
  return report;
}

}  // namespace sheetlight
