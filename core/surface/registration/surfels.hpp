#pragma once

#include <cstdint>
#include <vector>

#include "core/base/progress.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/registration/icp.hpp"

namespace sheetlight::registration {

/// What alignment uses of a cloud: a bounded number of points without strays, so that its time hardly
/// grows with the cloud.
struct Sample {
  Vectors points_mm;
  Vectors sides;  ///< Directions that point out of the part, when the cloud says so.
  std::vector<float> brightness;
};

Sample sample_of(const PointCloud& cloud, const Progress& progress);

/// A sample averaged over voxels into surface elements, with all that matching asks about each.
struct Surfels {
  /// `outwards` makes the normals agree in sign, which costs time when the sample has no sides.
  Surfels(const Sample& sample, float side_mm, bool outwards, const Progress& progress);

  [[nodiscard]] std::size_t size() const { return points_mm.size(); }

  Vectors points_mm;
  Vectors normals;
  std::vector<float> roughness_mm;  ///< The RMS of the neighbours about their plane: noise and bend.
  std::vector<std::uint8_t> on_rim;
  std::vector<float> brightness;
  NeighbourIndex index;
  float spacing_mm = 0;
  Eigen::Vector3f centre_mm = Eigen::Vector3f::Zero();
  float radius_mm = 0;  ///< The RMS distance from the centre.
  bool sides_known = false;

 private:
  Surfels(const Sample& sample, const Voxels& voxels, bool outwards, const Progress& progress);
};

/// The scatter of a sample's points about its surface.
float noise_of(const Sample& sample, const Surfels& surfels);

/// Lays about `count` of the moving surfels on the fixed ones.
RigidFit refine(const Surfels& moving, std::size_t count, const Surfels& fixed,
                const Eigen::Isometry3d& fixed_from_moving, const IcpOptions& options,
                const Progress& progress);

/// The RMS distance between the places where two poses put the surfels.
double distance_between(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b, const Surfels& moving);

/// Normals farther apart than 45 degrees are not those of one place.
inline constexpr float kSamePlaceCosine = 0.7F;

}  // namespace sheetlight::registration
