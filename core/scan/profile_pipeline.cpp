#include "core/scan/profile_pipeline.hpp"

#include <bit>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/scan/placing/scan_geometry.hpp"

namespace sheetlight {
namespace {

/// Levels are measured on frames 0, 1, 2, 4, 8 ... of a laser and then at this period: by count, never by
/// time or batch, so that a replay on any back end gives the same cloud.
constexpr std::int64_t kLevelPeriodFrames = 256;
constexpr std::int64_t kSearchPeriodFrames = 16;  ///< Until a stripe has been seen.

void require_same_size(const Image& picture, const ImageLayout& frames, std::string_view role) {
  if (picture.width() == frames.width && picture.height() == frames.height) return;
  throw InputError(
      phrase("the {} is {}x{}, but the frames are {}x{}; make it again with the same region and binning",
             role, picture.width(), picture.height(), frames.width, frames.height));
}

}  // namespace

ProfilePipeline::ProfilePipeline(std::shared_ptr<Backend> backend, const Rig& rig, ScanOptions options,
                                 ProfileSink sink)
    : backend_(std::move(backend)),
      rig_(rig),
      options_(std::move(options)),
      stages_(rig, options_,
              [this, sink = std::move(sink)](const Profile& profile) {
                sink(profile);
                totals_.points += std::ssize(profile.points);
              }),
      profiler_(backend_->make_profiler()),
      levels_(rig.lasers.size()),
      batches_(profiler_->lane_count()) {}

// The profiler goes first: that waits for its uploads, and only then may their leases end.
ProfilePipeline::~ProfilePipeline() { profiler_.reset(); }

void ProfilePipeline::configure(const Frame& frame, StripeDirection direction,
                                const Eigen::Vector3d& origin_mm) {
  drain();
  if (options_.ignored_pixels)
    require_same_size(*options_.ignored_pixels, frame.image, phrase("map of ignored pixels"));
  if (!job_ || job_->layout != frame.image.layout()) levels_.assign(levels_.size(), {});
  region_ = frame.info.region;
  crop_origin_mm_ = origin_mm;
  job_ = {.layout = frame.image,
          .direction = direction,
          .rules = peak_rules(options_.profile, frame.image.format),
          .lens = lens_map(rig_.camera, region_, direction),
          .crop = crop_limits(options_.crop, origin_mm),
          .return_peaks = texture_.data != nullptr};
  profiler_->configure(*job_, options_.ignored_pixels);
  const std::size_t capacity = profiler_->batch_capacity();
  for (Batch& batch : batches_) {
    batch.pictures.reserve(capacity);
    batch.tasks.reserve(capacity);
    batch.pending.reserve(capacity);
    batch.leases.reserve(3 * capacity);
  }
}

void ProfilePipeline::set_profile_options(const ProfileOptions& options) {
  drain();
  options_.profile = options;
  stages_.set_profile_options(options);
  job_.reset();
}

const std::uint8_t* ProfilePipeline::laser_off(const ImageLayout& layout) {
  if (laser_off_ && laser_off_->image.layout() != layout) {
    drain();
    if (texture_.data == laser_off_->image.data) texture_ = {};
    laser_off_.reset();
  }
  if (!laser_off_ && options_.background) {
    require_same_size(*options_.background, layout, phrase("background picture"));
    auto buffer = *std::make_shared<FramePool>(*backend_->allocator(), layout.size_bytes(), 1)->take();
    convert(options_.background->view(), layout, buffer.data);
    laser_off_ =
        Frame{.image = {layout, buffer.data}, .lease = std::move(buffer.lease), .from_allocator = true};
  }
  return laser_off_ ? laser_off_->image.data : nullptr;
}

StripeLevels ProfilePipeline::levels_for(const Frame& frame, const std::uint8_t* subtracted) {
  LaserLevels& laser = levels_[static_cast<std::size_t>(*frame.info.laser)];
  const std::int64_t seen = laser.frames++;
  const bool settled = laser.meter.has_seen_stripe() || options_.profile.threshold;
  if (seen % (settled ? kLevelPeriodFrames : kSearchPeriodFrames) == 0 ||
      std::has_single_bit(static_cast<std::uint64_t>(seen))) {
    const std::uint8_t* ignored = options_.ignored_pixels ? options_.ignored_pixels->view().data : nullptr;
    laser.levels = laser.meter.measure(
        {.image = frame.image, .laser_off = subtracted, .ignored = ignored, .direction = job_->direction},
        options_.profile);
  }
  return laser.levels;
}

ProfilePipeline::Batch& ProfilePipeline::open_batch() {
  if (in_flight_ == batches_.size()) finish_oldest();
  return batches_[open_lane()];
}

void ProfilePipeline::add(Frame frame, const Pose& pose) {
  const std::uint8_t* subtracted = laser_off(frame.image);
  Profile profile = profile_for(frame.info, pose);
  profile.coloured = texture_.data != nullptr;
  const StripeDirection direction = rig_.lasers[profile.laser].stripe_direction();
  const bool crop_moved = !options_.crop.keeps_all() && profile.origin_mm != crop_origin_mm_;
  if (!job_ || job_->layout != frame.image.layout() || job_->direction != direction ||
      region_ != frame.info.region || job_->return_peaks != profile.coloured || crop_moved) {
    configure(frame, direction, profile.origin_mm);
  }
  Batch& batch = open_batch();
  if (subtracted != nullptr && batch.laser_off_picture < 0) {
    batch.laser_off_picture = static_cast<int>(batch.pictures.size());
    batch.pictures.push_back({subtracted, laser_off_->from_allocator});
  }
  batch.tasks.push_back({frame_pose(rig_, profile), levels_for(frame, subtracted),
                         static_cast<int>(batch.pictures.size()), batch.laser_off_picture});
  batch.pictures.push_back({frame.image.data, frame.from_allocator});
  batch.leases.push_back(std::move(frame.lease));
  batch.pending.push_back({.profile = profile,
                           .arrival = frame.info.arrival,
                           .texture = texture_,
                           .texture_serial = texture_serial_});
  // The next frame may bring a laser-off picture with it.
  if (batch.pictures.size() + 2 > profiler_->batch_capacity()) submit();
}

void ProfilePipeline::release_after_use(std::optional<Frame>& frame) {
  // Batches finish in order, so the newest one outlasts every use of the frame.
  if (frame && (gathering() || busy())) {
    const std::size_t newest = gathering() ? open_lane() : (oldest_ + in_flight_ - 1) % batches_.size();
    batches_[newest].leases.push_back(std::move(frame->lease));
  }
  frame.reset();
}

void ProfilePipeline::add_unlit(Frame frame) {
  const bool subtracted = frame.info.lighting == Lighting::LaserOff;
  if (!subtracted || (options_.colour_from_laser_off && !texture_frame_)) {
    texture_ = frame.image;
    ++texture_serial_;
  }
  std::optional<Frame>& kept = subtracted ? laser_off_ : texture_frame_;
  release_after_use(kept);
  kept = std::move(frame);
  if (subtracted && gathering()) batches_[open_lane()].laser_off_picture = -1;
}

void ProfilePipeline::submit() {
  if (!gathering()) return;
  const Batch& batch = batches_[open_lane()];
  profiler_->submit(open_lane(), batch.pictures, batch.tasks);
  ++in_flight_;
}

void ProfilePipeline::collect(bool wait) {
  if (wait && busy()) finish_oldest();
  while (busy() && profiler_->done(oldest_)) finish_oldest();
}

void ProfilePipeline::drain() {
  if (half_finished_) return;
  submit();
  while (busy()) finish_oldest();
}

void ProfilePipeline::colour(const Pending& pending) {
  if (!vision_) vision_ = backend_->make_vision();
  if (std::exchange(sampled_serial_, pending.texture_serial) != pending.texture_serial)
    vision_->set_texture(pending.texture);
  const auto& [points, peaks, found] = pending.gathered;
  positions_.resize(points.size());
  colours_.resize(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto line = static_cast<float>(points[i].column);
    positions_[i] = job_->direction == StripeDirection::Across ? PixelPosition{line, peaks[i].position_px}
                                                               : PixelPosition{peaks[i].position_px, line};
  }
  vision_->sample(positions_, colours_);
  for (std::size_t i = 0; i < points.size(); ++i) points[i].colour = colours_[i];
}

void ProfilePipeline::finish_oldest() {
  half_finished_ = true;
  Batch& batch = batches_[oldest_];
  const ProfileResults results = profiler_->finish(oldest_);
  const std::size_t grain = job_->rules.peaks_per_line > 1 ? 1
                            : results.tiles_per_frame > 1  ? 16
                                                           : batch.pending.size();
  parallel_ranges(batch.pending.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      batch.pending[i].gathered = gather_points(*job_, options_.profile.selection, results, i);
  });
  totals_.latency = Clock::now() - batch.pending.back().arrival;
  for (Pending& pending : batch.pending) {
    if (pending.profile.coloured) colour(pending);
    pending.profile.points = pending.gathered.points;
    stages_.add(pending.profile);
    ++totals_.frames;
    totals_.frames_with_stripe += pending.gathered.stripe_found ? 1 : 0;
  }
  batch.pictures.clear();
  batch.tasks.clear();
  batch.pending.clear();
  batch.leases.clear();
  batch.laser_off_picture = -1;
  oldest_ = (oldest_ + 1) % batches_.size();
  --in_flight_;
  half_finished_ = false;
}

}  // namespace sheetlight
