#pragma once

#include <optional>

#include "core/geometry/rig.hpp"
#include "core/profile/stripe_levels.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// Measures how thick one laser's sheet is, from its stripe, and how far the part crosses it from one of its
/// frames to the next. Both hold for a typical point of the stripe. Thickness is the sigma of a Gaussian.
class SheetGauge {
 public:
  /// The rig must outlive it. Until it has seen a stripe, it takes a usual one in the middle of the sensor.
  SheetGauge(const Rig& rig, int laser);

  /// Takes what `meter` has just read from a frame.
  void measure(const LevelMeter& meter, const SensorRegion& region);
  /// The pose of the next frame.
  void move_to(const Pose& pose);

  [[nodiscard]] bool measured() const { return measured_; }
  [[nodiscard]] double position() const { return pose_ ? pose_->position : 0; }
  /// The last step across the sheet, over its thickness.
  [[nodiscard]] double step_sigmas() const { return step_mm_ / sigma_mm_; }
  /// The thickness in the scan's unit of travel; infinite until the part has moved.
  [[nodiscard]] double sigma_travel() const { return sigma_mm_ / mm_per_travel_; }
  /// The thickness as a track shows it, whose window widens it a little.
  [[nodiscard]] double track_sigma_mm() const { return track_sigma_mm_; }
  /// How far to each side a frame's neighbours are worth looking at, in the same unit.
  [[nodiscard]] double reach_travel() const;

 private:
  bool aim_at(const SensorRegion& region, double line, double position, double sigma_px);
  [[nodiscard]] double crossing_mm(const Eigen::Vector3d& point_mm) const;

  const Rig* rig_;
  const Laser* laser_;
  Eigen::Vector3d point_mm_;
  double sigma_mm_ = 1;
  double track_sigma_mm_ = 1;
  bool measured_ = false;

  std::optional<Pose> pose_;
  /// The last step that moved anything, in the camera's frame.
  Eigen::Isometry3d later_from_earlier_ = Eigen::Isometry3d::Identity();
  double step_travel_ = 0;
  double step_mm_ = 0;
  double mm_per_travel_ = 0;
  double radians_per_travel_ = 0;
};

}  // namespace sheetlight
