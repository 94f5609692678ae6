#include "core/surface/points/patch.hpp"

#include <Eigen/Eigenvalues>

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
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(moments / count - mean * mean.transpose());
  Patch patch{origin + mean.cast<float>(), solver.eigenvectors().col(0).cast<float>(),
              solver.eigenvalues().cwiseMax(0).cast<float>()};
  if (!(patch.normal.squaredNorm() > 0.5F)) patch.normal = Eigen::Vector3f::UnitZ();
  return patch;
}

EigenSystem eigen_system_of(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

}  // namespace sheetlight
