#include "core/scan/profile_pipeline.hpp"

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/profile/line/track_light.hpp"
#include "core/scan/placing/scan_geometry.hpp"

namespace sheetlight {
namespace {

void require_same_size(const Image& picture, const ImageLayout& frames, std::string_view role) {
  if (picture.width() == frames.width && picture.height() == frames.height) return;
  throw InputError(
      phrase("the {} is {}x{}, but the frames are {}x{}; make it again with the same region and binning",
             role, picture.width(), picture.height(), frames.width, frames.height));
}

}  // namespace

ProfilePipeline::ProfilePipeline(std::shared_ptr<Backend> backend, const Rig& rig, ScanOptions options,
                                 ProfileSink sink, std::shared_ptr<ScanCloud> cloud)
    : backend_(std::move(backend)),
      rig_(rig),
      options_(std::move(options)),
      sink_(std::move(sink)),
      cloud_(std::move(cloud)),
      stages_(rig, options_, [this](std::span<const Profile> profiles) { hand_on(profiles); }),
      profiler_(backend_->make_profiler()),
      steps_(options_),
      batches_(profiler_->lane_count()) {
  for (int laser = 0; laser < std::ssize(rig.lasers); ++laser)
    series_.insert(series_.end(), std::max<std::size_t>(options_.exposures_us.size(), 1), {rig, laser});
}

// The profiler goes first: that waits for its uploads, and only then may their leases end.
ProfilePipeline::~ProfilePipeline() { profiler_.reset(); }

void ProfilePipeline::configure(const Frame& frame, StripeDirection direction, bool follows) {
  drain();
  if (options_.ignored_pixels)
    require_same_size(*options_.ignored_pixels, frame.image, phrase("map of ignored pixels"));
  if (!job_ || job_->layout != frame.image.layout()) {
    for (StripeSeries& series : series_) series.restart(rig_, frame.info.region);
  }
  region_ = frame.info.region;
  limits_.prepare(rig_, options_.depth_mm, frame.image, region_);
  job_ = {.layout = frame.image,
          .direction = direction,
          .rules = peak_rules(options_.profile, frame.image.format),
          .lens = lens_map(rig_.camera, region_, direction),
          .return_peaks = texture_.data != nullptr,
          .limits = limits_.all().data(),
          .limit_count = limits_.all().size(),
          .kept_pictures = follows ? FrameWindow::kept_pictures(frame.image) : 0,
          .selection = options_.profile.selection};
  profiler_->configure(*job_, options_.ignored_pixels);
  if (follows) window_.reset(frame.image, profiler_->picture_slots(*job_));
  laser_off_picture_ = -1;
  const std::size_t capacity = profiler_->batch_capacity();
  finished_.reserve(capacity);
  for (Batch& batch : batches_) {
    batch.pictures.reserve(capacity);
    batch.tasks.reserve(capacity);
    batch.passages.reserve(follows ? capacity : 0);
    batch.frames.reserve(capacity);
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

std::vector<std::string> ProfilePipeline::warnings() const {
  std::vector<std::string> warnings = stages_.warnings();
  std::ranges::move(stripe_warnings(series_, rig_), std::back_inserter(warnings));
  return warnings;
}

ProfilePipeline::Batch& ProfilePipeline::open_batch() {
  if (in_flight_ == batches_.size()) finish_oldest();
  return batches_[open_lane()];
}

int ProfilePipeline::add_picture(Batch& batch, BatchPicture picture) {
  batch.pictures.push_back(picture);
  return job_->kept_pictures > 0 ? window_.add_picture() : static_cast<int>(batch.pictures.size()) - 1;
}

void ProfilePipeline::add(Frame frame, const Pose& pose) {
  const std::uint8_t* subtracted = laser_off(frame.image);
  const std::size_t exposures = series_.size() / rig_.lasers.size();
  const std::size_t exposure = static_cast<std::size_t>(frame.info.index) % exposures;
  if (exposures > 1 && !frame.info.exposure_us) frame.info.exposure_us = options_.exposures_us[exposure];
  QueuedFrame queued{
      .profile = profile_for(frame.info, pose), .texture = texture_, .texture_serial = texture_serial_};
  Profile& profile = queued.profile;
  profile.coloured = texture_.data != nullptr;
  profile.full_scale = full_scale(frame.image.format);
  queued.series = profile.laser * exposures + exposure;
  StripeSeries& series = series_[queued.series];
  series.gauge.move_to(pose);
  const bool follows = steps_.follows(series.gauge, frame.info.position.has_value()) &&
                       std::min(frame.image.width, frame.image.height) >= kWindowPositions;
  const StripeDirection direction = rig_.lasers[profile.laser].stripe_direction();
  if (!job_ || job_->layout != frame.image.layout() || job_->direction != direction ||
      region_ != frame.info.region || job_->return_peaks != profile.coloured ||
      (job_->kept_pictures > 0) != follows) {
    configure(frame, direction, follows);
  }

  Batch& batch = open_batch();
  if (subtracted != nullptr && (laser_off_picture_ < 0 || (follows && !window_.is_fresh(laser_off_picture_))))
    laser_off_picture_ = add_picture(batch, {subtracted, laser_off_->from_allocator});
  const std::uint8_t* ignored = options_.ignored_pixels ? options_.ignored_pixels->view().data : nullptr;
  queued.task = {
      .pose = frame_pose(rig_, profile),
      .levels = series.levels_for(
          {.image = frame.image, .laser_off = subtracted, .ignored = ignored, .direction = direction},
          frame.info, options_.profile, limits_.of(profile.laser)),
      .picture = add_picture(batch, {frame.image.data, frame.from_allocator}),
      .laser_off = subtracted != nullptr ? laser_off_picture_ : -1,
      .crop = crop_limits(options_.crop, profile.origin_mm),
      .first_limit = limits_.first_of(profile.laser)};
  batch.leases.push_back(std::move(frame.lease));
  if (follows) {
    if (profile.coloured) {
      if (!texture_copy_) texture_copy_ = std::make_shared<Image>(texture_);
      queued.texture_copy = texture_copy_;
      queued.texture = texture_copy_->view();
    }
    window_.add(std::move(queued));
    queue_waiting(false);
  } else {
    queue(std::move(queued));
  }
  // The next frame may bring a laser-off picture with it.
  if (gathering() && batches_[open_lane()].pictures.size() + 2 > profiler_->batch_capacity()) submit();
}

void ProfilePipeline::queue(QueuedFrame frame) {
  Batch& batch = batches_[open_lane()];
  batch.tasks.push_back(frame.task);
  batch.frames.push_back(std::move(frame));
  if (batch.tasks.size() == profiler_->batch_capacity()) submit();
}

void ProfilePipeline::queue_waiting(bool all) {
  while (const QueuedFrame* oldest = window_.oldest()) {
    const SheetGauge& gauge = series_[oldest->series].gauge;
    if (!all && !window_.oldest_is_ready(gauge)) return;
    queue(window_.take_oldest(gauge, open_batch().passages.emplace_back()));
  }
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
    texture_copy_.reset();
    ++texture_serial_;
  }
  std::optional<Frame>& kept = subtracted ? laser_off_ : texture_frame_;
  release_after_use(kept);
  kept = std::move(frame);
  if (subtracted) laser_off_picture_ = -1;
}

void ProfilePipeline::submit() {
  if (!gathering()) return;
  const Batch& batch = batches_[open_lane()];
  profiler_->submit(open_lane(), {batch.pictures, batch.tasks, batch.passages});
  if (job_->kept_pictures == 0) laser_off_picture_ = -1;
  ++in_flight_;
}

void ProfilePipeline::collect(bool wait) {
  if (wait && busy()) finish_oldest();
  while (busy() && profiler_->done(oldest_)) finish_oldest();
}

void ProfilePipeline::settle() {
  submit();
  while (busy()) finish_oldest();
}

void ProfilePipeline::drain() {
  if (half_finished_) return;
  queue_waiting(true);
  settle();
  stages_.flush();
}

void ProfilePipeline::colour(const QueuedFrame& frame) {
  if (!vision_) vision_ = backend_->make_vision();
  if (std::exchange(sampled_serial_, frame.texture_serial) != frame.texture_serial)
    vision_->set_texture(frame.texture);
  const auto& [points, peaks, counts] = frame.gathered;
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

void ProfilePipeline::hand_on(std::span<const Profile> profiles) {
  std::size_t taken = 0;
  const auto keep_taken = [&] {
    if (cloud_) cloud_->append_all(profiles.first(taken));
    for (const Profile& profile : profiles.first(taken)) {
      totals_.points += std::ssize(profile.points);
      handed_until_frame_ = profile.frame + 1;
    }
  };
  try {
    for (; taken < profiles.size(); ++taken) sink_(profiles[taken]);
  } catch (...) {
    keep_taken();
    throw;
  }
  keep_taken();
}

void ProfilePipeline::count_frames(std::span<const QueuedFrame> frames, std::uint64_t end_frame) {
  for (const QueuedFrame& frame : frames) {
    if (frame.profile.frame >= end_frame) return;
    ++totals_.frames;
    totals_.frames_with_stripe += frame.gathered.stripe_found() ? 1 : 0;
    totals_.found += frame.gathered.counts;
    series_[frame.series].counts += frame.gathered.counts;
  }
}

void ProfilePipeline::finish_oldest() {
  half_finished_ = true;
  Batch& batch = batches_[oldest_];
  const ProfileResults results = profiler_->finish(oldest_);
  const std::size_t grain = job_->points_per_line() > 1   ? 1
                            : results.tiles_per_frame > 1 ? kProfilesPerCore
                                                          : batch.frames.size() + 1;
  parallel_ranges(batch.frames.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      batch.frames[i].gathered = gather_points(*job_, results, batch.tasks[i], i);
  });
  if (!batch.frames.empty()) totals_.latency = Clock::now() - batch.frames.back().profile.arrival;
  finished_.clear();
  for (const QueuedFrame& frame : batch.frames) {
    if (frame.profile.coloured) colour(frame);
    finished_.emplace_back(frame.profile).points = frame.gathered.points;
  }
  try {
    stages_.add_all(finished_);
  } catch (...) {
    count_frames(batch.frames, handed_until_frame_);
    throw;
  }
  count_frames(batch.frames, UINT64_MAX);
  batch.pictures.clear();
  batch.tasks.clear();
  batch.passages.clear();
  batch.frames.clear();
  batch.leases.clear();
  oldest_ = (oldest_ + 1) % batches_.size();
  --in_flight_;
  half_finished_ = false;
}

}  // namespace sheetlight
