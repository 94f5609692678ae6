#include "core/surface/meshing/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "core/base/helper_program.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/poisson_solver/exchange.hpp"
#include "core/surface/surface_settings.hpp"

namespace sheetlight {
namespace {

using namespace poisson_solver;

static_assert(kAnswerDescriptor == kHelperAnswerDescriptor);

template <class T>
void put_items(std::string& bytes, const T* items, std::size_t count) {
  bytes.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

template <class T>
bool take_items(std::string_view& bytes, T* items, std::size_t count) {
  if (count == 0 || bytes.size() < count * sizeof(T)) return false;
  std::memcpy(static_cast<void*>(items), bytes.data(), count * sizeof(T));
  bytes.remove_prefix(count * sizeof(T));
  return true;
}

std::optional<PointCloud> mesh_in(std::string_view bytes) {
  Answer answer;
  if (!take_items(bytes, &answer, 1)) return std::nullopt;
  PointCloud mesh;
  mesh.points_mm.resize(answer.points);
  mesh.faces.resize(answer.faces);
  if (!take_items(bytes, mesh.points_mm.data(), answer.points) ||
      !take_items(bytes, mesh.faces.data(), answer.faces))
    return std::nullopt;
  return mesh;
}

}  // namespace

PointCloud poisson_surface(PointCloud samples, float cell_mm, const Progress& progress) {
  constexpr float kLeastDepth = 5.F;       // of the octree; the solver needs 32 cells across
  constexpr float kLeastScale = 1.2F;      // of its cube to the part, so that the surface can close
  constexpr double kSamplesPerTick = 800;  // as measured on two cores
  const Eigen::AlignedBox3f box = bounds(samples);
  const float cells = box.sizes().maxCoeff() / cell_mm;
  const float depth = std::max(kLeastDepth, std::ceil(std::log2(kLeastScale * cells)));
  const Request header{samples.size(), static_cast<std::uint32_t>(depth),
                       std::min(std::exp2(depth) / cells, 2 * kLeastScale)};
  for (Eigen::Vector3f& point : samples.points_mm) point -= box.center();
  std::string request;
  put_items(request, &header, 1);
  put_items(request, samples.points_mm.data(), samples.size());
  put_items(request, samples.normals.data(), samples.size());

  // Open3D tells no progress, so the bar approaches its end at the pace that is usual for this many points.
  const double usual_ticks = 1 + static_cast<double>(samples.size()) / kSamplesPerTick;
  int tick = 0;
  std::optional<PointCloud> mesh = mesh_in(ask_helper(kProgramName, request, [&] {
    progress.report(phrase("Solving for the surface"), 1 - std::exp(-tick++ / usual_ticks));
  }));
  if (!mesh) {
    throw InputError(phrase("no surface could be fitted at a resolution of {:.3g} mm", cell_mm),
                     remedy("clean the cloud, or try a coarser {}", setting::kResolution));
  }
  for (Eigen::Vector3f& point : mesh->points_mm) point += box.center();
  return std::move(*mesh);
}

}  // namespace sheetlight
