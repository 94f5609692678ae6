#include "calibration/ball/head_freedom.hpp"

#include <Eigen/Cholesky>

#include "calibration/solve/bundle/bundle.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight::calibration {
namespace {

/// Gives `root`, with root root' = covariance, and its left inverse. The terms may be in any units.
void split_covariance(const Eigen::MatrixXd& covariance, Eigen::MatrixXd& root, Eigen::MatrixXd& inverse) {
  constexpr double kLeastVariance = 1e-12;  // of terms scaled to 1; below it lies rounding
  const Eigen::VectorXd sigmas = covariance.diagonal().cwiseMax(0).cwiseSqrt();
  const Eigen::VectorXd scale = (sigmas.array() > 0).select(sigmas.cwiseInverse(), 0);
  const fitting::EigenSystem system =
      fitting::eigen_system_of(scale.asDiagonal() * covariance * scale.asDiagonal());
  const Eigen::Index count = (system.values.array() > kLeastVariance).count();
  const Eigen::VectorXd lengths = system.values.tail(count).cwiseSqrt();
  const Eigen::MatrixXd directions = system.vectors.rightCols(count);
  root = sigmas.asDiagonal() * directions * lengths.asDiagonal();
  inverse = lengths.cwiseInverse().asDiagonal() * directions.transpose() * scale.asDiagonal();
}

/// `change` is of the terms that Evidence names.
void move_sheet(Laser& laser, const Eigen::VectorXd& change) {
  Eigen::VectorXd terms(kCurvedSheetUnknowns);
  terms << laser.normal, Eigen::Vector3d(laser.bow.data());
  terms /= laser.distance_mm;
  terms.head(change.size()) += change;
  laser.distance_mm = 1 / terms.head<3>().norm();
  laser.normal = terms.head<3>() * laser.distance_mm;
  Eigen::Vector3d::Map(laser.bow.data()) = terms.tail<3>() * laser.distance_mm;
}

bool follows_camera(const Laser& laser, Eigen::Index camera_terms) {
  return camera_terms > 0 && laser.evidence && !laser.stale &&
         laser.evidence->camera_sensitivity.cols() == camera_terms;
}

}  // namespace

HeadFreedom::HeadFreedom(const Rig& rig, int laser) : laser_(static_cast<std::size_t>(laser)) {
  const Laser& sheet = rig.lasers[laser_];
  if (rig.camera_evidence && rig.camera_evidence->covariance.size() > 0)
    split_covariance(rig.camera_evidence->covariance, camera_, per_camera_term_);
  Eigen::MatrixXd unused;
  if (sheet.evidence && !sheet.stale && sheet.evidence->covariance.size() > 0)
    split_covariance(sheet.evidence->covariance, sheet_, unused);
}

void HeadFreedom::move(Rig& rig, const Eigen::VectorXd& unknowns) const {
  const Eigen::VectorXd change = camera_ * unknowns.head(camera_.cols());
  LensTerms terms = terms_of(rig.camera);
  Eigen::VectorXd::Map(terms.data(), change.size()) += change;
  rig.camera = with_terms(rig.camera, terms);
  for (Laser& laser : rig.lasers) {
    if (follows_camera(laser, change.size())) move_sheet(laser, laser.evidence->camera_sensitivity * change);
  }
  if (sheet_.size() > 0) move_sheet(rig.lasers[laser_], sheet_ * unknowns.tail(sheet_.cols()));
}

Evidence HeadFreedom::keep_errors(Rig& rig, const Eigen::MatrixXd& covariance) const {
  const Eigen::Index lens = camera_.cols();
  const Eigen::MatrixXd of_camera = covariance.block(kMotionUnknowns, kMotionUnknowns, lens, lens);
  const Eigen::MatrixXd with_camera = covariance.middleRows(kMotionUnknowns, lens);
  // Every unknown's error is these slopes times the camera's, plus one of its own.
  Eigen::MatrixXd slopes = with_camera.transpose();
  if (lens > 0) slopes = Eigen::MatrixXd(of_camera.ldlt().solve(with_camera)).transpose();
  const Eigen::MatrixXd own = covariance - slopes * with_camera;
  if (lens > 0) {
    Evidence camera = *rig.camera_evidence;
    camera.covariance = camera_ * of_camera * camera_.transpose();
    rig.camera_evidence = std::make_shared<Evidence>(std::move(camera));
  }
  if (Laser& laser = rig.lasers[laser_]; sheet_.size() > 0) {
    Evidence sheet = *laser.evidence;
    sheet.covariance = sheet_ * own.bottomRightCorner(sheet_.cols(), sheet_.cols()) * sheet_.transpose();
    if (follows_camera(laser, camera_.rows()))
      sheet.camera_sensitivity += sheet_ * slopes.bottomRows(sheet_.cols()) * per_camera_term_;
    laser.evidence = std::make_shared<Evidence>(std::move(sheet));
  }
  return {.covariance = own.topLeftCorner(kMotionUnknowns, kMotionUnknowns),
          .camera_sensitivity = slopes.topRows(kMotionUnknowns) * per_camera_term_};
}

}  // namespace sheetlight::calibration
