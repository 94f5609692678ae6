#include <algorithm>
#include <cmath>

#include "acquisition/camera/camera_control.hpp"
#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/drive/stage_driver.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

/// A free-running camera may be sending one frame and exposing another when the stage comes to rest.
constexpr int kStaleFrames = 2;
constexpr int kAttempts = 5;
constexpr double kLaserRiseMs = 20;

class StepAndShoot final : public StageDriver {
 public:
  using StageDriver::StageDriver;

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info = StageDriver::info();
    info.live = false;  // the stage waits for a slow consumer
    info.frame_count = stop_count() * shots_per_stop();
    return info;
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    shot_ = retaken_ = 0;
    first_position_.reset();
    use_software_trigger();
    StageDriver::start(allocator);
  }

  void stop() override {
    StageDriver::stop();
    if (retaken_ > 0) warn(phrase("{} frames did not arrive whole and were taken again", retaken_));
    retaken_ = 0;
    if (!std::exchange(restore_trigger_, false)) return;
    try {
      camera()->apply({.trigger = kTriggerOff});
    } catch (const Error& error) {
      warn(phrase("the camera was left on its software trigger: {}", error.what()));
    }
  }

 private:
  enum class Phase { Moving, Settling, Exposing };

  [[nodiscard]] std::int64_t stop_count() const {
    return std::max<std::int64_t>(1,
                                  std::llround(std::ceil(std::abs(options_.travel / options_.step) - 1e-6)));
  }
  [[nodiscard]] std::int64_t shots_per_stop() const {
    return std::ssize(options_.lasers) + (options_.laser_off_frames ? 1 : 0);
  }
  [[nodiscard]] double distance_of(std::int64_t stop) const {
    return static_cast<double>(stop) * std::abs(options_.step);
  }
  [[nodiscard]] double reach() const override { return distance_of(stop_count() - 1); }

  /// Nothing for the laser-off shot.
  [[nodiscard]] std::optional<int> laser() const {
    const std::int64_t number = shot_ % shots_per_stop() - (options_.laser_off_frames ? 1 : 0);
    return number < 0 ? std::nullopt : std::optional(options_.lasers[number]);
  }

  /// A trigger line that the user chose is left alone.
  void use_software_trigger() {
    triggered_ = false;
    if (camera() == nullptr) return;
    const CameraState state = camera()->state();
    const std::string trigger = state.settings.trigger.value_or(kTriggerOff);
    exposure_ = from_seconds(state.settings.exposure_us.value_or(0) * 1e-6);
    if (trigger == kTriggerOff && std::ranges::any_of(state.triggers, is_software_trigger)) {
      camera()->apply({.trigger = kTriggerSoftware});
      restore_trigger_ = true;
    }
    triggered_ = restore_trigger_ || is_software_trigger(trigger);
  }

  void resume() override { prepare_shot(true); }

  void prepare_shot(bool move) {
    if (move) stage_->move_to(position_at(distance_of(shot_ / shots_per_stop())));
    stage_->set_lasers(laser() ? 1U << *laser() : 0);
    // A webcam's pictures come later than kStaleFrames allows for, so it settles after a laser too.
    const bool brief = !move && (triggered_ || !live_);
    settle_ = from_seconds((brief ? std::min(options_.settle_ms, kLaserRiseMs) : options_.settle_ms) / 1000);
    phase_ = Phase::Moving;
    attempts_ = 0;
  }

  Delivery advance(const StageStatus& status, Clock::duration patience) override {
    if (phase_ == Phase::Exposing) return collect(status, patience);
    if (phase_ == Phase::Moving && !status.busy) {
      ready_at_ = Clock::now() + settle_;
      phase_ = Phase::Settling;
    }
    if (phase_ == Phase::Moving || Clock::now() < ready_at_) return idle(patience);
    Delivery drained = idle({});
    if (!drained.ended) expose();
    return drained;
  }

  void expose() {
    if (++attempts_ > kAttempts) {
      throw DeviceError(
          phrase("{} sent no whole frame in {} attempts at one stop of the stage; check its "
                 "trigger and its connection",
                 info().name, kAttempts));
    }
    phase_ = Phase::Exposing;
    ready_at_ = Clock::now();
    overdue_at_ = ready_at_ + 2s + 2 * exposure_;
    stale_frames_ = triggered_ || !live_ ? 0 : kStaleFrames;
    if (triggered_) camera()->software_trigger();
  }

  Delivery collect(const StageStatus& status, Clock::duration patience) {
    Delivery delivery = next_picture(patience);
    if (!delivery.frame) {
      const bool failed = (triggered_ && delivery.lost.total() > 0) || (live_ && Clock::now() > overdue_at_);
      if (failed && !delivery.ended) {
        ++retaken_;
        expose();
      }
      return {.ended = delivery.ended};
    }
    FrameInfo& frame = delivery.frame->info;
    const bool early = live_ && frame.arrival != Clock::time_point{} && frame.arrival < ready_at_;
    if (early || stale_frames_-- > 0) {
      overdue_at_ = Clock::now() + 2s + 2 * exposure_;
      return {.ended = delivery.ended};
    }

    first_position_ = first_position_.value_or(status.position);
    frame.index = shot_ / shots_per_stop();
    frame.position = status.position - *first_position_;
    frame.laser = laser().value_or(options_.lasers.front());
    frame.lighting = laser() ? Lighting::Laser : Lighting::LaserOff;
    delivery.lost = {};
    delivery.ended = delivery.ended || ++shot_ == stop_count() * shots_per_stop();
    // A request would clear a fault that came during the exposure, and undo a stop.
    if (stage_->status().stops != status.stops) return {};
    if (!delivery.ended) prepare_shot(shot_ % shots_per_stop() == 0);
    return delivery;
  }

  bool triggered_ = false;
  bool restore_trigger_ = false;
  Clock::duration exposure_{};

  std::int64_t shot_ = 0;
  std::int64_t retaken_ = 0;
  std::optional<double> first_position_;

  Phase phase_ = Phase::Moving;
  Clock::duration settle_{};
  Clock::time_point ready_at_;
  Clock::time_point overdue_at_;
  int stale_frames_ = 0;
  int attempts_ = 0;
};

}  // namespace

std::shared_ptr<FrameSource> make_step_and_shoot(std::shared_ptr<FrameSource> source,
                                                 std::shared_ptr<Stage> stage, StageOptions options) {
  return std::make_shared<StepAndShoot>(std::move(source), std::move(stage), std::move(options));
}

}  // namespace sheetlight::stage
