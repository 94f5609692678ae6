#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/base/quantile.hpp"
#include "gpu/profile/profile_kernel.hpp"
#include "gpu/runtime/resources.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/profile/frame_bank.hpp"
#include "tests/bench/profile/gpu/plain_scheme.hpp"
#include "tests/bench/profile/modes.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight::bench {
namespace {

using BackendPointer = std::shared_ptr<Backend>;

constexpr std::pair<int, int> kSizes[] = {{1280, 200}, {1280, 1280}, {2560, 832}, {4096, 512}};
constexpr ImageLayout kSmall = ImageLayout::of(1280, 200, PixelFormat::Mono8);

std::function<void(Session&)> on_gpu(void (*run)(Session&, const BackendPointer&)) {
  return [run](Session& session) {
    if (const std::string reason = gpu::unusable_reason(); !reason.empty()) return session.skip(reason);
    run(session, choose_backend(BackendChoice::Cuda));
  };
}

std::size_t bank_bytes(const FrameBank& bank) { return bank.count() * bank.frame_bytes(); }
double gigabytes(const FrameBank& bank, double frames_per_s) {
  return frames_per_s * static_cast<double>(bank.frame_bytes()) / 1e9;
}

/// Frames a second when the whole bank goes up as one copy.
double upload_rate(const FrameBank& bank) {
  const gpu::Stream stream;
  const gpu::DeviceBuffer<std::uint8_t> device(bank_bytes(bank));
  return static_cast<double>(bank.count()) / median_seconds(5, [&] {
           stream.upload(device.data(), bank.frame(0).data, bank_bytes(bank));
           stream.synchronize();
         });
}

double plain_scheme_rate(const FrameBank& bank) {
  const auto width = static_cast<std::size_t>(bank.job.layout.width);
  const gpu::Stream stream;
  const gpu::DeviceBuffer<std::uint8_t> pixels(bank.frame_bytes());
  const gpu::DeviceBuffer<float> found(width);
  const gpu::PinnedBuffer<float> positions_px(width);
  std::size_t index = 0;
  const double seconds = median_seconds(2000, [&] {
    stream.upload(pixels.data(), bank.frame(index++).data, bank.frame_bytes());
    launch_plain_centroids(pixels.data(), bank.job.layout.width, bank.job.layout.height, 20, found.data(),
                           stream.get());
    stream.download(positions_px.data(), found.data(), width);
    stream.synchronize();
  });
  require(std::all_of(positions_px.data(), positions_px.data() + width,
                      [](float at) { return at > 60 && at < 140; }),
          "the plain centroids");
  return 1 / seconds;
}

void pipeline(Session& session, const BackendPointer& backend) {
  for (const auto& [width, height] : kSizes) {
    for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Mono12p}) {
      for (const StripeDirection direction : {StripeDirection::Across, StripeDirection::Down}) {
        const FrameBank bank(*backend->allocator(), ImageLayout::of(width, height, format), direction);
        const double ceiling = upload_rate(bank);
        const double rate = scanner_rate(backend, bank, 24 * bank.count(), true);
        session.add({"Pinned frames to points, " + bank.name(), rate, "profiles/s",
                     fmt::format("the pinned upload, {:.1f} GB/s", gigabytes(bank, ceiling)), rate / ceiling,
                     ">= 0.9x", rate >= 0.9 * ceiling});
      }
    }
  }
}

void gpu_modes(Session& session, const BackendPointer& backend) {
  measure_modes(backend, 24, upload_rate, [&](const ScanMode& mode, const FrameBank& bank, ModeRate rate) {
    session.add({mode.name, rate.scan, "profiles/s",
                 fmt::format("the pinned upload, {:.1f} GB/s", gigabytes(bank, rate.ceiling)), rate.share(),
                 fmt::format(">= {}x", mode.gpu_target), rate.share() >= mode.gpu_target});
  });
}

