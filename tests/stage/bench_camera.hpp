#pragma once

#include <deque>
#include <thread>
#include <vector>

#include "acquisition/camera/camera_control.hpp"
#include "acquisition/stage/simulated_controller.hpp"
#include "core/base/error.hpp"
#include "core/image/image.hpp"
#include "core/scan/frames/frame_source.hpp"

namespace sheetlight::test {

/// A live camera that watches a simulated controller. Running freely, it delivers each frame two periods
/// after its exposure, as one with frames under way does.
class BenchCamera final : public FrameSource, public CameraControl {
 public:
  BenchCamera(const sim::SimulatedController& controller, bool has_trigger)
      : controller_(controller), has_trigger_(has_trigger) {}

  /// What the controller was doing when `frame` was exposed.
  [[nodiscard]] sim::ControllerState truth(const FrameInfo& frame) const {
    return exposures_.at(*frame.encoder_count);
  }

  [[nodiscard]] SourceInfo info() const override {
    return {.name = "bench", .live = true, .knows_region = true};
  }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override { under_way_.clear(); }
  void stop() override {}
  CameraControl* camera() override { return has_trigger_ ? this : nullptr; }

  Delivery next(Clock::duration timeout) override {
    if (vanished) throw DeviceError("the camera vanished");
    if (trigger == kTriggerOff && Clock::now() + timeout >= due_) {
      std::this_thread::sleep_until(due_);
      expose();
      due_ = Clock::now() + std::chrono::milliseconds(4);
      if (under_way_.size() <= 2) return {};
    } else if (trigger == kTriggerOff || under_way_.empty()) {
      std::this_thread::sleep_for(timeout);
      return {};
    }
    FrameInfo frame = under_way_.front();
    under_way_.pop_front();
    if (damaged_every > 0 && frame.index % damaged_every == 0) return {.lost = {.damaged = 1}};
    frame.arrival = Clock::now();
    return {.frame = Frame{picture_.view(), frame}};
  }

  [[nodiscard]] CameraIdentity identity() const override { return {}; }
  CameraState state() override {
    return {.settings = {.trigger = trigger}, .triggers = {kTriggerOff, kTriggerSoftware}};
  }
  std::vector<std::string> apply(const CameraSettings& settings) override {
    trigger = settings.trigger.value_or(trigger);
    return {};
  }
  void software_trigger() override { expose(); }
  std::vector<CameraFeature> features() override { return {}; }
  CameraFeature feature(const std::string& /*name*/) override { return {}; }
  CameraFeature set_feature(const std::string& /*name*/, const std::string& /*value*/) override { return {}; }

  std::string trigger = kTriggerOff;
  int damaged_every = 0;
  bool vanished = false;

 private:
  void expose() {
    const std::int64_t number = std::ssize(exposures_);
    exposures_.push_back(controller_.state());
    under_way_.push_back({.index = number,
                          .time_ns = std::chrono::nanoseconds(Clock::now() - switched_on_).count(),
                          .encoder_count = number});
  }

  const sim::SimulatedController& controller_;
  bool has_trigger_;
  Image picture_{1, 1, PixelFormat::Mono8};
  Clock::time_point switched_on_ = Clock::now();
  Clock::time_point due_ = Clock::now();
  std::vector<sim::ControllerState> exposures_;
  std::deque<FrameInfo> under_way_;
};

}  // namespace sheetlight::test
