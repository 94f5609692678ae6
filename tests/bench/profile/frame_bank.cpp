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

FrameBank::FrameBank(FrameAllocator& allocator, const ImageLayout& layout, StripeDirection direction)
    : rig(test::plain_rig(layout.width, layout.height, direction)),
      job{layout, direction, peak_rules({}, layout.format), lens_map(rig.camera, {}, direction)},
      pool_(allocator, layout.size_bytes(), kBankBytes / layout.size_bytes()),
      pictures_(kDistinctPixels / static_cast<std::size_t>(layout.width * layout.height)) {
  parallel_for(pictures_.size(), [&](std::size_t i) {
    pictures_[i] = {.layout = layout,
                    .direction = direction,
                    .speckle = 0.2,
                    .noise = 1,
                    .seed = static_cast<std::uint32_t>(i + 1)};
    pictures_[i].add_wave(static_cast<double>(i));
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
  const auto& centre_px = pictures_[index % count() % pictures_.size()].stripes[0].centre_px;
  const int along = job.direction == StripeDirection::Across ? 1 : 0;
  double squares = 0;
  for (const ScanPoint& point : points) {
    squares += std::pow(
        rig.camera.project({point.x_mm, point.y_mm, point.z_mm})[along] - centre_px(point.column), 2);
  }
  require(std::sqrt(squares / job.line_count()) < 0.15, "the points do not lie on the stripe of " + name());
}

double scanner_rate(const std::shared_ptr<Backend>& backend, const FrameBank& bank, std::size_t frames,
                    bool from_allocator, std::shared_ptr<ScanCloud> cloud) {
  // The clock starts as a frame is handed over, and stops when the last one's points have arrived.
  const std::size_t warm_up = frames / 8;
  Clock::time_point start;
  Clock::time_point end;
  const auto deliver = [&](std::int64_t call) {
    const auto index = static_cast<std::size_t>(call);
    if (index == warm_up) start = Clock::now();
    if (index == warm_up + frames) return Delivery{.ended = true};
    return Delivery{
        .frame =
            Frame{.image = bank.frame(index), .info = {.index = call}, .from_allocator = from_allocator}};
  };
  const auto receive = [&](const Profile& profile) {
    if (profile.frame + 1 == warm_up + frames) end = Clock::now();
    if (profile.frame % (frames / 4) == 0) bank.check(profile.frame, profile.points);
  };
  const ScanStatus status = Scanner({backend,
                                     {{std::make_shared<test::ScriptedSource>(deliver), {}}},
                                     bank.rig,
                                     std::move(cloud),
                                     receive})
                                .wait();
  if (status.failure) std::rethrow_exception(status.failure);
  require(status.points == status.processed * bank.job.line_count(), "a line has no point in " + bank.name());
  return static_cast<double>(frames) / std::chrono::duration<double>(end - start).count();
}

}  // namespace sheetlight::bench
