#include "core/surface/points/patch.hpp"

#include "core/fitting/tools.hpp"

namespace sheetlight {

Patch fit_patch(std::span<const Eigen::Vector3f> points_mm, std::span<const Neighbour> members) {
  if (members.empty()) return {};
  const Eigen::Vector3f& origin = points_mm[members[0].index];
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  Eigen::Vector3d squares = Eigen::Vector3d::Zero();
  Eigen::Vector3d products = Eigen::Vector3d::Zero();
  for (const Neighbour& member : members) {
    const Eigen::Vector3d p = (points_mm[member.index] - origin).cast<double>();
    sum += p;
    squares += p.cwiseAbs2();
    products += Eigen::Vector3d(p.x() * p.y(), p.x() * p.z(), p.y() * p.z());
  }
  const auto count = static_cast<double>(members.size());
  const Eigen::Vector3d mean = sum / count;
  Eigen::Matrix3d moments;
  moments << squares[0], products[0], products[1], products[0], squares[1], products[2], products[1],
      products[2], squares[2];
  const fitting::Spread spread = fitting::spread_of(mean, moments / count - mean * mean.transpose());
  Patch patch{origin + mean.cast<float>(), spread.axes.col(0).cast<float>(),
              spread.deviations.cwiseAbs2().cast<float>()};
  if (!(patch.normal.squaredNorm() > 0.5F)) patch.normal = Eigen::Vector3f::UnitZ();
  return patch;
}

}  // namespace sheetlight
