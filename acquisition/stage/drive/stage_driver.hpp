#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "acquisition/stage/drive_stage.hpp"

namespace sheetlight::stage {

/// What both ways of driving share: homing, limits, pausing, and leaving the stage safe.
class StageDriver : public SourceFilter {
 public:
  StageDriver(std::shared_ptr<FrameSource> source, std::shared_ptr<Stage> stage, StageOptions options);
  ~StageDriver() override;

  [[nodiscard]] SourceInfo info() const override;
  void start(const std::shared_ptr<FrameAllocator>& allocator) override;
  Delivery next(Clock::duration timeout) final;
  void stop() override;
  void set_paused(bool paused) final;
  std::vector<std::string> take_warnings() final;

 protected:
  /// Asks the stage for what comes next: at the beginning, and again after a pause.
  virtual void resume() = 0;
  /// Takes one step of the scan, waiting no longer than `patience`.
  virtual Delivery advance(const StageStatus& status, Clock::duration patience) = 0;
  /// How far the stage will go from its origin, always positive.
  [[nodiscard]] virtual double reach() const = 0;

  /// What the source itself delivers.
  Delivery next_picture(Clock::duration patience) { return SourceFilter::next(patience); }
  /// Waits up to `patience`, throwing away what a live source sends meanwhile.
  Delivery idle(Clock::duration patience);
  /// Where the stage stands `distance` into the scan.
  [[nodiscard]] double position_at(double distance) const { return *origin_ + sense_ * distance; }
  [[nodiscard]] double origin() const { return *origin_; }
  void warn(std::string message) { warnings_.push_back(std::move(message)); }

  std::shared_ptr<Stage> stage_;
  const StageOptions options_;
  const bool live_;

 private:
  Delivery step(Clock::duration patience);
  void halt();

  double sense_;
  std::optional<double> origin_;
  std::int64_t expected_stops_ = 0;
  bool running_ = false;
  bool paused_ = false;
  bool must_resume_ = false;
  std::vector<std::string> warnings_;
};

std::shared_ptr<FrameSource> make_step_and_shoot(std::shared_ptr<FrameSource> source,
                                                 std::shared_ptr<Stage> stage, StageOptions options);
std::shared_ptr<FrameSource> make_continuous(std::shared_ptr<FrameSource> source,
                                             std::shared_ptr<Stage> stage, StageOptions options);

}  // namespace sheetlight::stage
