#include "core/surface/meshing/lids.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/points/sampling.hpp"

namespace sheetlight {
namespace {

constexpr int kSteps = 96;             // of the grid on which a plane is searched
constexpr float kClearlyOpen = 0.08F;  // of the winding number, beyond that at a rim
constexpr int kCellsPerOpenCell = 50;  // Poisson bridges a smaller opening well enough

/// The samples as a few patches, for the generalised winding number: the share of all directions in which
/// a place sees their inner side. It is 1 inside, 0 outside, and a half in the plane of an opening.
class Hull {
 public:
  explicit Hull(const PointCloud& samples) {
    constexpr std::size_t kPatches = 3000;   // every place sums over all of them
    constexpr float kBlurInAreas = 0.1F;     // keeps the sum finite beside a patch
    constexpr float kMostInUsualAreas = 16;  // a lone point stands for no more
    const float side_mm = voxel_side_for(samples.points_mm, kPatches);
    const Voxels voxels(samples.points_mm, side_mm);
    centres_ = voxels.means(samples.points_mm);
    areas_.assign(voxels.size(), Eigen::Vector3f::Zero());
    blur_mm2_ = kBlurInAreas * side_mm * side_mm;
    const NeighbourIndex index(samples.points_mm);
    const float most_mm2 = kMostInUsualAreas * std::pow(index.spacing_mm(), 2.F);
    std::array<Neighbour, 20> room;
    for (const std::uint32_t i : index.spatial_order()) {
      const auto around = index.nearest(samples.points_mm[i], room);
      const float area_mm2 =
          std::numbers::pi_v<float> * around.back().squared_mm2 / static_cast<float>(around.size());
      areas_[voxels.of_point(i)] += std::min(area_mm2, most_mm2) * samples.normals[i];
    }
  }

  [[nodiscard]] float winding(const Eigen::Vector3f& place) const {
    float sum = 0;
    for (std::size_t i = 0; i < centres_.size(); ++i) {
      const Eigen::Vector3f arm = centres_[i] - place;
      const float squared = arm.squaredNorm() + blur_mm2_;
      sum += arm.dot(areas_[i]) / (squared * std::sqrt(squared));
    }
    return sum / (4 * std::numbers::pi_v<float>);
  }

  /// The direction in which the surface is open on balance.
  [[nodiscard]] Eigen::Vector3f open_direction() const {
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    for (const Eigen::Vector3f& area : areas_) sum -= area;
    return sum.isZero() ? Eigen::Vector3f(-Eigen::Vector3f::UnitZ()) : sum.normalized();
  }

 private:
  Vectors centres_;
  Vectors areas_;
  float blur_mm2_ = 0;
};

/// The winding number over the plane that touches the samples from one direction.
class Opening {
 public:
  Opening(const Hull& hull, const Vectors& points, const Eigen::Vector3f& outwards) {
    constexpr double kDeepest = 0.999;  // of the points; strays lie beyond
    frame_.col(0) = outwards.unitOrthogonal();
    frame_.col(1) = outwards.cross(frame_.col(0));
    frame_.col(2) = outwards;
    std::vector<float> depths_mm;
    for (const Eigen::Vector3f& point : points) {
      box_.extend(frame_.transpose() * point);
      depths_mm.push_back(outwards.dot(point));
    }
    box_.max().z() = quantile(std::move(depths_mm), kDeepest);
    parallel_for(kSteps + 1, [&](std::size_t row) {
      for (int column = 0; column <= kSteps; ++column) {
        const Eigen::Vector2f share = Eigen::Vector2i(column, static_cast<int>(row)).cast<float>() / kSteps;
        windings_(column, static_cast<int>(row)) = hull.winding(place_at(share));
      }
    });
  }

  [[nodiscard]] Lid lid() const { return {frame_.col(2), -box_.max().z()}; }
  [[nodiscard]] float depth_mm() const { return box_.sizes().z(); }
  /// Grows with the opening's area and with how closely its rim follows the plane.
  [[nodiscard]] float weight() const {
    return (windings_ - kInside).max(0).mean() * box_.sizes().head<2>().prod();
  }
  [[nodiscard]] bool is_wide() const {
    return (windings_ > kInside + kClearlyOpen).count() > kSteps * kSteps / kCellsPerOpenCell;
  }

  void add_samples(PointCloud& samples, float cell_mm) const {
    constexpr float kOutsideCells = 0.7F;  // the rounded edge then lies beyond the plane, and is cut off
    const Eigen::Array2i counts = (box_.sizes().head<2>() / cell_mm).array().ceil().cast<int>();
    for (int i = 0; i < counts.prod(); ++i) {
      const Eigen::Array2f share =
          (Eigen::Array2i(i % counts.x(), i / counts.x()).cast<float>() + 0.5F) / counts.cast<float>();
      const Eigen::Array2i cell = (share * kSteps).cast<int>().min(kSteps - 1);
      const Eigen::Array2f part = share * kSteps - cell.cast<float>();
      const Eigen::Matrix2f corners = windings_.block<2, 2>(cell.x(), cell.y());
      if (Eigen::Vector2f(1 - part.x(), part.x()).dot(corners * Eigen::Vector2f(1 - part.y(), part.y())) <
          kInside)
        continue;
      samples.points_mm.emplace_back(place_at(share) + kOutsideCells * cell_mm * frame_.col(2));
      samples.normals.emplace_back(frame_.col(2));
    }
  }

 private:
  static constexpr float kInside = 0.27F;  // just inside the rim, where it is a quarter

  [[nodiscard]] Eigen::Vector3f place_at(const Eigen::Vector2f& share) const {
    const Eigen::Vector2f across = box_.min().head<2>() + share.cwiseProduct(box_.sizes().head<2>());
    return frame_ * Eigen::Vector3f(across.x(), across.y(), box_.max().z());
  }

  Eigen::Matrix3f frame_;
  Eigen::AlignedBox3f box_;
  Eigen::ArrayXXf windings_{kSteps + 1, kSteps + 1};
};

}  // namespace

std::vector<Lid> add_lids(PointCloud& samples, float cell_mm, const Progress& progress) {
  constexpr int kMostLids = 2;
  constexpr float kAxisPreference = 0.9F;  // an axis wins unless it is clearly worse
  const Vectors measured = samples.points_mm;
  std::vector<Lid> lids;
  while (lids.size() < kMostLids) {
    const Hull hull(samples);
    Opening best(hull, measured, hull.open_direction());
    if (best.depth_mm() < cell_mm) {
      throw InputError(
          phrase("the points lie in one plane and enclose nothing; scan the part from more sides"));
    }
    // Parts mostly stand square to an axis, which is then more exact than the balance of the normals.
    float best_weight = kAxisPreference * best.weight();
    for (int side = 0; side < 6; ++side) {
      progress.report(phrase("Closing open sides"),
                      (static_cast<double>(lids.size()) + side / 6.0) / kMostLids);
      Opening opening(hull, measured, (side < 3 ? -1.F : 1.F) * Eigen::Vector3f::Unit(side % 3));
      if (opening.weight() <= best_weight) continue;
      best_weight = opening.weight();
      best = std::move(opening);
    }
    if (!best.is_wide()) break;
    best.add_samples(samples, cell_mm);
    lids.push_back(best.lid());
  }
  return lids;
}

}  // namespace sheetlight
