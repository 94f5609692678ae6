#pragma once

#include <cmath>

#include <Eigen/Geometry>

#include "core/fitting/tools.hpp"

/// The shapes as the robust fit sees them. Each gives a point's signed distance, that distance's gradient
/// in the unknowns, the nearest place on itself, and itself after a step in the unknowns.
namespace sheetlight::fitting {

struct Plane {
  static constexpr int kUnknowns = 3;
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  Eigen::Matrix3d frame = Eigen::Matrix3d::Identity();

  [[nodiscard]] Eigen::Vector3d normal() const { return frame.row(2); }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return frame.row(2).dot(p - origin); }
  [[nodiscard]] Eigen::Vector3d gradient(const Eigen::Vector3d& p) const {
    return {frame.row(0).dot(p - origin), frame.row(1).dot(p - origin), -1};
  }
  [[nodiscard]] Eigen::Vector3d foot(const Eigen::Vector3d& p) const {
    return {frame.row(0).dot(p - origin), frame.row(1).dot(p - origin), 0};
  }
  [[nodiscard]] Plane moved(const Vector6d& step) const {
    return {origin + step[2] * normal(),
            frame_about((frame.transpose() * Eigen::Vector3d(step[0], step[1], 1)).normalized())};
  }
};

struct Sphere {
  static constexpr int kUnknowns = 4;
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double radius = 0;

  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return (p - centre).norm() - radius; }
  [[nodiscard]] Eigen::Vector4d gradient(const Eigen::Vector3d& p) const {
    const Eigen::Vector3d outward = (p - centre).normalized();
    return {-1, -outward.x(), -outward.y(), -outward.z()};
  }
  [[nodiscard]] Eigen::Vector3d foot(const Eigen::Vector3d& p) const {
    return (p - centre).normalized() * radius;
  }
  [[nodiscard]] Sphere moved(const Vector6d& step) const {
    return {centre + step.segment<3>(1), radius + step[0]};
  }
};

struct Cylinder {
  static constexpr int kUnknowns = 5;
  Eigen::Vector3d origin = Eigen::Vector3d::Zero();
  Eigen::Matrix3d frame = Eigen::Matrix3d::Identity();
  double radius = 0;

  [[nodiscard]] Eigen::Vector3d axis() const { return frame.row(2); }
  [[nodiscard]] Eigen::Vector3d local(const Eigen::Vector3d& p) const { return frame * (p - origin); }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return local(p).head<2>().norm() - radius; }
  [[nodiscard]] Eigen::Matrix<double, 5, 1> gradient(const Eigen::Vector3d& p) const {
    const Eigen::Vector3d q = local(p);
    const Eigen::Vector2d outward = q.head<2>().normalized();
    return {-1, -outward.x(), -outward.y(), -outward.x() * q.z(), -outward.y() * q.z()};
  }
  [[nodiscard]] Eigen::Vector3d foot(const Eigen::Vector3d& p) const {
    const Eigen::Vector3d q = local(p);
    const Eigen::Vector2d around = q.head<2>().normalized() * radius;
    return {around.x(), around.y(), q.z()};
  }
  [[nodiscard]] Cylinder moved(const Vector6d& step) const {
    return {origin + frame.transpose() * Eigen::Vector3d(step[1], step[2], 0),
            frame_about((frame.transpose() * Eigen::Vector3d(step[3], step[4], 1)).normalized()),
            radius + step[0]};
  }
};

/// In x and y; z is ignored.
struct Circle {
  static constexpr int kUnknowns = 3;
  Eigen::Vector2d centre = Eigen::Vector2d::Zero();
  double radius = 0;

  /// Not finite when the three are in line.
  static Circle through(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Eigen::Vector2d& c) {
    const Eigen::Vector2d u = b - a;
    const Eigen::Vector2d v = c - a;
    const Eigen::Vector2d mix = u.squaredNorm() * v - v.squaredNorm() * u;
    const Eigen::Vector2d offset = Eigen::Vector2d(mix.y(), -mix.x()) / (2 * (u.x() * v.y() - u.y() * v.x()));
    return {a + offset, offset.norm()};
  }

  [[nodiscard]] Eigen::Vector2d from_centre(const Eigen::Vector3d& p) const { return p.head<2>() - centre; }
  [[nodiscard]] double distance(const Eigen::Vector3d& p) const { return from_centre(p).norm() - radius; }
  [[nodiscard]] Eigen::Vector3d gradient(const Eigen::Vector3d& p) const {
    const Eigen::Vector2d outward = from_centre(p).normalized();
    return {-1, -outward.x(), -outward.y()};
  }
  [[nodiscard]] Circle moved(const Vector6d& step) const {
    return {centre + step.segment<2>(1), radius + step[0]};
  }
};

}  // namespace sheetlight::fitting
