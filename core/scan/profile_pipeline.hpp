#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/profile/gather_points.hpp"
#include "core/profile/profiler.hpp"
#include "core/profile/stripe_levels.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/scan_options.hpp"
#include "core/scan/stages/profile_stage.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {

/// Gathers frames into batches, keeps several in flight on a back end, and hands their profiles in order
/// through the stages to a sink. A batch is whatever was added before submit(), so its size follows the rate.
/// One thread uses it.
class ProfilePipeline {
 public:
  struct Totals {
    std::int64_t frames = 0;  ///< Whose points were handed on.
    std::int64_t frames_with_stripe = 0;
    std::int64_t points = 0;
    Clock::duration latency{};  ///< Of the newest of them.
  };

  /// The rig must outlive it.
  ProfilePipeline(std::shared_ptr<Backend> backend, const Rig& rig, ScanOptions options, ProfileSink sink);
  ProfilePipeline(const ProfilePipeline&) = delete;
  ProfilePipeline& operator=(const ProfilePipeline&) = delete;
  ~ProfilePipeline();

  /// A frame with the laser on, which the rig fits. Waits for a lane when all are busy.
  void add(Frame frame, const Pose& pose);
  /// A laser-off or texture frame, which serves those that follow.
  void add_unlit(Frame frame);
  /// What is subtracted from frames of `layout`, or null.
  const std::uint8_t* laser_off(const ImageLayout& layout);

  void submit();
  /// Hands on the batches that are done; with `wait`, at least the oldest.
  void collect(bool wait);
  /// Submits and hands on everything. Once handing on has failed, it does nothing, and the rest is lost.
  void drain();

  void set_profile_options(const ProfileOptions& options);

  [[nodiscard]] bool busy() const { return in_flight_ > 0; }
  /// Whether frames were added since the last submission.
  [[nodiscard]] bool gathering() const {
    return in_flight_ < batches_.size() && !batches_[open_lane()].tasks.empty();
  }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::vector<std::string> warnings() const { return stages_.warnings(); }

 private:
  struct Pending {
    Profile profile;
    Clock::time_point arrival;
    ImageView texture;
    std::int64_t texture_serial = 0;
    FramePoints gathered;
  };
  struct Batch {
    std::vector<BatchPicture> pictures;
    std::vector<FrameTask> tasks;
    std::vector<Pending> pending;
    std::vector<Lease> leases;
    int laser_off_picture = -1;
  };
  struct LaserLevels {
    LevelMeter meter;
    StripeLevels levels;
    std::int64_t frames = 0;
  };

  [[nodiscard]] std::size_t open_lane() const { return (oldest_ + in_flight_) % batches_.size(); }
  Batch& open_batch();
  void configure(const Frame& frame, StripeDirection direction, const Eigen::Vector3d& origin_mm);
  StripeLevels levels_for(const Frame& frame, const std::uint8_t* subtracted);
  void colour(const Pending& pending);
  void release_after_use(std::optional<Frame>& frame);
  void finish_oldest();

  std::shared_ptr<Backend> backend_;
  const Rig& rig_;
  ScanOptions options_;
  StageChain stages_;
  std::shared_ptr<Profiler> profiler_;
  std::optional<ProfileJob> job_;
  SensorRegion region_;
  Eigen::Vector3d crop_origin_mm_ = Eigen::Vector3d::Zero();
  std::vector<LaserLevels> levels_;

  std::vector<Batch> batches_;
  std::size_t oldest_ = 0;
  std::size_t in_flight_ = 0;
  bool half_finished_ = false;  ///< A batch is gathered in place, so it cannot be finished twice.

  std::optional<Frame> laser_off_;
  std::optional<Frame> texture_frame_;
  ImageView texture_;
  std::int64_t texture_serial_ = 0;
  std::int64_t sampled_serial_ = 0;
  std::shared_ptr<Vision> vision_;
  std::vector<PixelPosition> positions_;
  std::vector<Rgb> colours_;
  Totals totals_;
};

}  // namespace sheetlight
