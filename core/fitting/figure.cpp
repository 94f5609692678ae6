#include "core/fitting/figure.hpp"

#include <cmath>

#include <Eigen/Geometry>

#include "core/fitting/tools.hpp"

namespace sheetlight::fitting {

Figure::Offset Figure::offset_of(const Eigen::Vector3d& p) const {
  const Eigen::Vector3d q = local(p);
  Offset offset{Eigen::Vector2d::Zero(), Eigen::Matrix<double, 2, 7>::Zero()};
  // Each distance grows along a unit direction of the figure's frame.
  const auto set = [&](int row, double value_mm, double x, double y, double z) {
    offset.distance_mm[row] = value_mm;
    offset.gradient(row, 0) = -x;
    offset.gradient(row, 1) = -y;
    offset.gradient(row, 2) = -z;
    offset.gradient(row, kTilt) = z * q.x() - x * q.z();
    offset.gradient(row, kTilt + 1) = z * q.y() - y * q.z();
  };
  if (element == Element::Plane) {
    set(0, q.z(), 0, 0, 1);
  } else if (element == Element::Line) {
    set(0, q.x(), 1, 0, 0);
    set(1, q.y(), 0, 1, 0);
  } else if (element == Element::Sphere) {
    const Eigen::Vector3d outward = q.normalized();
    set(0, q.norm() - radius_mm, outward.x(), outward.y(), outward.z());
    offset.gradient(0, kRadius) = -1;
  } else {
    const double beyond_mm = q.head<2>().norm() - radius_mm;
    const double sine = element == Element::Cone ? std::sin(half_angle_rad) : 0;
    const double cosine = element == Element::Cone ? std::cos(half_angle_rad) : 1;
    const Eigen::Vector2d outward = cosine * q.head<2>().normalized();
    set(0, beyond_mm * cosine - q.z() * sine, outward.x(), outward.y(), -sine);
    offset.gradient(0, kRadius) = -cosine;
    offset.gradient(0, kHalfAngle) = -beyond_mm * sine - q.z() * cosine;
    if (element == Element::Circle) set(1, q.z(), 0, 0, 1);
  }
  return offset;
}

double Figure::distance_mm(const Eigen::Vector3d& p) const {
  const Eigen::Vector3d q = local(p);
  switch (element) {
    case Element::Plane: return q.z();
    case Element::Line: return q.head<2>().norm();
    case Element::Sphere: return q.norm() - radius_mm;
    case Element::Cone:
      return (q.head<2>().norm() - radius_mm) * std::cos(half_angle_rad) - q.z() * std::sin(half_angle_rad);
    default: return q.head<2>().norm() - radius_mm;
  }
}

Eigen::Vector3d Figure::foot(const Eigen::Vector3d& p) const {
  const Offset offset = offset_of(p);
  return p + frame.transpose() * (offset.gradient.leftCols<3>().transpose() * offset.distance_mm);
}

Figure::Step Figure::unknowns() const {
  switch (element) {
    case Element::Line: return {1, 1, 0, 1, 1, 0, 0};
    case Element::Circle: return {1, 1, 1, 1, 1, 1, 0};
    case Element::Plane: return {0, 0, 1, 1, 1, 0, 0};
    case Element::Sphere: return {1, 1, 1, 0, 0, 1, 0};
    case Element::Cylinder: return {1, 1, 0, 1, 1, 1, 0};
    default: return {1, 1, 0, 1, 1, 1, 1};
  }
}

Figure Figure::moved(const Step& step) const {
  Figure next = *this;
  next.point_mm += frame.transpose() * step.head<3>();
  const Eigen::Vector3d z =
      (frame.transpose() * Eigen::Vector3d(step[kTilt], step[kTilt + 1], 1)).normalized();
  const Eigen::Vector3d old_x = frame.row(0);
  const Eigen::Vector3d x = (old_x - z * z.dot(old_x)).normalized();
  next.frame.row(0) = x;
  next.frame.row(1) = z.cross(x);
  next.frame.row(2) = z;
  next.radius_mm += step[kRadius];
  next.half_angle_rad += step[kHalfAngle];
  return next;
}

Figure Figure::centred_on(const Eigen::Vector3d& place_mm) const {
  Figure next = *this;
  if (element == Element::Circle || element == Element::Sphere) return next;
  const double along_mm = local(place_mm).z();
  next.point_mm = element == Element::Plane ? Eigen::Vector3d(place_mm - along_mm * direction())
                                            : Eigen::Vector3d(point_mm + along_mm * direction());
  next.radius_mm += along_mm * std::tan(half_angle_rad);
  return next;
}

Eigen::Vector3d centroid_of(Places points) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : points) sum += point - points[0];
  return points.empty() ? sum : Eigen::Vector3d(points[0] + sum / static_cast<double>(points.size()));
}

Eigen::Matrix<double, 7, 7> inverse_where_known(const Eigen::Matrix<double, 7, 7>& information) {
  constexpr double kLeastEigenvalue = 1e-14;  // of the matrix with a unit diagonal; less is rounding
  Figure::Step scales;
  for (int i = 0; i < 7; ++i) scales[i] = information(i, i) > 0 ? 1 / std::sqrt(information(i, i)) : 0;
  const Eigen::Matrix<double, 7, 7> scaled = information.cwiseProduct(scales * scales.transpose());
  const EigenSystem system = eigen_system_of(scaled);
  Eigen::Matrix<double, 7, 7> inverse = Eigen::Matrix<double, 7, 7>::Zero();
  for (int i = 0; i < 7; ++i) {
    const Figure::Step axis = Figure::Step(system.vectors.col(i)).cwiseProduct(scales);
    if (system.values[i] > kLeastEigenvalue) inverse += axis * axis.transpose() / system.values[i];
  }
  return inverse;
}

}  // namespace sheetlight::fitting
