#include "jobs/inspect/calibration_error.hpp"

#include <algorithm>

#include "calibration/solve/uncertainty.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/fitting/tools.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight {
namespace {

/// How a probe's point moves with its pixel's x and y, and with the travel.
Eigen::Matrix3d point_slopes(const Rig& rig, const calibration::Probe& probe) {
  constexpr double kStep = 10;  // pixels, or mm
  Eigen::Matrix3d slopes;
  const Eigen::Vector3d point_mm = calibration::measure(rig, probe);
  for (int i = 0; i < 3; ++i) {
    calibration::Probe moved = probe;
    (i < 2 ? moved.pixel[i] : moved.position) += kStep;
    slopes.col(i) = calibration::measure(rig, moved) - point_mm;
  }
  return slopes;
}

void add_strains(const Rig& rig, CalibrationError& error) {
  const Eigen::Isometry3d cloud_from_camera = rig.motion->table_from_camera();
  const Eigen::Matrix3d turn = cloud_from_camera.linear();
  const std::vector<Rig> modes = calibration::error_modes(rig);
  error.travel = turn * rig.motion->direction;
  error.up = turn * rig.motion->up.value_or(-Eigen::Vector3d::UnitZ());
  for (const calibration::Probe& probe : calibration::working_volume(rig)) {
    if (probe.position != 0 || !probe.laser) continue;
    if (const auto& evidence = rig.lasers[*probe.laser].evidence)
      error.unexplained_mm = std::max(error.unexplained_mm, evidence->unexplained_mm.value_or(0));
    CalibrationError::Strains& strains = error.strains.emplace_back();
    strains.place_mm = cloud_from_camera * calibration::measure(rig, probe);
    const Eigen::Matrix3d undo = point_slopes(rig, probe).inverse();
    for (const Rig& mode : modes) {
      const Eigen::Matrix3d map = turn * point_slopes(mode, probe) * undo * turn.transpose();
      strains.modes.emplace_back((map.transpose() * map - Eigen::Matrix3d::Identity()) / 2);
    }
  }
}

}  // namespace

std::optional<CalibrationError> calibration_error_of(const Rig& rig) {
  try {
    const std::optional<calibration::Uncertainty> known = calibration::uncertainty_of(rig);
    // A stage's direction is often taken as square, but the camera and the laser decide every size.
    if (!known ||
        std::ranges::any_of(known->unknown, [](const std::string& part) { return part != "motion"; }))
      return std::nullopt;
    fitting::PointList volume;
    for (const calibration::Probe& probe : calibration::working_volume(rig))
      volume.emplace_back(calibration::measure(rig, probe).cast<float>());
    CalibrationError error{known->shape_mm, fitting::spread_of(volume).deviations.norm()};
    if (rig.motion && rig.motion->type == MotionType::Linear) add_strains(rig, error);
    return error;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void state_calibration(Inspection& inspection, const std::optional<CalibrationError>& error) {
  for (ItemResult& result : inspection.items) {
    state_calibration(result.measurement, result.item.kind(), error,
                      inspection.plan_from_scan().linear().transpose());
    result = judge(std::move(result.item), std::move(result.measurement));
  }
  for (Inspection& other : inspection.other_parts) state_calibration(other, error);
}

}  // namespace sheetlight
