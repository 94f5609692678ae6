#include "core/surface/pairs.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight {

// Horn's method: the turn is the quaternion that an eigenvector of the pairs' products gives, so it is never
// a mirror image.
Eigen::Isometry3d pose_from_pairs(std::span<const Eigen::Vector3d> moving_mm,
                                  std::span<const Eigen::Vector3d> fixed_mm) {
  constexpr double kLeastBreadth =
      0.03;  // of the places' length; less leaves the turn about their line loose
  if (moving_mm.size() < 3 || moving_mm.size() != fixed_mm.size())
    throw InputError(phrase("aligning takes three or more pairs of places, not {}", moving_mm.size()));
  const auto columns = [](std::span<const Eigen::Vector3d> places) {
    return Eigen::Map<const Eigen::Matrix3Xd>(places[0].data(), 3, std::ssize(places));
  };
  const Eigen::Vector3d moving_middle = columns(moving_mm).rowwise().mean();
  const Eigen::Vector3d fixed_middle = columns(fixed_mm).rowwise().mean();
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d moving_spread = products;
  Eigen::Matrix3d fixed_spread = products;
  for (std::size_t i = 0; i < moving_mm.size(); ++i) {
    const Eigen::Vector3d from = moving_mm[i] - moving_middle;
    const Eigen::Vector3d to = fixed_mm[i] - fixed_middle;
    products += from * to.transpose();
    moving_spread += from * from.transpose();
    fixed_spread += to * to.transpose();
  }
  for (const Eigen::Matrix3d& spread : {moving_spread, fixed_spread}) {
    const Eigen::Vector3d deviations = fitting::spread_of(Eigen::Vector3d::Zero(), spread).deviations;
    if (!(deviations[1] > kLeastBreadth * deviations[2]))
      throw InputError(
          phrase("the places lie nearly on one line, about which the part could turn; spread them out"));
  }
  const Eigen::Matrix3d skew = products - products.transpose();
  const Eigen::Vector3d axial(skew(1, 2), skew(2, 0), skew(0, 1));
  Eigen::MatrixXd form(4, 4);
  form << products.trace(), axial.transpose(), axial,
      products + products.transpose() - products.trace() * Eigen::Matrix3d::Identity();
  const Eigen::Vector4d turn = fitting::eigen_system_of(form).vectors.col(3);
  Eigen::Isometry3d fixed_from_moving(Eigen::Quaterniond(turn[0], turn[1], turn[2], turn[3]).normalized());
  fixed_from_moving.translation() = fixed_middle - fixed_from_moving.linear() * moving_middle;
  return fixed_from_moving;
}

}  // namespace sheetlight
