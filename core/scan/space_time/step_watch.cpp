#include "core/scan/space_time/step_watch.hpp"

#include <algorithm>

namespace sheetlight {
namespace {

/// Beyond the first, most tracks have too few samples to be centred. At the second all have enough.
constexpr double kCoarsestStepSigmas = 2;
constexpr double kAdvisedStepSigmas = 1.5;
/// Switching loses the frames' neighbours, so a lost frame or a short halt must not do it.
constexpr std::int64_t kPatienceFrames = 64;
/// Until each series has had two frames, no step is known.
constexpr std::int64_t kFirstFrames = 8;

}  // namespace

StepWatch::StepWatch(const ScanOptions& options)
    : mode_(options.still ? SpaceTime::Off : options.space_time),
      expects_motion_(options.poses || options.positioning.travel != 0),
      exposures_(static_cast<double>(std::max<std::size_t>(options.exposures_us.size(), 1))) {}

bool StepWatch::follows(const SheetGauge& gauge, bool placed) {
  if (mode_ == SpaceTime::Off) return false;
  if (frames_++ == 0 && (expects_motion_ || placed)) until_frame_ = kFirstFrames;
  const double step = gauge.step_sigmas();
  const bool fine = step <= kCoarsestStepSigmas;
  if (step > 0 && (fine || mode_ == SpaceTime::On)) until_frame_ = frames_ + kPatienceFrames;
  if (step > 0 && gauge.measured()) {
    ++(fine ? fine_steps_ : coarse_steps_);
    if (!fine) sigma_travel_sum_ += gauge.sigma_travel();
  }
  return frames_ <= until_frame_;
}

std::optional<double> StepWatch::better_step() const {
  if (coarse_steps_ <= fine_steps_) return std::nullopt;
  return kAdvisedStepSigmas * sigma_travel_sum_ / static_cast<double>(coarse_steps_) / exposures_;
}

}  // namespace sheetlight
