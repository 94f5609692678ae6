#include "core/measure/step.hpp"

#include <map>
#include <optional>

#include "core/base/phrase.hpp"
#include "core/measure/form.hpp"

namespace sheetlight {
namespace {

using namespace fitting;

constexpr double kParallelDeg = 5;
constexpr int kMostFaces = 8;

using Faces = std::array<PointList, 2>;

bool are_a_step(const PlaneFit& a, const PlaneFit& b) {
  constexpr double kLeastApartInBands = 0.75;  // nearer planes are slices of one noisy face
  const double apart_mm = std::min(std::abs(a.height_of(b.centre_mm)), std::abs(b.height_of(a.centre_mm)));
  return acute_deg(a.normal, b.normal) < kParallelDeg &&
         apart_mm > kLeastApartInBands * (a.band_mm + b.band_mm);
}

/// The parallel pair whose smaller face is largest.
std::optional<std::array<PlaneFit, 2>> best_pair(const std::vector<PlaneFit>& planes) {
  for (std::size_t second = 1; second < planes.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (are_a_step(planes[first], planes[second])) return std::array{planes[first], planes[second]};
    }
  }
  return std::nullopt;
}

PointList points_on(const PlaneFit& plane, Points points) {
  return points_where(
      points, [&](const Eigen::Vector3d& p) { return std::abs(plane.height_of(p)) <= plane.band_mm; });
}

/// A step no higher than the noise looks like one thick plane. The means of small cells show it.
std::optional<Faces> faces_within_noise(const PlaneFit& plane, Points points) {
  constexpr double kPointsPerCell = 40;
  constexpr std::size_t kCellsPerFaceCell = 20;  // the smaller face has a twentieth of them at least
  const PointList slab = points_on(plane, points);
  const double cell_mm =
      std::sqrt(spread_of(slab).area() * kPointsPerCell / static_cast<double>(slab.size()));
  if (!(cell_mm > 0)) return std::nullopt;
  const Eigen::Matrix3d frame = frame_about(plane.normal);
  std::map<std::int64_t, PointList> cells;
  for (const Eigen::Vector3f& point : slab) {
    const Eigen::Vector3d local = frame * (point.cast<double>() - plane.centre_mm);
    cells[cell_of({local.x(), local.y(), 0}, cell_mm)].push_back(point);
  }
  std::erase_if(
      cells, [](const auto& cell) { return static_cast<double>(cell.second.size()) < kPointsPerCell / 2; });
  PointList means;
  for (const auto& [key, cell] : cells) means.emplace_back(spread_of(cell).centre.cast<float>());
  const auto pair = best_pair(find_planes(means, 2));
  if (!pair || (*pair)[1].inliers * kCellsPerFaceCell < means.size()) return std::nullopt;
  Faces faces;
  auto mean = means.begin();
  for (const auto& [key, cell] : cells) {
    const Eigen::Vector3d at = (mean++)->cast<double>();
    for (std::size_t i = 0; i < 2; ++i) {
      if (std::abs((*pair)[i].height_of(at)) > (*pair)[i].band_mm) continue;
      faces[i].insert(faces[i].end(), cell.begin(), cell.end());
    }
  }
  return faces;
}

void fit_faces(const Faces& faces, StepFit& step) {
  const std::array spreads{spread_of(faces[0]), spread_of(faces[1])};
  PointList centred;
  for (std::size_t i = 0; i < 2; ++i) {
    for (const Eigen::Vector3f& point : faces[i]) {
      centred.emplace_back((point.cast<double>() - spreads[i].centre).cast<float>());
    }
  }
  step.normal = upward(spread_of(centred).axes.col(0));
  step.parallelism_deg = acute_deg(spreads[0].axes.col(0), spreads[1].axes.col(0));
  step.lower_mm = spreads[0].centre;
  step.upper_mm = spreads[1].centre;
  if (step.normal.dot(step.upper_mm - step.lower_mm) < 0) std::swap(step.lower_mm, step.upper_mm);
  step.height_mm = step.normal.dot(step.upper_mm - step.lower_mm);
  std::vector<double> distances;
  distances.reserve(centred.size());
  for (const Eigen::Vector3f& point : centred) distances.push_back(step.normal.dot(point.cast<double>()));
  summarise(std::move(distances), step);
  step.band_mm = kBandInRms * step.rms_mm;
}

}  // namespace

StepFit fit_step(Points points) {
  StepFit step;
  step.points = points.size();
  const std::vector<PlaneFit> planes = find_planes(points, kMostFaces);
  if (planes.empty()) {
    step.failure = phrase("there is no flat face: {}", fit_plane(points).failure);
    return step;
  }
  const auto pair = best_pair(planes);
  const std::optional<Faces> faces = pair
                                         ? Faces{points_on((*pair)[0], points), points_on((*pair)[1], points)}
                                         : faces_within_noise(planes[0], points);
  if (!faces) {
    step.failure = phrase("there is a flat face, but no second one parallel to it");
    return step;
  }
  fit_faces(*faces, step);

  step.levels_mm = {0, step.height_mm};
  for (const PlaneFit& plane : planes) {
    if (!pair || !are_a_step(plane, (*pair)[0]) || !are_a_step(plane, (*pair)[1])) continue;
    step.levels_mm.push_back(step.normal.dot(plane.centre_mm - step.lower_mm));
  }
  std::ranges::sort(step.levels_mm);
  const double lowest = step.levels_mm.front();
  for (double& level : step.levels_mm) level -= lowest;
  return step;
}

StepFit fit_step(Points one_face, Points other_face) {
  return fit_step(one_face, fit_plane(one_face), other_face, fit_plane(other_face));
}

StepFit fit_step(Points one_face, const PlaneFit& one, Points other_face, const PlaneFit& other) {
  StepFit step;
  step.points = one_face.size() + other_face.size();
  if (!one.ok() || !other.ok()) {
    step.failure = phrase("a face is not flat: {}", one.ok() ? other.failure : one.failure);
  } else if (const double angle_deg = acute_deg(one.normal, other.normal); angle_deg >= kParallelDeg) {
    step.failure = phrase("the faces are {:.1f} degrees from parallel", angle_deg);
  } else {
    fit_faces({points_on(one, one_face), points_on(other, other_face)}, step);
    step.levels_mm = {0, step.height_mm};
  }
  return step;
}

}  // namespace sheetlight
