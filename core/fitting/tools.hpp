#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <Eigen/Core>

namespace sheetlight {

using Points = std::span<const Eigen::Vector3f>;

/// `most` rising indices below `count`, or all of them: one drawn from each equal stretch, so as not to beat
/// with a grid. They are the same every time.
std::vector<std::uint32_t> spread_indices(std::size_t count, std::size_t most);

}  // namespace sheetlight

/// The arithmetic that the fits share.
namespace sheetlight::fitting {

using Vector6d = Eigen::Matrix<double, 6, 1>;
using Matrix6d = Eigen::Matrix<double, 6, 6>;
using PointList = std::vector<Eigen::Vector3f>;

/// SplitMix64: the same numbers with every compiler, which the standard distributions do not promise.
class Random {
 public:
  std::size_t below(std::size_t count) { return mixed(state_ += 0x9E3779B97F4A7C15) % count; }

  static std::uint64_t mixed(std::uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

 private:
  std::uint64_t state_ = 0;
};

/// The principal axes of some points, from the thinnest to the longest.
struct Spread {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  Eigen::Vector3d deviations = Eigen::Vector3d::Zero();

  /// Of the rectangle with this spread.
  [[nodiscard]] double area() const { return 12 * deviations[1] * deviations[2]; }
};
Spread spread_of(Points points);
Spread spread_of(const Eigen::Vector3d& centre, const Eigen::Matrix3d& covariance);

struct EigenSystem {
  Eigen::VectorXd values;   ///< Rising.
  Eigen::MatrixXd vectors;  ///< A column for each value.
};
/// Of a symmetric matrix. It is here because Eigen's solvers are slow to compile.
EigenSystem eigen_system_of(const Eigen::MatrixXd& matrix);

/// Solves normal equations. Unknowns that they do not constrain come out as zero.
Vector6d solve(const Matrix6d& information, const Vector6d& right_side);

/// At most `count` finite and distinct points, chosen and ordered by their coordinates alone. The sample is
/// therefore the same in whatever order the points come, and however often each is repeated.
std::vector<std::uint32_t> sample_indices(Points points, std::size_t count);
PointList sample_of(Points points, std::size_t count);

/// 1 for each point that is the first at its place; empty when all are.
std::vector<std::uint8_t> first_of_repeats(Points points);

/// From 0 to 90 degrees, whichever way each of the two points.
double acute_deg(const Eigen::Vector3d& a, const Eigen::Vector3d& b);

/// Peak to valley without the most extreme 0.3%. Reorders `residuals`.
double form_of(std::vector<double>& residuals);

/// `normal` or its opposite, as PlaneFit describes.
Eigen::Vector3d upward(const Eigen::Vector3d& normal);
Eigen::Vector3d with_largest_positive(const Eigen::Vector3d& direction);

/// Rows x, y and `normal` of a right-handed frame; x is the cloud's x wherever that can be.
Eigen::Matrix3d frame_about(const Eigen::Vector3d& normal);

/// Names the cube of side `cell_mm` that holds a finite point.
std::int64_t cell_of(const Eigen::Vector3d& point, double cell_mm);
/// A cell and the 26 that touch it.
std::array<std::int64_t, 27> cells_around(std::int64_t cell);

template <class Keep>
PointList points_where(Points points, const Keep& keep) {
  PointList kept;
  for (const Eigen::Vector3f& point : points) {
    if (keep(Eigen::Vector3d(point.cast<double>()))) kept.push_back(point);
  }
  return kept;
}

}  // namespace sheetlight::fitting
