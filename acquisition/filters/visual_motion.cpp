#include "acquisition/filters/visual_motion.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "acquisition/filters/motion/tracker.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/vision/pixels/grey.hpp"

namespace sheetlight {
namespace {

constexpr int kLeastWindowPx = 48;
/// Losses after this many are counted, but no longer told one by one.
constexpr int kMostToldLosses = 3;

class VisualMotion final : public SourceFilter {
 public:
  VisualMotion(std::shared_ptr<FrameSource> source, std::shared_ptr<Vision> vision, Rig rig,
               const VisualMotionOptions& options)
      : SourceFilter(std::move(source)),
        vision_(std::move(vision)),
        rig_(std::move(rig)),
        options_(options),
        plane_(motion::table_plane(*rig_.motion)) {
    if (plane_ || (rig_.motion->type == MotionType::Linear && !rig_.lasers.empty())) return;
    throw UsageError(
        phrase("visual motion: the rig does not say where the table is; calibrate its motion and laser"));
  }

  [[nodiscard]] SourceInfo info() const override {
    SourceInfo info = SourceFilter::info();
    info.knows_position = true;
    return info;
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    tracker_.emplace(vision_, *rig_.motion);
    if (plane_) tracker_->set_plane(*plane_);
    tally_ = {};
    SourceFilter::start(allocator);
    region_ = SourceFilter::info().knows_region ? std::nullopt : options_.region;
  }

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame && delivery.frame->info.lighting != Lighting::Texture) place(*delivery.frame);
    if (delivery.ended) sum_up();
    return delivery;
  }

  void stop() override {
    sum_up();
    SourceFilter::stop();
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    warnings.insert(warnings.end(), warnings_.begin(), warnings_.end());
    warnings_.clear();
    return warnings;
  }

 private:
  struct Tally {
    std::int64_t frames = 0;
    std::int64_t unplaced = 0;
    int losses = 0;
    bool lost = false;
  };

  /// The window's brightness. The camera's region moves with it.
  Image cut_window(const ImageView& image, SensorRegion& region) {
    const auto [x, y, width, height] = options_.window_px.value_or(std::array{0.0, 0.0, 1e9, 1e9});
    const auto within = [](double value, int size) {
      return static_cast<int>(std::clamp<double>(value, 0, size));
    };
    const int left = within(x, image.width);
    const int top = within(y, image.height);
    Image window(std::max(within(x + width, image.width) - left, 0),
                 std::max(within(y + height, image.height) - top, 0), PixelFormat::Mono8);
    if (std::min(window.width(), window.height()) < kLeastWindowPx) {
      throw UsageError(
          phrase("visual motion: {}x{} pixels of the {}x{} frame are too few to follow; it needs {} each way",
                 window.width(), window.height(), image.width, image.height, kLeastWindowPx));
    }
    const vision::GreyPixels grey = grey_.grey_of(image);
    for (int row = 0; row < window.height(); ++row) {
      std::memcpy(window.row(row), grey.row(top + row) + left, static_cast<std::size_t>(window.width()));
    }
    region.x_px += left * region.binning_x;
    region.y_px += top * region.binning_y;
    return window;
  }

  void place(Frame& frame) {
    motion::TrackedFrame tracked{.camera = {rig_.camera, region_.value_or(frame.info.region)}};
    const int laser = frame.info.laser.value_or(options_.laser);
    if (laser >= 0 && laser < std::ssize(rig_.lasers)) tracked.laser = rig_.lasers[laser];
    if (!tracker_->has_plane() && tracked.laser && frame.info.lighting == Lighting::Laser) {
      const auto belt =
          motion::belt_under_stripe(frame.image, tracked.camera, *tracked.laser, rig_.motion->direction);
      if (belt) tracker_->set_plane(*belt);
    }
    tracked.grey = cut_window(frame.image, tracked.camera.region);
    const std::optional<double> position = tracker_->follow(std::move(tracked));
    frame.info.position = position.value_or(std::numeric_limits<double>::quiet_NaN());

    ++tally_.frames;
    if (!position) ++tally_.unplaced;
    if (!position && !tally_.lost && ++tally_.losses <= kMostToldLosses) {
      warnings_.push_back(phrase(
          "visual motion lost track at frame {}: {}", frame.info.index,
          tracker_->has_plane()
              ? phrase(
                    "too little of the table's texture was recognised; light it, give it a pattern, or move it more slowly")
              : phrase(
                    "the stripe does not show where the belt is; let it fall on the bare belt, or add origin_mm and up to the rig's motion")));
    }
    tally_.lost = !position;
  }

  void sum_up() {
    if (tally_.unplaced > 0) {
      warnings_.push_back(phrase("visual motion could not place {} of {} frames, which add no points",
                                 tally_.unplaced, tally_.frames));
    } else if (tally_.frames > 1 && !tracker_->saw_motion()) {
      warnings_.push_back(phrase(
          "visual motion saw nothing move in {} frames; if the table did, light it or give it a pattern",
          tally_.frames));
    }
    tally_ = {};
  }

  std::shared_ptr<Vision> vision_;
  Rig rig_;
  VisualMotionOptions options_;
  std::optional<motion::SurfacePlane> plane_;
  std::optional<SensorRegion> region_;
  std::optional<motion::Tracker> tracker_;
  vision::GreyBuffer grey_;
  Tally tally_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::shared_ptr<FrameSource> track_visual_motion(std::shared_ptr<FrameSource> source,
                                                 std::shared_ptr<Vision> vision, const Rig& rig,
                                                 const VisualMotionOptions& options) {
  if (!rig.motion) {
    throw UsageError(phrase("visual motion: the rig has no motion; run {} or {}", task::kCalibrateLinear,
                            task::kCalibrateTurntable));
  }
  return std::make_shared<VisualMotion>(std::move(source), std::move(vision), rig, options);
}

}  // namespace sheetlight
