#pragma once

#include <array>

#include <ceres/rotation.h>

#include "calibration/solve/bundle/bundle.hpp"
#include "core/geometry/lens.hpp"

/// The kinds of residual, each divided by its sigma. Plain arrays keep them quick to compile.
namespace sheetlight::calibration {

/// What is never solved for: the lens's model, and its terms k4 to k6.
struct HeldLens {
  LensModel model;
  std::array<double, 3> rational;
};

template <class T>
void project(const T* lens, const HeldLens& held, const T& x, const T& y, T* pixel) {
  const T k[8] = {lens[4],
                  lens[5],
                  lens[6],
                  lens[7],
                  lens[8],
                  T(held.rational[0]),
                  T(held.rational[1]),
                  T(held.rational[2])};
  to_sensor(held.model, k,
            held.model == LensModel::Tilted ? SensorTilt<T>::of(lens[9], lens[10]) : SensorTilt<T>{}, x, y,
            pixel[0], pixel[1]);
  pixel[0] = lens[0] * pixel[0] + lens[2];
  pixel[1] = lens[1] * pixel[1] + lens[3];
}

template <class T>
T rise_mm(const T* bow, const Eigen::Vector3d& shape) {
  return bow[0] * shape[0] + bow[1] * shape[1] + bow[2] * shape[2];
}

struct PointResidual {
  HeldLens held;
  Eigen::Vector3d shape;  ///< Of the board's bow at the point; zero for a flat board.
  Eigen::Vector2d point_mm;
  Eigen::Vector2d pixel;
  double sigma_px;

  template <class T>
  bool operator()(const T* lens, const T* pose, const T* bow, T* residual) const {
    const T on_board[3] = {T(point_mm.x()), T(point_mm.y()), rise_mm(bow, shape)};
    T turned[3];
    ceres::AngleAxisRotatePoint(pose, on_board, turned);
    const T depth = turned[2] + pose[5];
    project(lens, held, (turned[0] + pose[3]) / depth, (turned[1] + pose[4]) / depth, residual);
    residual[0] = (residual[0] - pixel.x()) / sigma_px;
    residual[1] = (residual[1] - pixel.y()) / sigma_px;
    return depth > T(0);
  }
};

/// The rays r that meet both the sheet (s . p = 1) and the board (b . p = 1) at one point have
/// (s - b) . r = 0. The nearest of them to `ray` is projected, which spares inverting the lens.
struct StripeResidual {
  HeldLens held;
  Eigen::Vector3d shape;
  Eigen::Vector3d ray;  ///< Roughly that of `pixel`.
  Eigen::Vector2d pixel;
  Eigen::Vector2d across;  ///< The stripe's normal in the picture, divided by the sigma.

  template <class T>
  bool operator()(const T* lens, const T* pose, const T* sheet, const T* bow, T* residual) const {
    const T z[3] = {T(0), T(0), T(1)};
    T line[3];
    ceres::AngleAxisRotatePoint(pose, z, line);
    const T distance = ceres::DotProduct(line, pose + 3) + rise_mm(bow, shape);
    for (int i = 0; i < 3; ++i) line[i] = sheet[i] - line[i] / distance;
    const T miss =
        (line[0] * ray.x() + line[1] * ray.y() + line[2]) / (line[0] * line[0] + line[1] * line[1]);
    T nearest[2];
    project(lens, held, ray.x() - miss * line[0], ray.y() - miss * line[1], nearest);
    residual[0] = (nearest[0] - pixel.x()) * across.x() + (nearest[1] - pixel.y()) * across.y();
    return true;
  }
};

/// How far a board's middle is from where the stage puts it, and how far it is turned, times `radius_mm`.
struct StageResidual {
  MotionType type;
  double radius_mm;
  double sigma_mm;

  template <class T>
  bool operator()(const T* pose, const T* position, const T* line, const T* start, T* residual) const {
    using std::sqrt;
    const bool turns = type == MotionType::Turntable;
    const T travel = position[0] / sqrt(ceres::DotProduct(line, line));
    T turn[3];
    T arm[3];
    for (int i = 0; i < 3; ++i) {
      turn[i] = line[i] * travel * (turns ? to_radians(1) : 0);
      arm[i] = start[3 + i] - line[3 + i];
    }
    T moved[3];
    ceres::AngleAxisRotatePoint(turn, arm, moved);
    for (int i = 0; i < 3; ++i) {
      residual[i] =
          (moved[i] + line[3 + i] + line[i] * travel * (turns ? 0.0 : 1.0) - pose[3 + i]) / sigma_mm;
      residual[3 + i] = T(0);
    }
    // A small rotation is half the sum of each axis crossed with its image.
    for (int axis = 0; axis < 3; ++axis) {
      T unit[3] = {T(0), T(0), T(0)};
      unit[axis] = T(1);
      T seen[3];
      ceres::AngleAxisRotatePoint(pose, unit, seen);
      ceres::AngleAxisRotatePoint(start, unit, arm);
      ceres::AngleAxisRotatePoint(turn, arm, moved);
      ceres::CrossProduct(seen, moved, unit);
      for (int i = 0; i < 3; ++i) residual[3 + i] += unit[i] * (radius_mm / (2 * sigma_mm));
    }
    return true;
  }
};

/// The same for a board that stands still in a robot's base, with a lever for each of the board's axes.
struct RobotResidual {
  Six flange;  ///< base_from_flange
  Eigen::Vector3d levers_mm;
  double sigma_mm;

  template <class T>
  bool operator()(const T* pose, const T* flange_from_camera, const T* base_from_board, T* residual) const {
    T base_from_flange[6];
    for (int i = 0; i < 6; ++i) base_from_flange[i] = T(flange[i]);
    // `weight` is 1 for a point and 0 for a direction.
    const auto to_base = [&](const T* in_camera, double weight, T* in_base) {
      T in_flange[3];
      ceres::AngleAxisRotatePoint(flange_from_camera, in_camera, in_flange);
      for (int i = 0; i < 3; ++i) in_flange[i] += weight * flange_from_camera[3 + i];
      ceres::AngleAxisRotatePoint(base_from_flange, in_flange, in_base);
      for (int i = 0; i < 3; ++i) in_base[i] += weight * base_from_flange[3 + i];
    };
    T seen[3];
    to_base(pose + 3, 1, seen);
    for (int i = 0; i < 3; ++i) {
      residual[i] = (seen[i] - base_from_board[3 + i]) / sigma_mm;
      residual[3 + i] = T(0);
    }
    const T board_from_base[3] = {-base_from_board[0], -base_from_board[1], -base_from_board[2]};
    for (int axis = 0; axis < 3; ++axis) {
      T unit[3] = {T(0), T(0), T(0)};
      unit[axis] = T(1);
      T turned[3];
      ceres::AngleAxisRotatePoint(pose, unit, turned);
      to_base(turned, 0, seen);
      ceres::AngleAxisRotatePoint(board_from_base, seen, turned);
      ceres::CrossProduct(turned, unit, seen);
      for (int i = 0; i < 3; ++i) residual[3 + i] += seen[i] * (levers_mm[i] / (2 * sigma_mm));
    }
    return true;
  }
};

}  // namespace sheetlight::calibration