/// What the bus and the driver allow, with no kernel run.
void bus_limits(Session& session, const BackendPointer& backend) {
  constexpr std::size_t kBatchFrames = 128;
  const FrameBank bank(*backend->allocator(), kSmall, StripeDirection::Across);
  const std::size_t batch_bytes = kBatchFrames * bank.frame_bytes();
  const std::size_t slots = kBatchFrames * bank.job.slots_per_frame();
  const std::size_t batches = bank.count() / kBatchFrames;
  const gpu::DeviceBuffer<std::uint8_t> pictures(batches * batch_bytes);
  const gpu::DeviceBuffer<ScanPoint> points(batches * slots);
  const gpu::PinnedBuffer<ScanPoint> returned(points.size());
  const std::array<gpu::Stream, 4> lanes;
  const auto both_ways = [&] {
    constexpr std::size_t kPasses = 4;
    const double seconds = median_seconds(3, [&] {
      for (std::size_t i = 0; i < kPasses * batches; ++i) {
        const std::size_t at = i % batches;
        const gpu::Stream& lane = lanes[i % lanes.size()];
        lane.upload(pictures.data() + at * batch_bytes, bank.frame(at * kBatchFrames).data, batch_bytes);
        lane.download(returned.data() + at * slots, points.data() + at * slots, slots);
      }
      for (const gpu::Stream& lane : lanes) lane.synchronize();
    });
    return static_cast<double>(kPasses * batches * kBatchFrames) / seconds;
  };
  std::array<ModeRate, 5> rates;
  for (ModeRate& rate : rates) rate = {both_ways(), upload_rate(bank)};
  std::ranges::sort(rates, {}, &ModeRate::share);
  session.add({"Frames up and points down, with no kernel", rates[2].scan, "profiles/s",
               fmt::format("the pinned upload, {:.1f} GB/s", gigabytes(bank, rates[2].ceiling)),
               rates[2].share()});

  // The GPU could write into a cloud only as fast as fresh memory can be pinned.
  std::vector<gpu::PinnedBuffer<ScanPoint>> blocks;
  const double seconds = median_seconds(15, [&] { blocks.emplace_back(4 * slots); });
  session.add({"Pinning fresh memory for points", 4 * kBatchFrames / seconds, "profiles/s"});
}

void small_frames(Session& session, const BackendPointer& backend) {
  const FrameBank bank(*backend->allocator(), kSmall, StripeDirection::Across);
  const double rate = scanner_rate(backend, bank, 24 * bank.count(), true);
  const double plain = plain_scheme_rate(bank);
  session.add({"Pinned frames to points, " + bank.name(), rate, "profiles/s",
               fmt::format("the plain scheme, {:.0f}/s", plain), rate / plain, ">= 7x", rate >= 7 * plain});

  const FrameBank pageable(*make_heap_allocator(), kSmall, StripeDirection::Across);
  const double direct = upload_rate(pageable);
  const double staged = scanner_rate(backend, pageable, 12 * pageable.count(), false);
  session.add({"Pageable frames to points, through staging", staged, "profiles/s",
               fmt::format("a direct pageable copy, {:.1f} GB/s", gigabytes(bank, direct)), staged / direct,
               ">= 1.5x", staged >= 1.5 * direct});
}

/// Each frame is handed to the scanner only once the points of the one before have arrived.
void latency(Session& session, const BackendPointer& backend) {
  constexpr std::size_t kWarmUp = 1000;
  constexpr std::size_t kFrames = 20'000;
  const FrameBank bank(*backend->allocator(), kSmall, StripeDirection::Across);
  std::vector<double> taken_us;
  std::size_t sent = 0;
  Clock::time_point sent_at;
  const auto deliver = [&](std::int64_t) {
    if (sent > taken_us.size() || sent == kWarmUp + kFrames)
      return Delivery{.ended = sent == taken_us.size()};
    sent_at = Clock::now();
    const std::size_t index = sent++;
    return Delivery{.frame = Frame{.image = bank.frame(index),
                                   .info = {.index = static_cast<std::int64_t>(index)},
                                   .from_allocator = true}};
  };
  const auto receive = [&](const Profile& profile) {
    taken_us.push_back(std::chrono::duration<double, std::micro>(Clock::now() - sent_at).count());
    if (profile.frame % 1000 == 0) bank.check(profile.frame, profile.points);
  };
  const ScanStatus status =
      Scanner({backend, {{std::make_shared<test::ScriptedSource>(deliver), {}}}, bank.rig, nullptr, receive})
          .wait();
  if (status.failure) std::rethrow_exception(status.failure);
  taken_us.erase(taken_us.begin(), taken_us.begin() + kWarmUp);
  const double median = quantile_in_place(taken_us, 0.5);
  const double slow = quantile_in_place(taken_us, 0.99);
  session.add({.work = "One 1280x200 frame to points, median",
               .value = median,
               .unit = "us",
               .target = "<= 30 us",
               .met = median <= 30});
  session.add({.work = "One 1280x200 frame to points, 99th percentile",
               .value = slow,
               .unit = "us",
               .target = "<= 60 us",
               .met = slow <= 60});
}

