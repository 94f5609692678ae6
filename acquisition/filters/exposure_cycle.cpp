#include "acquisition/filters/exposure_cycle.hpp"

#include <algorithm>
#include <utility>

#include "acquisition/camera/camera_control.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {
namespace {

/// A triggered picture that has not come by then is asked for again.
constexpr Clock::duration kOverdue = std::chrono::seconds(2);

class ExposureCycle final : public SourceFilter {
 public:
  ExposureCycle(std::shared_ptr<FrameSource> source, std::vector<double> exposures_us)
      : SourceFilter(std::move(source)), exposures_us_(std::move(exposures_us)) {}

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    const CameraState state = camera()->state();
    const std::string trigger = state.settings.trigger.value_or(kTriggerOff);
    earlier_ = CameraSettings{.exposure_us = state.settings.exposure_us};
    sequenced_ = start_sequencer();
    fires_ = !sequenced_ && !is_software_trigger(trigger);
    if (fires_ && (trigger != kTriggerOff || std::ranges::none_of(state.triggers, is_software_trigger))) {
      throw UsageError(
          phrase("{} has no sequencer, and its exposure can be switched only between pictures that are "
                 "triggered by software",
                 info().name),
          remedy("let it run freely, or leave out {}", setting::kExposures));
    }
    if (fires_) {
      earlier_->trigger = kTriggerOff;
      camera()->apply({.trigger = kTriggerSoftware});
      warnings_.push_back(
          phrase("{} has no sequencer, so its exposure is switched between pictures, which come slowly "
                 "and unevenly; a part that keeps moving needs {} or {}",
                 info().name, setting::kSpeed, setting::kPerCount));
    }
    next_index_ = 0;
    if (!sequenced_) prepare_next();
    SourceFilter::start(allocator);
  }

  Delivery next(Clock::duration timeout) override {
    if (fires_ && (!fired_at_ || Clock::now() - *fired_at_ > kOverdue)) {
      camera()->software_trigger();
      fired_at_ = Clock::now();
    }
    Delivery delivery = SourceFilter::next(timeout);
    if (!delivery.frame && delivery.lost.total() == 0) return delivery;
    next_index_ += delivery.lost.total();
    if (delivery.frame) {
      FrameInfo& frame = delivery.frame->info;
      frame.exposure_us = sequenced_ ? exposure_of(frame.index) : prepared_us_;
      next_index_ = frame.index + 1;
    }
    if (!sequenced_ && !delivery.ended) prepare_next();
    return delivery;
  }

  void stop() override {
    SourceFilter::stop();
    if (!earlier_) return;
    const CameraSettings earlier = *std::exchange(earlier_, std::nullopt);
    try {
      if (sequenced_) camera()->set_feature("SequencerMode", "Off");
      camera()->apply(earlier);
    } catch (const Error& error) {
      warnings_.push_back(phrase("the camera's exposure was not put back: {}", error.what()));
    }
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    std::ranges::move(std::exchange(warnings_, {}), std::back_inserter(warnings));
    return warnings;
  }

 private:
  [[nodiscard]] double exposure_of(std::int64_t index) const {
    return exposures_us_[static_cast<std::size_t>(index) % exposures_us_.size()];
  }

  void expose(double exposure_us) {
    for (std::string& line : camera()->apply({.exposure_us = exposure_us})) {
      if (next_index_ < std::ssize(exposures_us_)) warnings_.push_back(std::move(line));
    }
  }

  void prepare_next() {
    expose(prepared_us_ = exposure_of(next_index_));
    fired_at_.reset();
  }

  /// False when the camera lacks one of the features; its sequencer is then left off.
  bool start_sequencer() {
    const auto set = [&](const char* feature, const auto& value) {
      camera()->set_feature(feature, fmt::to_string(value));
    };
    bool configuring = false;
    try {
      set("SequencerMode", "Off");
      set("SequencerConfigurationMode", "On");
      configuring = true;
      for (std::size_t i = 0; i < exposures_us_.size(); ++i) {
        set("SequencerSetSelector", i);
        expose(exposures_us_[i]);
        set("SequencerTriggerSource", "FrameStart");
        set("SequencerSetNext", (i + 1) % exposures_us_.size());
        set("SequencerSetSave", 1);
      }
      set("SequencerSetStart", 0);
      set("SequencerConfigurationMode", "Off");
      set("SequencerMode", "On");
      return true;
    } catch (const UsageError&) {
      if (configuring) set("SequencerConfigurationMode", "Off");
      return false;
    }
  }

  std::vector<double> exposures_us_;
  std::optional<CameraSettings> earlier_;
  bool sequenced_ = false;
  bool fires_ = false;  // otherwise a stage does, or the sequencer needs none
  std::int64_t next_index_ = 0;
  double prepared_us_ = 0;
  std::optional<Clock::time_point> fired_at_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::shared_ptr<FrameSource> cycle_exposures(std::shared_ptr<FrameSource> source,
                                             std::vector<double> exposures_us) {
  if (exposures_us.empty() || source->camera() == nullptr) return source;
  return std::make_shared<ExposureCycle>(std::move(source), std::move(exposures_us));
}

}  // namespace sheetlight
