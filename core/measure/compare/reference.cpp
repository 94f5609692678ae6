#include "core/measure/compare/reference.hpp"

#include <atomic>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/measure/compare/triangle_tree.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight {
namespace {

/// Enough to find a missing piece of a ten-thousandth of the surface.
constexpr std::size_t kReferenceSamples = 100'000;

/// `deviation_of(point, hint)` is called from several threads, each with a hint of its own.
template <class DeviationOf>
std::vector<float> deviations(Points points, const Progress& progress, const DeviationOf& deviation_of) {
  std::vector<float> result(points.size());
  std::atomic<std::size_t> done = 0;
  parallel_ranges(points.size(), 8192, [&](std::size_t begin, std::size_t end) {
    std::uint32_t hint = 0;
    for (std::size_t i = begin; i < end; ++i) result[i] = static_cast<float>(deviation_of(points[i], hint));
    progress.report(phrase("Comparing"),
                    static_cast<double>(done += end - begin) / static_cast<double>(points.size()));
  });
  return result;
}

Deviations from_mesh(Points points, const PointCloud& mesh, const Progress& progress) {
  progress.report(phrase("Reading the reference"), 0);
  const TriangleTree tree(mesh);
  if (tree.empty())
    throw InputError(phrase("none of the reference's faces has an area; export the mesh again"));
  const MeshTopology topology = topology_of(mesh);
  Deviations result{
      .reference_sample = sample_faces(mesh, kReferenceSamples),
      .inside_out = topology.open_edges == 0 && topology.bad_edges == 0 && topology.volume_mm3 < 0};
  const float sign = result.inside_out ? -1 : 1;
  for (Eigen::Vector3f& normal : result.reference_sample.normals) normal *= sign;
  result.of_points_mm = deviations(points, progress, [&](const Eigen::Vector3f& point, std::uint32_t& hint) {
    return sign * tree.signed_distance_mm(point, hint);
  });
  return result;
}

Deviations from_cloud(Points points, const PointCloud& reference, const Progress& progress) {
  constexpr float kPatchInSpacings = 2.5F;  // bridges the gap between two profiles
  PointCloud oriented;
  if (!has_unit_normals(reference)) {
    oriented = {.points_mm = reference.points_mm,
                .normals = reference.normals,
                .viewpoints_mm = reference.viewpoints_mm,
                .facts = {.up = reference.facts.up.value_or(Eigen::Vector3d::UnitZ())}};
    estimate_normals(oriented, progress);
  }
  const std::vector<Eigen::Vector3f>& normals = oriented.empty() ? reference.normals : oriented.normals;
  const NeighbourIndex index(reference.points_mm);
  const float spacing_mm = index.spacing_mm();
  const float patch_mm = kPatchInSpacings * spacing_mm;
  Deviations result;
  result.of_points_mm = deviations(points, progress, [&](const Eigen::Vector3f& point, std::uint32_t&) {
    const Neighbour nearest = index.nearest(point).value_or(Neighbour{});
    const Eigen::Vector3f offset = point - reference.points_mm[nearest.index];
    const float height = normals[nearest.index].dot(offset);
    // The tangent plane stands for the surface only as far as the next points; beyond lies an edge or a gap.
    const float beyond =
        std::max(std::sqrt(std::max(offset.squaredNorm() - height * height, 0.0F)) - patch_mm, 0.0F);
    return std::copysign(std::sqrt(height * height + beyond * beyond), height);
  });
  constexpr float kCrowdInSpacings = 3;  // a point of a surface has several others so near, even at a corner
  std::array<Neighbour, 5> room;
  for (const std::uint32_t i : fitting::sample_indices(reference.points_mm, kReferenceSamples)) {
    // A stray of the reference is nothing that a scan should show.
    if (index.nearest(reference.points_mm[i], room, kCrowdInSpacings * spacing_mm).size() < room.size())
      continue;
    result.reference_sample.points_mm.push_back(reference.points_mm[i]);
    result.reference_sample.normals.push_back(normals[i]);
  }
  return result;
}

}  // namespace

Deviations deviations_from(const PointCloud& reference, Points points_mm, const Progress& progress) {
  return (reference.faces.empty() ? from_cloud : from_mesh)(points_mm, reference, progress);
}

}  // namespace sheetlight
