#include <algorithm>
#include <cmath>

#include "acquisition/camera/camera_control.hpp"
#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/drive/motion_track.hpp"
#include "acquisition/stage/drive/stage_driver.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

/// Every pass runs the same way, so that backlash and the camera's latency are the same for each laser.
class Continuous final : public StageDriver {
 public:
  using StageDriver::StageDriver;

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info = StageDriver::info();
    info.ends = true;
    return info;
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    if (camera() != nullptr &&
        is_software_trigger(camera()->state().settings.trigger.value_or(kTriggerOff))) {
      throw UsageError(
          phrase("{} waits for a software trigger, which a continuous scan does not fire", info().name),
          remedy("use {} or {}", SetTo{setting::kTrigger, kTriggerOff}, SetTo{setting::kStageMode, "step"}));
    }
    pass_ = 0;
    next_index_ = 0;
    phase_ = Phase::Returning;
    clock_ = {};
    warned_of_reckoning_ = false;
    StageDriver::start(allocator);
  }

 private:
  enum class Phase { Returning, Lighting, Settling, Running };

  [[nodiscard]] double reach() const override { return std::abs(options_.travel); }

  void resume() override {
    if (phase_ == Phase::Returning) return stage_->move_to(position_at(0));
    light();
  }

  void light() {
    stage_->set_lasers(1U << options_.lasers[pass_]);
    phase_ = Phase::Lighting;
  }

  Delivery advance(const StageStatus& status, Clock::duration patience) override {
    if (phase_ == Phase::Running) return run(status, patience);
    if (status.busy) return idle(patience);
    if (phase_ == Phase::Returning) {
      light();
    } else if (phase_ == Phase::Lighting) {
      ready_at_ = Clock::now() + from_seconds(options_.settle_ms / 1000);
      phase_ = Phase::Settling;
    } else if (Clock::now() < ready_at_) {
      return idle(patience);
    } else {
      track_.clear();
      track_.add({.position = status.position, .at = Clock::now()});
      stage_->move_to(position_at(reach()));
      phase_ = Phase::Running;
    }
    return {};
  }

  Delivery run(const StageStatus& status, Clock::duration patience) {
    track_.add(status);
    if (status.reckoned && !std::exchange(warned_of_reckoning_, true)) {
      warn(
          phrase("{} does not report its position while it moves, so frames are placed by {}; "
                 "keep that below the controller's own limit, or build Marlin with M114_REALTIME",
                 stage_->name(), setting::kStageSpeed));
    }
    Delivery delivery = next_picture(patience);
    const Clock::time_point taken = delivery.frame ? clock_.time_of(delivery.frame->info) : Clock::now();
    if (!status.busy && taken >= status.at) return end_pass(status);
    const std::optional<double> position = track_.position_at(taken);
    if (delivery.frame && !position) return {.ended = delivery.ended};

    next_index_ += delivery.lost.total();
    if (!delivery.frame) return delivery;
    const double end = position_at(reach());
    FrameInfo& frame = delivery.frame->info;
    frame.index = next_index_++;
    frame.position = std::clamp(*position, std::min(origin(), end), std::max(origin(), end)) - origin();
    frame.laser = options_.lasers[pass_];
    return delivery;
  }

  Delivery end_pass(const StageStatus& status) {
    if (stage_->status().stops != status.stops) return {};
    if (++pass_ == options_.lasers.size()) return {.ended = true};
    phase_ = Phase::Returning;
    stage_->set_lasers(0);
    resume();
    return {};
  }

  std::size_t pass_ = 0;
  std::int64_t next_index_ = 0;
  Phase phase_ = Phase::Returning;
  Clock::time_point ready_at_;
  MotionTrack track_;
  FrameClock clock_;
  bool warned_of_reckoning_ = false;
};

}  // namespace

std::shared_ptr<FrameSource> make_continuous(std::shared_ptr<FrameSource> source,
                                             std::shared_ptr<Stage> stage, StageOptions options) {
  return std::make_shared<Continuous>(std::move(source), std::move(stage), std::move(options));
}

}  // namespace sheetlight::stage
