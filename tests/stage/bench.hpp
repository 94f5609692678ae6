#pragma once

#include "acquisition/stage/drive_stage.hpp"
#include "tests/stage/bench_camera.hpp"
#include "tests/stage/expectations.hpp"

namespace sheetlight::test {

/// A scan with a simulated controller and a camera that watches it.
struct Bench {
  Bench(const StageOptions& options, bool has_trigger, const sim::ControllerOptions& machine = set_up())
      : controller(machine), camera(std::make_shared<BenchCamera>(controller, has_trigger)) {
    stage = open(controller, options.settings);
    source = drive_stage(camera, stage, options);
  }

  void start() const { source->start(make_heap_allocator()); }

  /// Until the scan ends, or `count` more frames have come.
  void take(std::size_t count = SIZE_MAX) {
    const Clock::time_point deadline = Clock::now() + kLongEnough;
    while (count > 0 && !ended && Clock::now() < deadline) {
      const Delivery delivery = source->next(std::chrono::milliseconds(20));
      ended = delivery.ended;
      if (!delivery.frame) continue;
      frames.push_back(delivery.frame->info);
      --count;
    }
  }

  void expect_safe() const { test::expect_safe(controller); }

  sim::SimulatedController controller;
  std::shared_ptr<BenchCamera> camera;
  std::shared_ptr<Stage> stage;
  std::shared_ptr<FrameSource> source;
  std::vector<FrameInfo> frames;
  bool ended = false;
};

}  // namespace sheetlight::test
