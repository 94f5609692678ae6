#include "core/fitting/tools.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "core/geometry/rig.hpp"

std::vector<std::uint32_t> sheetlight::spread_indices(std::size_t count, std::size_t most) {
  std::vector<std::uint32_t> indices(std::min(count, most));
  fitting::Random random;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t begin = i * count / indices.size();
    const std::size_t end = (i + 1) * count / indices.size();
    indices[i] = static_cast<std::uint32_t>(begin + random.below(end - begin));
  }
  return indices;
}

namespace sheetlight::fitting {

constexpr std::int64_t kCellSteps[] = {1, std::int64_t{1} << 21, std::int64_t{1} << 42};

Spread spread_of(Points points) {
  if (points.empty()) return {};
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3f& point : points) centre += point.cast<double>();
  centre /= static_cast<double>(points.size());
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3d offset = point.cast<double>() - centre;
    scatter.noalias() += offset * offset.transpose();
  }
  return spread_of(centre, scatter / static_cast<double>(points.size()));
}

Spread spread_of(const Eigen::Vector3d& centre, const Eigen::Matrix3d& covariance) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  solver.computeDirect(covariance);
  return {centre, solver.eigenvectors(), solver.eigenvalues().cwiseMax(0).cwiseSqrt()};
}

EigenSystem eigen_system_of(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Vector6d solve(const Matrix6d& information, const Vector6d& right_side) {
  constexpr double kDamping = 1e-12;  // just enough to keep the matrix regular
  Matrix6d damped = information;
  damped.diagonal() = information.diagonal().array() * (1 + kDamping) + kDamping;
  return damped.ldlt().solve(right_side);
}

static inline std::uint64_t hash_of(const Eigen::Vector3f& point) {
  // Adding zero makes the two zeros one.
  const auto bits = [&](int axis) { return std::uint64_t{std::bit_cast<std::uint32_t>(point[axis] + 0.F)}; };
  return Random::mixed(Random::mixed(bits(0) << 32 | bits(1)) + bits(2) + 1);
}

using Hashed = std::pair<std::uint64_t, std::uint32_t>;

/// Hashes lie evenly below their limit, so that dealing them into as many buckets leaves little to sort.
static void sort_hashes(std::vector<Hashed>& entries, std::uint64_t limit) {
  const auto bucket_bits = static_cast<int>(std::bit_width(entries.size()));
  const int shift = std::clamp(static_cast<int>(std::bit_width(limit)) - bucket_bits, 0, 63);
  std::vector<std::uint32_t> ends((limit >> shift) + 2);
  for (const Hashed& entry : entries) ++ends[(entry.first >> shift) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Hashed> sorted(entries.size());
  for (const Hashed& entry : entries) sorted[ends[entry.first >> shift]++] = entry;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    for (std::size_t at = i; at > 0 && sorted[at].first < sorted[at - 1].first; --at)
      std::swap(sorted[at], sorted[at - 1]);
  }
  entries.swap(sorted);
}

std::vector<std::uint32_t> sample_indices(Points points, std::size_t count) {
  // Those with the lowest hashes. A limit on the hash spares sorting the rest.
  std::vector<Hashed> lowest;
  lowest.reserve(std::min(points.size(), count + count / 4));
  const auto wanted = static_cast<double>(count);
  for (double share = (wanted + 4 * std::sqrt(wanted) + 1) / static_cast<double>(points.size() + 1);;
       share *= 2) {
    const std::uint64_t limit = share < 1 ? static_cast<std::uint64_t>(std::ldexp(share, 64)) : UINT64_MAX;
    lowest.clear();
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      if (const std::uint64_t hash = hash_of(points[i]); hash <= limit && points[i].allFinite())
        lowest.emplace_back(hash, i);
    }
    sort_hashes(lowest, limit);
    const auto repeats = std::ranges::unique(lowest, {}, [](const auto& entry) { return entry.first; });
    lowest.erase(repeats.begin(), repeats.end());
    if (lowest.size() >= count || share >= 1) break;
  }
  std::vector<std::uint32_t> indices(std::min(count, lowest.size()));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = lowest[i].second;
  return indices;
}

PointList sample_of(Points points, std::size_t count) {
  const std::vector<std::uint32_t> indices = sample_indices(points, count);
  PointList sample(indices.size());
  for (std::size_t i = 0; i < indices.size(); ++i) sample[i] = points[indices[i]];
  return sample;
}

std::vector<std::uint8_t> first_of_repeats(Points points) {
  // A small table of bits, which stays in the cache, rules out nearly all the points.
  constexpr std::size_t kBitsPerPoint = 8;
  const std::size_t bits = std::bit_ceil(kBitsPerPoint * points.size() + 64);
  std::vector<std::uint64_t> once(bits / 64);
  std::vector<std::uint64_t> twice(bits / 64);
  for (const Eigen::Vector3f& point : points) {
    const std::size_t at = hash_of(point) & (bits - 1);
    const std::uint64_t bit = std::uint64_t{1} << at % 64;
    twice[at / 64] |= once[at / 64] & bit;
    once[at / 64] |= bit;
  }
  std::vector<Hashed> suspects;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const std::uint64_t hash = hash_of(points[i]);
    if ((twice[(hash & (bits - 1)) / 64] >> hash % 64 & 1) != 0 && points[i].allFinite())
      suspects.emplace_back(hash, i);
  }
  sort_hashes(suspects, UINT64_MAX);
  std::vector<std::uint8_t> first;
  for (std::size_t i = 1; i < suspects.size(); ++i) {
    if (suspects[i].first != suspects[i - 1].first ||
        points[suspects[i].second] != points[suspects[i - 1].second])
      continue;
    first.resize(points.size(), 1);
    first[suspects[i].second] = 0;
  }
  return first;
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
  constexpr double kUprightCosine = 0.05;  // within 3 degrees, noise would decide the sign of z
  if (std::abs(normal.z()) < kUprightCosine) return with_largest_positive(normal);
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
    const double cells = std::clamp(point[axis] / cell_mm, -kReach, kReach);
    key += kCellSteps[axis] * static_cast<std::int64_t>(cells + std::copysign(0.5, cells));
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
