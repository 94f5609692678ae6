#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "core/scan/frames/frame_source.hpp"

namespace sheetlight::test {

/// Delivers what `deliver` returns for 0, 1, 2 ... until one says that it has ended.
class ScriptedSource final : public FrameSource {
 public:
  explicit ScriptedSource(std::function<Delivery(std::int64_t call)> deliver,
                          SourceInfo info = {.name = "script"})
      : deliver_(std::move(deliver)), info_(std::move(info)) {}

  [[nodiscard]] SourceInfo info() const override { return info_; }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override { calls_ = 0; }
  Delivery next(Clock::duration /*timeout*/) override { return deliver_(calls_++); }
  void stop() override {}

 private:
  std::function<Delivery(std::int64_t)> deliver_;
  SourceInfo info_;
  std::int64_t calls_ = 0;
};

}  // namespace sheetlight::test
