#include "tests/bench/profile/frame_bank.hpp"

#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "core/base/parallel.hpp"
#include "core/profile/stripe_levels.hpp"
#include "core/scan/placing/scan_geometry.hpp"
#include "tests/bench/bench.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight::bench {
namespace {

constexpr std::size_t kBankBytes = std::size_t{512} << 20;
/// Enough different pictures that a branch predictor cannot learn them.
constexpr std::size_t kDistinctPixels = 16'000'000;

}  // namespace

FrameBank::FrameBank(FrameAllocator& allocator, const ImageLayout& layout, StripeDirection direction,
                     BankScene scene)
    : rig(test::plain_rig(layout.width, layout.height, direction)),
      job{layout, direction, peak_rules({}, layout.format), lens_map(rig.camera, {}, direction)},
      scene_(scene),
      pool_(allocator, layout.size_bytes(), kBankBytes / layout.size_bytes()),
      pictures_(kDistinctPixels / static_cast<std::size_t>(layout.width * layout.height)) {
  parallel_for(pictures_.size(), [&](std::size_t i) {
    pictures_[i] = {.layout = layout,
                    .direction = direction,
                    .speckle = 0.2,
                    .noise = 1,
                    .seed = static_cast<std::uint32_t>(i + 1)};
    const auto wave =
        pictures_[i].add_wave(scene == BankScene::Extrusion ? 0 : static_cast<double>(i)).centre_px;
    if (scene == BankScene::Reflection) {
      const int lines = job.line_count();
      pictures_[i].stripes.push_back(
          {[=](int line) { return line * 10 / lines == 4 ? wave(line) + 25 : NAN; }, 200});
    }
    const Image image = pictures_[i].render();
    for (std::size_t slot = i; slot < count(); slot += pictures_.size())
      std::memcpy(pool_.data(slot), image.view().data, frame_bytes());
  });
  task = {frame_pose(rig, {}), LevelMeter().measure({.image = frame(0), .direction = direction}, {})};
}

std::string FrameBank::name() const {
  return fmt::format("{}x{} {} {}", job.layout.width, job.layout.height, name_of(job.layout.format),
                     job.direction == StripeDirection::Across ? "across" : "down");
}

void FrameBank::check(std::size_t index, std::span<const ScanPoint> points) const {
  require(std::ssize(points) == job.line_count(),
          fmt::format("{} points in a frame of {}", points.size(), name()));
  double squares = 0;
  for (const ScanPoint& point : points)
    squares += std::pow(miss_px(index, rig.camera, {point.x_mm, point.y_mm, point.z_mm}, point.column), 2);
  require(std::sqrt(squares / job.line_count()) < 0.15, "the points do not lie on the stripe of " + name());
}

void FrameBank::check(const Profile& profile, const Rig& moving_rig) const {
  require(std::ssize(profile.points) >= job.line_count() * 99 / 100,
          fmt::format("{} points in a frame of {}", profile.points.size(), name()));
  const Eigen::Isometry3d camera_from_cloud = profile.pose.cloud_from_camera.inverse();
  const Laser& laser = moving_rig.lasers[0];
  double squares = 0;
  for (const ScanPoint& point : profile.points) {
    Eigen::Vector3d point_mm = camera_from_cloud * profile.place_mm(point);
    // A spot that was followed crossed the sheet a little before or after its frame.
    if (scene_ == BankScene::Extrusion)
      point_mm -= (laser.normal.dot(point_mm) - laser.distance_mm) * laser.normal;
    squares += std::pow(miss_px(profile.frame, moving_rig.camera, point_mm, point.column), 2);
  }
  // A Bayer picture has a quarter of the red pixels to even its speckle out.
  require(std::sqrt(squares / job.line_count()) < (is_bayer(job.layout.format) ? 0.3 : 0.2),
          "the points do not lie on the stripe of " + name());
}

double FrameBank::miss_px(std::size_t index, const Camera& camera, const Eigen::Vector3d& point_mm,
                          int line) const {
  return camera.project(point_mm)[job.direction == StripeDirection::Across ? 1 : 0] -
         pictures_[index % count() % pictures_.size()].stripes[0].centre_px(line);
}

double scanner_rate(ScanSetup setup, const FrameBank& bank, std::size_t frames, bool from_allocator) {
  // The clock starts as a frame is handed over, and stops when the last one's points have arrived.
  const std::size_t warm_up = frames / 8;
  Clock::time_point start;
  Clock::time_point end;
  setup.passes[0].source = std::make_shared<test::ScriptedSource>([&](std::int64_t call) {
    const auto index = static_cast<std::size_t>(call);
    if (index == warm_up) start = Clock::now();
    if (index == warm_up + frames) return Delivery{.ended = true};
    return Delivery{
        .frame =
            Frame{.image = bank.frame(index), .info = {.index = call}, .from_allocator = from_allocator}};
  });
  const std::size_t exposures = std::max<std::size_t>(setup.passes[0].options.exposures_us.size(), 1);
  const ScanOptions options = setup.passes[0].options;
  const bool follows = options.space_time != SpaceTime::Off && options.positioning.travel != 0;
  setup.on_profile = [&, check = setup.on_profile](const Profile& profile) {
    if (profile.frame + exposures >= warm_up + frames) end = Clock::now();
    if (profile.frame % (frames / 4) == 16) check(profile);
  };
  const ScanStatus status = Scanner(std::move(setup)).wait();
  if (status.failure) std::rethrow_exception(status.failure);
  require(status.found_points >= status.processed * bank.job.line_count() * 999 / 1000,
          "lines have no point in " + bank.name());
  require(status.space_time() == follows, "space-time analysis was not as asked for in " + bank.name());
  return static_cast<double>(frames) / std::chrono::duration<double>(end - start).count();
}

double scanner_rate(const std::shared_ptr<Backend>& backend, const FrameBank& bank, std::size_t frames,
                    bool from_allocator) {
  const auto check = [&](const Profile& profile) { bank.check(profile.frame, profile.points); };
  return scanner_rate({backend, {ScanPass{}}, bank.rig, nullptr, check}, bank, frames, from_allocator);
}

}  // namespace sheetlight::bench
