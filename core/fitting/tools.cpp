#include "core/fitting/tools.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/geometry/rig.hpp"

namespace sheetlight::fitting {

constexpr std::int64_t kCellSteps[] = {1, std::int64_t{1} << 21, std::int64_t{1} << 42};

Spread spread_of(Points points) {
  Spread spread;
  if (points.empty()) return spread;
  for (const Eigen::Vector3f& point : points) spread.centre += point.cast<double>();
  spread.centre /= static_cast<double>(points.size());
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3d offset = point.cast<double>() - spread.centre;
    scatter.noalias() += offset * offset.transpose();
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(scatter / static_cast<double>(points.size()));
  spread.axes = solver.eigenvectors();
  spread.deviations = solver.eigenvalues().cwiseMax(0).cwiseSqrt();
  return spread;
}

Vector6d solve(const Matrix6d& information, const Vector6d& right_side) {
  Matrix6d damped = information;
  damped.diagonal() = information.diagonal().array() * (1 + 1e-12) + 1e-12;
  return damped.ldlt().solve(right_side);
}

PointList sample_of(Points points, std::size_t count) {
  count = std::min(count, points.size());
  PointList sample;
  sample.reserve(count);
  Random random;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * points.size() / count;
    const std::size_t end = (i + 1) * points.size() / count;
    const Eigen::Vector3f& point = points[begin + random.below(end - begin)];
    if (point.allFinite()) sample.push_back(point);
  }
  return sample;
}

double acute_deg(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return to_degrees(std::atan2(a.cross(b).norm(), std::abs(a.dot(b))));
}

double form_of(std::vector<double>& residuals) {
  if (residuals.empty()) return 0;
  const auto dropped = static_cast<std::ptrdiff_t>(residuals.size() * 15 / 10000);
  std::nth_element(residuals.begin(), residuals.begin() + dropped, residuals.end());
  const double valley = residuals[dropped];
  const auto peak = residuals.end() - 1 - dropped;
  std::nth_element(residuals.begin() + dropped, peak, residuals.end());
  return *peak - valley;
}

Eigen::Vector3d with_largest_positive(const Eigen::Vector3d& direction) {
  Eigen::Index largest = 0;
  direction.cwiseAbs().maxCoeff(&largest);
  return direction[largest] < 0 ? Eigen::Vector3d(-direction) : direction;
}

Eigen::Vector3d upward(const Eigen::Vector3d& normal) {
  if (std::abs(normal.z()) < 0.05) return with_largest_positive(normal);
  return normal.z() < 0 ? Eigen::Vector3d(-normal) : normal;
}

Eigen::Matrix3d frame_about(const Eigen::Vector3d& normal) {
  const Eigen::Vector3d hint = Eigen::Vector3d::Unit(std::abs(normal.x()) < 0.7071 ? 0 : 1);
  const Eigen::Vector3d x = (hint - hint.dot(normal) * normal).normalized();
  Eigen::Matrix3d frame;
  frame.row(0) = x;
  frame.row(1) = normal.cross(x);
  frame.row(2) = normal;
  return frame;
}

std::int64_t cell_of(const Eigen::Vector3d& point, double cell_mm) {
  constexpr double kReach = (1 << 20) - 4;
  std::int64_t key = 0;
  for (int axis = 0; axis < 3; ++axis) {
    key += kCellSteps[axis] * std::llround(std::clamp(point[axis] / cell_mm, -kReach, kReach));
  }
  return key;
}

std::array<std::int64_t, 27> cells_around(std::int64_t cell) {
  std::array<std::int64_t, 27> cells{};
  for (int i = 0; i < 27; ++i) {
    cells[i] =
        cell + (i % 3 - 1) * kCellSteps[0] + (i / 3 % 3 - 1) * kCellSteps[1] + (i / 9 - 1) * kCellSteps[2];
  }
  return cells;
}

}  // namespace sheetlight::fitting
