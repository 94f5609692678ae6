#include <utility>

#include "acquisition/camera/camera_control.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "ui/wizard/flow/bench.hpp"

namespace sheetlight::ui {
namespace {

using namespace std::chrono_literals;

class LiveBench final : public Bench {
 public:
  LiveBench(std::shared_ptr<FrameSource> source, std::shared_ptr<Backend> backend)
      : source_(std::move(source)), backend_(std::move(backend)), info_(source_->info()) {}

  [[nodiscard]] CameraTag camera() const override { return CameraTag::of(info_); }
  [[nodiscard]] Clock::duration hold() const override { return 400ms; }
  [[nodiscard]] std::optional<double> exposure_us() const override { return exposure_us_; }

  void open() override {
    if (CameraControl* control = source_->camera()) {
      const CameraState state = control->state();
      const CameraSettings& settings = state.settings;
      restored_ = {.exposure_us = settings.exposure_us,
                   .frames_per_s = state.limits_rate ? settings.frames_per_s : std::nullopt,
                   .trigger = settings.trigger,
                   .region = settings.region,
                   .binning = settings.binning};
      CameraSettings whole;
      if (settings.trigger) whole.trigger = kTriggerOff;
      if (settings.region) whole.region = CameraRegion{};
      if (settings.binning) whole.binning = 1;
      control->apply(whole);
      exposure_us_ = settings.exposure_us;
      requested_us_.reset();
    }
    source_->start(backend_->allocator());
  }

  void close() override {
    source_->stop();
    if (const auto settings = std::exchange(restored_, std::nullopt)) source_->camera()->apply(*settings);
  }

  std::shared_ptr<const Image> picture(const Cue& cue) override {
    if (exposure_us_ && cue.exposure_us && cue.exposure_us != requested_us_) {
      requested_us_ = cue.exposure_us;
      source_->camera()->apply({.exposure_us = requested_us_});
      exposure_us_ = source_->camera()->state().settings.exposure_us;
    }
    // Frames queue up while the last one is searched, and only the newest is of interest.
    std::optional<Frame> newest;
    const Clock::time_point deadline = Clock::now() + 30ms;
    do {
      Delivery delivery = source_->next(newest ? 0ms : 30ms);
      if (delivery.ended && !delivery.frame)
        throw DeviceError(phrase("{} gives no more pictures; connect it again", info_.name));
      if (!delivery.frame) break;
      newest = std::move(delivery.frame);
    } while (Clock::now() < deadline);
    if (!newest) return nullptr;

    const CameraTag sensor = camera();
    if (newest->info.region != SensorRegion{} ||
        sensor.contradicts({.width = newest->image.width, .height = newest->image.height})) {
      if (restored_) return nullptr;  // taken before the region was widened
      throw InputError(phrase("{} gives {}x{} of its sensor; calibration needs all of it, without binning",
                              info_.name, newest->image.width, newest->image.height));
    }
    return std::make_shared<Image>(newest->image);
  }

 private:
  std::shared_ptr<FrameSource> source_;
  std::shared_ptr<Backend> backend_;
  SourceInfo info_;
  std::optional<CameraSettings> restored_;
  std::optional<double> exposure_us_;
  std::optional<double> requested_us_;
};

}  // namespace

std::unique_ptr<Bench> make_live_bench(std::shared_ptr<FrameSource> source,
                                       std::shared_ptr<Backend> backend) {
  return std::make_unique<LiveBench>(std::move(source), std::move(backend));
}

}  // namespace sheetlight::ui
