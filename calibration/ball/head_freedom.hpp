#pragma once

#include "core/geometry/evidence.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight::calibration {

/// The ways in which a camera and one sheet may still move, by their covariances. The unknowns are
/// independent, and each has a standard deviation of 1: first the camera's, then the sheet's own. A part
/// without a covariance has none.
class HeadFreedom {
 public:
  HeadFreedom(const Rig& rig, int laser);

  [[nodiscard]] Eigen::Index size() const { return camera_.cols() + sheet_.cols(); }
  /// The other lasers follow the camera.
  void move(Rig& rig, const Eigen::VectorXd& unknowns) const;
  /// Gives the camera and the sheet their new covariances, and returns the mount's. `covariance` is of the
  /// mount's six unknowns and then of these.
  [[nodiscard]] Evidence keep_errors(Rig& rig, const Eigen::MatrixXd& covariance) const;

 private:
  std::size_t laser_;
  Eigen::MatrixXd camera_;           // its terms for each unknown
  Eigen::MatrixXd per_camera_term_;  // the reverse
  Eigen::MatrixXd sheet_;
};

}  // namespace sheetlight::calibration
