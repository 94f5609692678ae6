#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

#include <Eigen/Geometry>

namespace sheetlight::test {

/// Draws noisy points from surfaces whose dimensions are known.
class Surfaces {
 public:
  explicit Surfaces(double noise_mm = 0.02, unsigned seed = 1) : noise_mm_(noise_mm), random_(seed) {}

  double between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  void add(double x, double y, double z) {
    const double dx = gauss_(random_);
    const double dy = gauss_(random_);
    const double dz = gauss_(random_);
    points.emplace_back(static_cast<float>(x + noise_mm_ * dx), static_cast<float>(y + noise_mm_ * dy),
                        static_cast<float>(z + noise_mm_ * dz));
  }

  /// The part of a ball within `half_angle_deg` of its top.
  Surfaces& cap(const Eigen::Vector3d& centre, double diameter, double half_angle_deg, int count) {
    for (int i = 0; i < count; ++i) {
      const double z = between(std::cos(half_angle_deg * std::numbers::pi / 180), 1);
      const double turn = between(0, 2 * std::numbers::pi);
      const double across = std::sqrt(1 - z * z) * diameter / 2;
      add(centre.x() + across * std::cos(turn), centre.y() + across * std::sin(turn),
          centre.z() + z * diameter / 2);
    }
    return *this;
  }

  /// About the x axis.
  Surfaces& cylinder(double diameter, double length, double arc_deg, int count) {
    for (int i = 0; i < count; ++i) {
      const double turn = between(-0.5, 0.5) * arc_deg * std::numbers::pi / 180;
      add(between(-length / 2, length / 2), diameter / 2 * std::sin(turn), diameter / 2 * std::cos(turn));
    }
    return *this;
  }

  /// z = height(x, y) over a rectangle about the origin, on a grid or at random; NaN leaves a gap.
  Surfaces& relief(double width, double depth, double spacing,
                   const std::function<double(double, double)>& height, bool on_grid = true) {
    for (int row = 0; row * spacing < depth; ++row) {
      for (int column = 0; column * spacing < width; ++column) {
        const double x = (on_grid ? (column + 0.5) * spacing : between(0, width)) - width / 2;
        const double y = (on_grid ? (row + 0.5) * spacing : between(0, depth)) - depth / 2;
        if (const double z = height(x, y); !std::isnan(z)) add(x, y, z);
      }
    }
    return *this;
  }

  /// Throws 5% of the points up to `reach_mm` away.
  Surfaces& strays(double reach_mm = 3) {
    for (Eigen::Vector3f& point : points) {
      if (between(0, 1) > 0.05) continue;
      for (float& coordinate : point) coordinate += static_cast<float>(between(-reach_mm, reach_mm));
    }
    return *this;
  }

  Surfaces& move(const Eigen::Isometry3d& pose) {
    for (Eigen::Vector3f& point : points) point = (pose * point.cast<double>()).cast<float>();
    return *this;
  }

  std::vector<Eigen::Vector3f> points;

 private:
  double noise_mm_;
  std::mt19937 random_;
  std::normal_distribution<double> gauss_;
};

inline Eigen::Isometry3d pose_of(const Eigen::Vector3d& shift_mm, double turn_deg,
                                 const Eigen::Vector3d& axis) {
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  pose.linear() = Eigen::AngleAxisd(turn_deg * std::numbers::pi / 180, axis.normalized()).toRotationMatrix();
  pose.translation() = shift_mm;
  return pose;
}

inline double level(double /*x*/, double /*y*/) { return 0; }

}  // namespace sheetlight::test
