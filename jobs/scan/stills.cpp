#include "jobs/scan/stills.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/pictures/pictures.hpp"
#include "core/scan/placing/position_tracker.hpp"
#include "jobs/scan/prepare_scan.hpp"

namespace sheetlight {
namespace {

class OnePicture final : public FrameSource {
 public:
  OnePicture(SourceInfo info, RecordedFrame picture) : info_(std::move(info)), picture_(std::move(picture)) {
    picture_.info.lighting = Lighting::Laser;
  }

  [[nodiscard]] SourceInfo info() const override { return info_; }
  void start(const std::shared_ptr<FrameAllocator>& /*allocator*/) override {}
  Delivery next(Clock::duration /*timeout*/) override {
    return {.frame = Frame{picture_.image.view(), picture_.info}, .ended = true};
  }
  void stop() override {}

  /// Gives the picture the position that a scan which began with `first` would, or 0 where that would fail.
  void place(const Positioning& positioning, const FrameInfo& first) {
    PositionTracker positions(positioning);
    try {
      positions.position_of(first, info_.name);
      picture_.info.position = positions.position_of(picture_.info, info_.name);
    } catch (const InputError&) {
      picture_.info.position = 0;
    }
  }

 private:
  SourceInfo info_;
  RecordedFrame picture_;
};

std::optional<RecordedFrame> first_picture(FrameSource& source) {
  source.start(make_heap_allocator());
  Delivery delivery;
  while (!delivery.frame && !delivery.ended) delivery = source.next(std::chrono::seconds(1));
  source.stop();
  if (!delivery.frame) return {};
  return RecordedFrame{Image(delivery.frame->image), delivery.frame->info};
}

}  // namespace

Stills::Stills(const std::shared_ptr<FrameSource>& source, const Path& name)
    : info_(source->info()),
      recording_(std::filesystem::is_regular_file(name) && is_recording(name) ? open_recording(name)
                                                                              : nullptr) {
  if (recording_) {
    if (recording_->picture_count() > 0) first_ = recording_->picture(0);
  } else if (name != "demo" && (std::filesystem::is_directory(name) || has_picture_extension(name))) {
    pictures_.emplace(name);
  } else {
    first_ = first_picture(*source);
  }
}

std::int64_t Stills::count() const {
  return recording_  ? recording_->picture_count()
         : pictures_ ? static_cast<std::int64_t>(pictures_->size())
                     : 1;
}

std::shared_ptr<const ScanPreview> Stills::preview(std::int64_t number, const std::optional<Rig>& rig,
                                                   const ScanSettings& settings) const {
  std::optional<RecordedFrame> picture = recording_ ? recording_->picture(number) : first_;
  if (pictures_) picture = {pictures_->read(number), {.index = pictures_->frame_of(number)}};
  if (!picture) return nullptr;

  const auto source = std::make_shared<OnePicture>(info_, std::move(*picture));
  ScanOptions options = preview_options({source, rig}, settings);
  source->place(options.positioning, first_ ? first_->info : FrameInfo{});
  Scanner scanner({.backend = make_cpu_backend(), .passes = {{source, std::move(options)}}, .rig = rig});
  if (const ScanStatus status = scanner.wait(); status.failure) std::rethrow_exception(status.failure);
  return scanner.preview();
}

}  // namespace sheetlight