void resident_size(Session& session, const FrameBank& bank) {
  constexpr std::size_t kCopies = 4;
  const std::size_t frames = kCopies * bank.count();
  const gpu::Stream stream;
  const gpu::DeviceBuffer<std::uint8_t> pictures(kCopies * bank_bytes(bank));
  const gpu::DeviceBuffer<std::uint8_t> copy(pictures.size());
  for (std::size_t i = 0; i < kCopies; ++i)
    stream.upload(pictures.data() + i * bank_bytes(bank), bank.frame(0).data, bank_bytes(bank));
  std::vector<FrameTask> tasks(frames, bank.task);
  for (std::size_t i = 0; i < frames; ++i) tasks[i].picture = static_cast<int>(i);
  const gpu::DeviceBuffer<FrameTask> device_tasks(frames);
  stream.upload(device_tasks.data(), tasks.data(), frames);

  const gpu::TileShape shape = gpu::tile_shape(bank.job, false);
  const gpu::DeviceBuffer<ScanPoint> points(frames * bank.job.slots_per_frame());
  const gpu::DeviceBuffer<TileCounts> counts(frames * static_cast<std::size_t>(shape.per_frame));
  const gpu::ProfileLaunch launch{.job = bank.job,
                                  .shape = shape,
                                  .pictures = pictures.data(),
                                  .picture_pitch_bytes = bank.frame_bytes(),
                                  .tasks = device_tasks.data(),
                                  .results = {points.data(), nullptr, counts.data()}};
  const double seconds = median_seconds(9, [&] {
    gpu::launch_profiling(launch, frames, stream.get());
    stream.synchronize();
  });
  const double copy_seconds = median_seconds(9, [&] {
    gpu::check(
        cudaMemcpyAsync(copy.data(), pictures.data(), copy.size(), cudaMemcpyDeviceToDevice, stream.get()),
        "copying");
    stream.synchronize();
  });

  std::vector<ScanPoint> last(bank.job.slots_per_frame());
  stream.download(last.data(), points.data() + points.size() - last.size(), last.size());
  stream.synchronize();
  bank.check(frames - 1, last);
  const double copy_rate = 2 * static_cast<double>(copy.size()) / copy_seconds;
  const double rate = static_cast<double>(pictures.size() + points.size() * sizeof(ScanPoint)) / seconds;
  session.add({"Resident frames to points, " + bank.name(), static_cast<double>(frames) / seconds,
               "profiles/s", fmt::format("the device copy, {:.2f} TB/s", copy_rate / 1e12), rate / copy_rate,
               ">= 0.7x", rate >= 0.7 * copy_rate});
}

void resident(Session& session, const BackendPointer& backend) {
  for (const auto& [width, height] : kSizes) {
    for (const StripeDirection direction : {StripeDirection::Across, StripeDirection::Down}) {
      resident_size(session, FrameBank(*backend->allocator(),
                                       ImageLayout::of(width, height, PixelFormat::Mono8), direction));
    }
  }
}

const Registration kPipeline("profile-pipeline", on_gpu(pipeline));
const Registration kGpuModes("profile-modes-gpu", on_gpu(gpu_modes));
const Registration kBusLimits("profile-bus", on_gpu(bus_limits));
const Registration kSmallFrames("profile-baselines", on_gpu(small_frames));
const Registration kLatency("profile-latency", on_gpu(latency));
const Registration kResident("profile-resident", on_gpu(resident));

}  // namespace
}  // namespace sheetlight::bench
