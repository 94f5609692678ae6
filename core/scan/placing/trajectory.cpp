#include "core/scan/placing/trajectory.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/scan/placing/position_tracker.hpp"

namespace sheetlight {
namespace {

Pose pose_along(const std::optional<Motion>& motion, double position) {
  return {motion ? motion->cloud_from_camera(position) : Eigen::Isometry3d::Identity(), position};
}

/// A slide or a turntable, on which one number says where the part is.
class AlongAxis final : public Trajectory {
 public:
  AlongAxis(std::optional<Motion> motion, const Positioning& positioning, std::string source_name)
      : motion_(std::move(motion)), positions_(positioning), source_name_(std::move(source_name)) {}

  std::optional<Pose> pose_of(const FrameInfo& frame) override {
    const double position = positions_.position_of(frame, source_name_);
    if (!std::isfinite(position)) return std::nullopt;
    return pose_along(motion_, position);
  }

  [[nodiscard]] CloudFacts facts() const override {
    if (!motion_ || !motion_->origin_mm || (motion_->type == MotionType::Linear && !motion_->up))
      return {.frame = CloudFrame::Camera};
    const Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
    return {.frame = CloudFrame::Table, .up = up, .table = Eigen::Hyperplane<double, 3>(up, 0)};
  }

 private:
  std::optional<Motion> motion_;
  PositionTracker positions_;
  std::string source_name_;
};

class ThroughPoses final : public Trajectory {
 public:
  ThroughPoses(std::shared_ptr<const PoseTable> table, std::string source_name)
      : table_(std::move(table)), source_name_(std::move(source_name)) {
    const auto& rows = table_->base_from_flange;
    travel_mm_.resize(rows.size());
    for (std::size_t i = 1; i < rows.size(); ++i)
      travel_mm_[i] = travel_mm_[i - 1] + (rows[i].translation() - rows[i - 1].translation()).norm();
  }

  std::optional<Pose> pose_of(const FrameInfo& frame) override {
    const std::vector<double>& times_s = table_->times_s;
    if (times_s.empty()) {
      const auto row = static_cast<std::size_t>(frame.index);
      return row < travel_mm_.size() ? std::optional(between(row, 0)) : std::nullopt;
    }
    if (!frame.time_ns)
      throw InputError(phrase("{} has no clock, so it needs a pose for each frame", source_name_));
    if (!first_ns_) first_ns_ = frame.time_ns;
    const auto time_s = static_cast<double>((static_cast<long double>(*frame.time_ns) - *first_ns_) / 1e9L);
    // Beyond its ends nothing says how the flange moved.
    if (time_s < times_s.front() || time_s > times_s.back()) return std::nullopt;
    const auto row =
        static_cast<std::size_t>(std::ranges::upper_bound(times_s, time_s) - times_s.begin()) - 1;
    return between(row,
                   time_s > times_s[row] ? (time_s - times_s[row]) / (times_s[row + 1] - times_s[row]) : 0);
  }

  [[nodiscard]] CloudFacts facts() const override { return {.frame = CloudFrame::RobotBase}; }

 private:
  /// `share` of the way from `row` to the next: along a straight line, turning at an even rate.
  [[nodiscard]] Pose between(std::size_t row, double share) const {
    const Eigen::Isometry3d& from = table_->base_from_flange[row];
    if (share == 0) return {from * table_->flange_from_camera, travel_mm_[row]};
    const Eigen::Isometry3d& to = table_->base_from_flange[row + 1];
    const Eigen::Isometry3d flange =
        Eigen::Translation3d(from.translation() + share * (to.translation() - from.translation())) *
        Eigen::Quaterniond(from.linear()).slerp(share, Eigen::Quaterniond(to.linear()));
    return {flange * table_->flange_from_camera, std::lerp(travel_mm_[row], travel_mm_[row + 1], share)};
  }

  std::shared_ptr<const PoseTable> table_;
  std::string source_name_;
  std::vector<double> travel_mm_;
  std::optional<std::int64_t> first_ns_;
};

}  // namespace

std::unique_ptr<Trajectory> make_trajectory(const Rig& rig, const ScanOptions& options,
                                            std::string source_name) {
  if (options.poses) return std::make_unique<ThroughPoses>(options.poses, std::move(source_name));
  const Positioning standing{.start_at = options.positioning.start_at, .overrides_source = true};
  return std::make_unique<AlongAxis>(rig.motion, options.still ? standing : options.positioning,
                                     std::move(source_name));
}

Pose pose_at(const Rig& rig, double position) { return pose_along(rig.motion, position); }

}  // namespace sheetlight
