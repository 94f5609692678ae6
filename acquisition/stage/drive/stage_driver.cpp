#include "acquisition/stage/drive/stage_driver.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/laser_light.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace stage {

using namespace std::chrono_literals;

StageDriver::StageDriver(std::shared_ptr<FrameSource> source, std::shared_ptr<Stage> stage,
                         StageOptions options)
    : SourceFilter(std::move(source)),
      stage_(std::move(stage)),
      options_(std::move(options)),
      live_(SourceFilter::info().live),
      sense_(options_.travel < 0 || options_.step < 0 ? -1 : 1) {}

StageDriver::~StageDriver() {
  if (running_) halt();
}

SourceInfo StageDriver::info() const {
  SourceInfo info = SourceFilter::info();
  info.knows_position = true;
  return info;
}

void StageDriver::start(const std::shared_ptr<FrameAllocator>& allocator) {
  SourceFilter::start(allocator);
  origin_.reset();
  paused_ = false;
  running_ = must_resume_ = true;
  expected_stops_ = stage_->status().stops;
  stage_->set_lasers(0);
  if (options_.home_first) stage_->home();
}

Delivery StageDriver::next(Clock::duration timeout) {
  const Clock::time_point deadline = Clock::now() + timeout;
  try {
    while (running_) {
      Delivery delivery = step(std::clamp<Clock::duration>(deadline - Clock::now(), 0ms, 3ms));
      if (delivery.ended) halt();
      if (delivery.frame || delivery.ended || delivery.lost.total() > 0 || Clock::now() >= deadline) {
        return delivery;
      }
    }
  } catch (...) {
    halt();
    throw;
  }
  return {.ended = true};
}

Delivery StageDriver::step(Clock::duration patience) {
  const StageStatus status = stage_->status();
  // While it is still being halted, the message does not yet say whether the lasers went off.
  if (!status.fault.empty() && status.busy) return idle(patience);
  if (!status.fault.empty()) throw DeviceError(status.fault);
  if (status.stops != expected_stops_) {
    warn(phrase("{} was stopped at {:.3f}, which ends the scan", stage_->name(), status.position));
    return {.ended = true};
  }
  if (paused_ || (must_resume_ && status.busy)) return idle(patience);
  if (!must_resume_) return advance(status, patience);

  if (!origin_ && options_.home_first && !status.homed) {
    stage_->home();  // a pause cut it short
    return {};
  }
  if (!origin_) {
    origin_ = options_.from.value_or(status.position);
    stage_->require_reachable(position_at(0));
    stage_->require_reachable(position_at(reach()));
    const bool stepping = options_.mode == StageMode::StepAndShoot;
    for (std::string& doubt : stage_->doubts(laser_bits(options_.lasers), stepping)) warn(std::move(doubt));
  }
  must_resume_ = false;
  resume();
  return {};
}

Delivery StageDriver::idle(Clock::duration patience) {
  if (!live_) {
    std::this_thread::sleep_for(patience);
    return {};
  }
  Delivery unwanted = SourceFilter::next(patience);
  for (int i = 0; i < 1000 && unwanted.frame && !unwanted.ended; ++i) unwanted = SourceFilter::next({});
  return {.ended = unwanted.ended};
}

void StageDriver::halt() {
  running_ = false;
  stage_->stop();
}

void StageDriver::stop() {
  const bool reported = !stage_->status().fault.empty() && !running_;
  if (running_) halt();
  try {
    stage_->wait(from_seconds(4 * stage_->settings().reply_timeout_s));
  } catch (const DeviceError& error) {
    if (!reported) warn(error.what());
  }
  SourceFilter::stop();
}

void StageDriver::set_paused(bool paused) {
  if (paused == std::exchange(paused_, paused) || !paused || !running_) return;
  stage_->stop();
  ++expected_stops_;
  must_resume_ = true;
}

std::vector<std::string> StageDriver::take_warnings() {
  std::vector<std::string> warnings = SourceFilter::take_warnings();
  for (std::string& warning : std::exchange(warnings_, {})) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace stage

std::shared_ptr<FrameSource> drive_stage(std::shared_ptr<FrameSource> source, std::shared_ptr<Stage> stage,
                                         StageOptions options) {
  options.validate();
  for (const int laser : options.lasers) {
    if (laser >= 0 && laser < stage->laser_count()) continue;
    throw UsageError(phrase("{} has no switch for laser {}", stage->name(), laser),
                     remedy("add one with {}", setting::kLaserSwitch));
  }
  if (options.mode == StageMode::StepAndShoot) {
    return stage::make_step_and_shoot(std::move(source), std::move(stage), std::move(options));
  }
  if (const SourceInfo info = source->info(); !info.live) {
    throw UsageError(phrase("a continuous scan needs a camera, and {} is none", info.name),
                     remedy("use {}", SetTo{setting::kStageMode, "step"}));
  }
  return stage::make_continuous(std::move(source), std::move(stage), std::move(options));
}

}  // namespace sheetlight
