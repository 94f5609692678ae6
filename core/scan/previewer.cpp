#include "core/scan/previewer.hpp"

#include <exception>

#include "core/profile/frame_stripe.hpp"
#include "core/scan/placing/scan_geometry.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "core/scan/stages/profile_stage.hpp"

namespace sheetlight {
namespace {

/// The preview's points, in the cloud's frame and in the laser's sheet.
void add_points(ScanPreview& preview, const Rig& rig, const ScanOptions& options, const Pose& pose) {
  const Stripe& stripe = preview.stripe;
  Profile profile = profile_for(preview.info, pose);
  const LensMap lens = lens_map(rig.camera, preview.info.region, stripe.direction);
  const FramePose placing = frame_pose(rig, profile);
  const CropLimits limits = crop_limits(options.crop, profile.origin_mm);
  std::vector<ScanPoint> found;
  for (int slot = 0; slot < std::ssize(stripe.peaks); ++slot) {
    PeakFate fate;
    const ScanPoint point =
        triangulate(lens, placing, limits, slot / stripe.peaks_per_line, stripe.peaks[slot], fate);
    if (fate.placed) found.push_back(point);
  }
  profile.points = found;
  preview.origin_mm = profile.origin_mm;
  StageChain stages(rig, options, [&](const Profile& kept) {
    preview.points.assign(kept.points.begin(), kept.points.end());
  });
  stages.add(profile);
  stages.flush();

  const Laser& laser = rig.lasers[profile.laser];
  const auto in_sheet = [&](const Eigen::Vector3d& v) {
    return (v - v.dot(laser.normal) * laser.normal).normalized().eval();
  };
  const Eigen::Vector3d along =
      in_sheet(Eigen::Vector3d::Unit(stripe.direction == StripeDirection::Across ? 0 : 1));
  Eigen::Vector3d up = laser.normal.cross(along);
  if (up.z() > 0) up = -up;
  const Eigen::Vector3d origin_mm =
      rig.motion && rig.motion->origin_mm ? *rig.motion->origin_mm : Eigen::Vector3d::Zero();
  const Eigen::Isometry3d camera_from_cloud = pose.cloud_from_camera.inverse();
  for (const ScanPoint& point : preview.points) {
    const Eigen::Vector3d seen = camera_from_cloud * profile.place_mm(point) - origin_mm;
    preview.profile_mm.emplace_back(static_cast<float>(seen.dot(along)), static_cast<float>(seen.dot(up)));
  }
}

}  // namespace

Previewer::Previewer() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::shared_ptr<const ScanPreview> Previewer::take() {
  wanted_ = true;
  const std::scoped_lock lock(mutex_);
  return newest_;
}

void Previewer::offer(const Subject& subject) {
  wanted_ = false;
  const ImageView& image = subject.frame.image;
  pose_ = subject.pose.value_or(subject.rig != nullptr ? pose_at(*subject.rig, 0) : Pose{});
  next_ = std::make_shared<ScanPreview>(
      ScanPreview{.image = Image(image), .info = subject.frame.info, .position = pose_.position});
  laser_off_ = subject.laser_off != nullptr ? Image(ImageView{image.layout(), subject.laser_off}) : Image();
  options_ = subject.options;
  rig_ = subject.rig;
  const std::scoped_lock lock(mutex_);
  busy_ = true;
  changed_.notify_all();
}

void Previewer::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !busy_; });
}

void Previewer::find(ScanPreview& preview) {
  const ImageView image = preview.image.view();
  const Image* ignored = options_.ignored_pixels.get();
  if (ignored != nullptr && (ignored->width() != image.width || ignored->height() != image.height))
    ignored = nullptr;
  const FrameSignal frame{
      .image = image,
      .laser_off = laser_off_.empty() ? nullptr : laser_off_.view().data,
      .ignored = ignored != nullptr ? ignored->view().data : nullptr,
      .direction = rig_ != nullptr
                       ? rig_->lasers[static_cast<std::size_t>(*preview.info.laser)].stripe_direction()
                       : find_stripe(image, options_.profile).direction};
  if (rig_ != nullptr) limits_.prepare(*rig_, options_.depth_mm, image, preview.info.region);
  const LineLimits* limits = rig_ != nullptr ? limits_.of(*preview.info.laser) : nullptr;
  PeakRules rules = peak_rules(options_.profile, image.format);
  rules.peaks_per_line = kMaxPeaks;
  ProfileOptions options = options_.profile;
  if (rig_ != nullptr && options.colour == LaserColour::Auto)
    options.colour = calibrated_look(rig_->lasers[static_cast<std::size_t>(*preview.info.laser)], {}).colour;
  preview.stripe =
      find_stripe(frame, meter_.measure(frame, options, limits), rules, options_.profile.selection, limits);
  if (rig_ != nullptr) add_points(preview, *rig_, options_, pose_);
}

void Previewer::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return busy_.load(); })) {
    lock.unlock();
    try {
      find(*next_);
    } catch (const std::exception&) {
      // Levels beyond this picture's depth, or a lack of memory: the picture is still worth showing.
      next_->stripe = {};
    }
    lock.lock();
    newest_ = std::move(next_);
    busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace sheetlight
