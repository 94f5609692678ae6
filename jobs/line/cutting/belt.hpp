#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/profile.hpp"

namespace sheetlight {

/// A belt's own coordinates: across it, along its travel, and up.
class BeltFrame {
 public:
  /// `direction` is -1 when positions fall as the belt runs. Throws UsageError unless the motion is linear,
  /// and InputError when it does not carry parts through the sheet.
  BeltFrame(const Rig& rig, int laser, double direction);

  /// A rotation, or a reflection that keeps "across" the same whichever way the belt runs.
  [[nodiscard]] const Eigen::Matrix3d& belt_from_cloud() const { return belt_from_cloud_; }
  /// The rig knows the table, whose height is 0.
  [[nodiscard]] bool has_table() const { return has_table_; }
  /// The belt's travel, which rises as it runs.
  [[nodiscard]] double travel_mm(const Pose& pose) const { return direction_ * pose.position; }
  /// The travel at which the sheet meets a place.
  [[nodiscard]] double crossing_mm(const Eigen::Vector3d& belt_mm) const {
    return crossing_.dot(belt_mm) + crossing_at_zero_mm_;
  }
  /// The travels at which the sheet first and last meets a box.
  [[nodiscard]] std::array<double, 2> crossings_mm(const Eigen::AlignedBox3d& belt_mm) const;
  /// The travel for which an edge hides the stripe from the camera, for each mm of its drop.
  [[nodiscard]] double shadow_per_mm() const { return shadow_per_mm_; }

 private:
  Eigen::Matrix3d belt_from_cloud_;
  bool has_table_ = false;
  double direction_ = 1;
  Eigen::Vector3d crossing_;
  double crossing_at_zero_mm_ = 0;
  double shadow_per_mm_ = 0;
};

/// The belt's height as a straight line across it. Points are in the belt's coordinates.
class BeltLevel {
 public:
  BeltLevel(bool has_table, double min_height_mm) : has_table_(has_table), min_height_mm_(min_height_mm) {}

  /// Takes the lowest straight stretch of one profile for the belt. Too few points mean a belt that is too
  /// dark to see.
  void learn(std::span<const Eigen::Vector3f> belt_mm);
  /// Follows its slow drift over `step_mm` of travel. Returns true when what was taken for the belt has
  /// proved to be the top of a part.
  bool follow(std::span<const Eigen::Vector3f> belt_mm, double step_mm);

  /// Whether there is a level. Without one, all that is seen stands on the belt.
  [[nodiscard]] bool known() const { return seen_ || has_table_; }
  [[nodiscard]] double at(double across_mm) const { return height_mm_ + slope_ * across_mm; }
  [[nodiscard]] double slope() const { return slope_; }

 private:
  bool has_table_;
  double min_height_mm_;
  bool seen_ = false;
  bool borne_out_ = false;  ///< Something has stood on it, or it lies where the rig says.
  double height_mm_ = 0;
  double slope_ = 0;
  double contradicted_for_mm_ = 0;
  std::vector<float> rises_mm_;
};

}  // namespace sheetlight
