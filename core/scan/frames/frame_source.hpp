#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/json.hpp"
#include "core/scan/frames/frame.hpp"
#include "core/scan/frames/frame_pool.hpp"

namespace sheetlight {

class CameraControl;

struct SourceInfo {
  std::string name;  ///< As the user wrote it, for messages.
  /// A live source drops and counts when its consumer is slow; any other waits.
  bool live = false;
  std::optional<std::int64_t> frame_count;
  /// Its frames say where they lie on the sensor, as a camera's and a recording's do.
  bool knows_region = false;
  /// Its frames carry a `position`, so a scan needs no step.
  bool knows_position = false;
  /// The full sensor, or 0 when unknown.
  int sensor_width = 0;
  int sensor_height = 0;
  Json rig;     ///< The rig that it carries (the demo, a recording), or null.
  Json camera;  ///< Vendor, model, serial and settings, for the record; or null.
  Json scan;    ///< A recording's scan settings, which are the defaults for its replay; or null.
  /// It ends although its frames cannot be counted beforehand, as when a stage has made its travel.
  bool ends = false;

  /// Whether it goes on until it is stopped.
  [[nodiscard]] bool endless() const { return !frame_count && live && !ends; }
};

/// What one call of FrameSource::next() found.
struct Delivery {
  FrameLosses lost;  ///< Since the previous delivery, and all before `frame`.
  std::optional<Frame> frame;
  bool ended = false;  ///< Nothing follows.
};

/// Where frames come from. One thread calls start(), next() and stop(); info() and camera() may be called
/// from any. Failures are thrown as Error. Frames stay valid after stop() and after the source is gone.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  [[nodiscard]] virtual SourceInfo info() const = 0;

  /// Begins at index 0; after stop() it begins again.
  virtual void start(const std::shared_ptr<FrameAllocator>& allocator) = 0;

  /// Waits up to `timeout` for a frame; with zero it only takes what is waiting. The consumer may hold
  /// many frames, but gives them back when none comes; it keeps two at most for long. Allocates nothing
  /// per frame.
  virtual Delivery next(Clock::duration timeout) = 0;

  /// Safe to call twice, and called after a failure too.
  virtual void stop() = 0;

  /// The consumer ignores frames while it is paused. A source that moves a stage holds it still.
  virtual void set_paused(bool /*paused*/) {}

  /// The consumer uses these from the next frame on. A source that records keeps them.
  virtual void note_options(const ProfileOptions& /*options*/) {}

  /// What the user should know, since the last call: a recording cut short, a setting that was rounded.
  virtual std::vector<std::string> take_warnings() { return {}; }

  /// The camera behind the source, if there is one.
  virtual CameraControl* camera() { return nullptr; }
};

/// The base of a source that adds something to another: a recording, positions, laser-off frames.
class SourceFilter : public FrameSource {
 public:
  explicit SourceFilter(std::shared_ptr<FrameSource> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] SourceInfo info() const override { return inner_->info(); }
  void start(const std::shared_ptr<FrameAllocator>& allocator) override { inner_->start(allocator); }
  Delivery next(Clock::duration timeout) override { return inner_->next(timeout); }
  void stop() override { inner_->stop(); }
  void set_paused(bool paused) override { inner_->set_paused(paused); }
  void note_options(const ProfileOptions& options) override { inner_->note_options(options); }
  std::vector<std::string> take_warnings() override { return inner_->take_warnings(); }
  CameraControl* camera() override { return inner_->camera(); }

 private:
  std::shared_ptr<FrameSource> inner_;
};

}  // namespace sheetlight
