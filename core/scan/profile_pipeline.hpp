#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/profile/profiler.hpp"
#include "core/scan/backend.hpp"
#include "core/scan/placing/line_limits.hpp"
#include "core/scan/scan_cloud.hpp"
#include "core/scan/scan_options.hpp"
#include "core/scan/space_time/frame_window.hpp"
#include "core/scan/space_time/step_watch.hpp"
#include "core/scan/stages/profile_stage.hpp"
#include "core/scan/stripe_series.hpp"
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
    PeakCounts<std::int64_t> found;  ///< Before the stages.
    Clock::duration latency{};       ///< Of the newest of them.
  };

  /// The rig must outlive it. A `cloud` keeps the profiles that the sink has taken.
  ProfilePipeline(std::shared_ptr<Backend> backend, const Rig& rig, ScanOptions options, ProfileSink sink,
                  std::shared_ptr<ScanCloud> cloud = nullptr);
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
  /// Hands on all but the frames that wait for later ones.
  void settle();
  /// Hands on everything. Once handing on has failed, it does nothing, and the rest is lost.
  void drain();

  void set_profile_options(const ProfileOptions& options);

  [[nodiscard]] bool busy() const { return in_flight_ > 0; }
  /// Whether frames were added since the last submission.
  [[nodiscard]] bool gathering() const {
    return in_flight_ < batches_.size() &&
           !(batches_[open_lane()].tasks.empty() && batches_[open_lane()].pictures.empty());
  }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::vector<std::string> warnings() const;
  /// The step that would allow space-time analysis, when the scan's were too coarse.
  [[nodiscard]] std::optional<double> space_time_step() const { return steps_.better_step(); }

 private:
  struct Batch {
    std::vector<BatchPicture> pictures;
    std::vector<FrameTask> tasks;
    std::vector<Passage> passages;
    std::vector<QueuedFrame> frames;
    std::vector<Lease> leases;
  };

  [[nodiscard]] std::size_t open_lane() const { return (oldest_ + in_flight_) % batches_.size(); }
  Batch& open_batch();
  void configure(const Frame& frame, StripeDirection direction, bool follows);
  int add_picture(Batch& batch, BatchPicture picture);
  void queue(QueuedFrame frame);
  void queue_waiting(bool all);
  void colour(const QueuedFrame& frame);
  void release_after_use(std::optional<Frame>& frame);
  void finish_oldest();
  void hand_on(std::span<const Profile> profiles);
  void count_frames(std::span<const QueuedFrame> frames, std::uint64_t end_frame);

  std::shared_ptr<Backend> backend_;
  const Rig& rig_;
  ScanOptions options_;
  ProfileSink sink_;
  std::shared_ptr<ScanCloud> cloud_;
  std::uint64_t handed_until_frame_ = 0;
  StageChain stages_;
  std::shared_ptr<Profiler> profiler_;
  std::optional<ProfileJob> job_;
  SensorRegion region_;
  DepthLimits limits_;
  std::vector<StripeSeries> series_;  // each laser's exposures in turn
  StepWatch steps_;
  FrameWindow window_;

  std::vector<Batch> batches_;
  std::size_t oldest_ = 0;
  std::size_t in_flight_ = 0;
  bool half_finished_ = false;  ///< A batch is gathered in place, so it cannot be finished twice.

  std::optional<Frame> laser_off_;
  int laser_off_picture_ = -1;  // where the profiler has it
  std::optional<Frame> texture_frame_;
  ImageView texture_;
  std::shared_ptr<const Image> texture_copy_;
  std::int64_t texture_serial_ = 0;
  std::int64_t sampled_serial_ = 0;
  std::shared_ptr<Vision> vision_;
  std::vector<PixelPosition> positions_;
  std::vector<Rgb> colours_;
  std::vector<Profile> finished_;
  Totals totals_;
};

}  // namespace sheetlight
