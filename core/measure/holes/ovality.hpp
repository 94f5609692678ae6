#pragma once

#include <cmath>

#include "core/fitting/tools.hpp"

namespace sheetlight::fitting {

/// How far a rim is from round: its radius is the circle's plus `terms_mm` . (cos 2a, sin 2a) at the angle a.
struct Ovality {
  Eigen::Vector2d terms_mm = Eigen::Vector2d::Zero();
  Eigen::Vector2d sigmas_mm = Eigen::Vector2d::Zero();  ///< From the points' scatter.
};

/// Scatter alone seldom gives a round rim a larger term.
inline constexpr double kOvalSigmas = 3.5;

/// Fits the oval together with a step in the circle's own unknowns, since those may have absorbed some of it.
/// `Rim::from_centre(point)` is a point's offset from the centre.
template <class Rim>
Ovality ovality_of(const Rim& rim, Points points) {
  constexpr int kN = Rim::kUnknowns + 2;
  using Vector = Eigen::Matrix<double, kN, 1>;
  if (std::ssize(points) <= 2 * kN) return {};
  Eigen::Matrix<double, kN, kN> information = Eigen::Matrix<double, kN, kN>::Zero();
  Vector sums = Vector::Zero();
  double squares = 0;
  for (const Eigen::Vector3f& point : points) {
    const Eigen::Vector3d p = point.cast<double>();
    const Eigen::Vector2d way = rim.from_centre(p).normalized();
    Vector row;
    row << -rim.gradient(p), way.x() * way.x() - way.y() * way.y(), 2 * way.x() * way.y();
    information.noalias() += row * row.transpose();
    sums += row * rim.distance(p);
    squares += rim.distance(p) * rim.distance(p);
  }
  const EigenSystem system = eigen_system_of(information);
  if (!(system.values[0] > 0)) return {};
  Vector terms = Vector::Zero();
  Vector variances = Vector::Zero();
  for (int i = 0; i < kN; ++i) {
    const Vector axis = system.vectors.col(i);
    terms += axis * axis.dot(sums) / system.values[i];
    variances += axis.cwiseAbs2() / system.values[i];
  }
  const double scatter_mm2 =
      std::max(squares - terms.dot(sums), 0.0) / static_cast<double>(points.size() - kN);
  return {terms.template tail<2>(), (scatter_mm2 * variances.template tail<2>()).cwiseSqrt()};
}

}  // namespace sheetlight::fitting
