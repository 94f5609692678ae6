#include <algorithm>
#include <fstream>
#include <thread>

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "acquisition/camera/loopback/simulated_camera.hpp"
#include "acquisition/sources/open_source.hpp"
#include "core/scan/scanner.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "tests/bench/camera/rows.hpp"

namespace sheetlight::bench {
namespace {

using namespace std::chrono_literals;

constexpr double kMiB = 1 << 20;

double processor_seconds() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

double entries_in(const char* folder) {
  return static_cast<double>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

/// What this process holds.
struct Holdings {
  double resident_bytes = 0;
  double heap_bytes = 0;
  double descriptors = entries_in("/proc/self/fd");
  double threads = entries_in("/proc/self/task");

  Holdings() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    resident_bytes = pages * static_cast<double>(::sysconf(_SC_PAGESIZE));
    // This counts the freed blocks that glibc and GLib keep in their bounded caches, which fill slowly.
    const struct mallinfo2 heap = ::mallinfo2();
    heap_bytes = static_cast<double>(heap.uordblks + heap.hblkhd);
  }
};

void hold_full_rate(Session& session) {
  constexpr double kRate = 1000;
  reserve_loopback_camera();
  sim::Simulation balls = sim::accuracy_simulation();
  balls.options.frames_per_s = kRate;
  const std::int64_t frames = std::llround(std::max(session.seconds.value_or(300), 5.0) * kRate);
  const LoopbackCamera camera(loopback_options_for(balls));

  // Each pass of the balls repeats the first, so a frame in the wrong place has the wrong points.
  const auto period = static_cast<std::size_t>(balls.options.frame_count);
  std::vector<std::optional<std::size_t>> first_counts(period);
  std::int64_t misplaced = 0;
  const auto compare = [&](const Profile& profile) {
    const std::span<const ScanPoint> points = profile.points;
    std::optional<std::size_t>& first = first_counts[profile.frame % period];
    if (!first) first = points.size();
    misplaced += std::max(*first, points.size()) - std::min(*first, points.size()) > 20 ? 1 : 0;
  };
  const auto backend = choose_backend(BackendChoice::Auto);
  Scanner scanner(
      {.backend = backend,
       .passes = {{open_source(kLoopbackSource), {.positioning = {.travel = 0.1}, .frame_limit = frames}}},
       .rig = balls.rig,
       .cloud = std::make_shared<ScanCloud>(),
       .on_profile = compare});
  const double processor_before = processor_seconds();

  // Memory is compared from when every buffer has been used to the last moment at which they exist.
  std::vector<std::pair<ScanStatus, Holdings>> samples;
  samples.reserve(static_cast<std::size_t>(frames) / 100);
  while (!scanner.wait_for(500ms)) {
    const ScanStatus status = scanner.status();
    if (status.offered() > 2000 && status.offered() < frames - 500) samples.emplace_back(status, Holdings());
  }
  const ScanStatus status = scanner.status();
  require(!status.failure, status.error);
  require(status.offered() == frames && camera.frames_sent() >= frames && misplaced == 0,
          fmt::format("{} frames offered of {} sent, {} out of place", status.offered(), camera.frames_sent(),
                      misplaced));
  require(samples.size() >= 2, "the run was too short to follow its memory");
  const auto& [first, before] = samples.front();
  const auto& [last, after] = samples.back();
  const auto points = static_cast<double>(last.points - first.points);
  const double growth_bytes = after.resident_bytes - before.resident_bytes;

  const double rate = static_cast<double>(status.offered()) / status.seconds;
  session.add({.work = fmt::format("1280x200 Mono8 for {:.0f} s, on {}", status.seconds, backend->name()),
               .value = rate,
               .unit = "frames/s",
               .target = ">= 990",
               .met = rate >= 0.99 * kRate});
  session.add(figure("processed", status.processed, "frames"));
  session.add(at_most("dropped by the pipeline", status.lost.dropped, "frames", 0));
  session.add(figure("damaged on the way", status.lost.damaged, "frames"));
  session.add(figure("missing", status.lost.missing, "frames"));
  session.add(figure("cloud", static_cast<double>(status.points) / 1e6, "M points"));
  session.add(at_most("growth of memory", growth_bytes / points, "bytes/point", 24));
  session.add(
      figure("of it, apart from the points", (growth_bytes - points * sizeof(ScanPoint)) / kMiB, "MiB"));
  session.add(figure("processor, the camera included",
                     (processor_seconds() - processor_before) / status.seconds, "cores"));
}

/// Starts, stops and loses a camera as an operator's day does.
class Soak {
 public:
  /// Every kind of scan once.
  void round() {
    const auto source = open_source(kLoopbackSource, {.camera = {.region = CameraRegion{0, 412, 1280, 200}}});
    for (int i = 0; i < 4; ++i) scan(source, [](Scanner& scanner) { scanner.stop(); });
    scan(source, [&](Scanner& scanner) {
      source->camera()->apply({.region = CameraRegion{0, 452, 1280, 160}});
      scanner.stop();
    });
    scan(source, [&](Scanner& scanner) {
      const double processor_before = processor_seconds();
      const Clock::time_point pulled = Clock::now();
      camera_.set_plugged(false);
      require(scanner.wait_for(60s) && scanner.status().failure, "a camera vanished unnoticed");
      slowest_notice_s = std::max(slowest_notice_s, seconds_since(pulled));
      waiting_s += seconds_since(pulled);
      waiting_processor_s += processor_seconds() - processor_before;
      camera_.set_plugged(true);
      ++reconnections;
    });
    scan(source, [](Scanner& scanner) { scanner.stop(); });
  }

  std::int64_t scans = 0;
  std::int64_t reconnections = 0;
  double slowest_notice_s = 0;
  double waiting_s = 0;
  double waiting_processor_s = 0;

 private:
  template <class End>
  void scan(const std::shared_ptr<FrameSource>& source, const End& end) {
    const auto cloud = std::make_shared<ScanCloud>();
    Scanner scanner({.backend = backend_, .passes = {{source, {}}}, .rig = table_.rig, .cloud = cloud});
    while (scanner.status().processed < 10) {
      require(!scanner.wait_for(20ms), "a scan ended by itself: " + scanner.status().error);
      scanner.preview();
    }
    end(scanner);
    const ScanStatus status = scanner.wait();
    require(status.points > 0 && static_cast<std::size_t>(status.points) == cloud->point_count(),
            "a scan lost its points");
    ++scans;
  }

  static sim::Simulation slow_table() {
    sim::Simulation table = sim::accuracy_simulation();
    table.scene.add(sim::table());
    table.options.frame_count = 4;
    table.options.frames_per_s = 50;
    return table;
  }

  sim::Simulation table_ = slow_table();
  LoopbackCamera camera_{loopback_options_for(table_)};
  std::shared_ptr<Backend> backend_ = choose_backend(BackendChoice::Auto);
};

/// A vanished camera is let go of in the background, which takes some seconds.
Holdings settled_holdings() {
  std::this_thread::sleep_for(8s);
  ::malloc_trim(0);
  return {};
}

void start_stop_and_reconnect(Session& session) {
  reserve_loopback_camera();
  // malloc_trim() leaves the free top of each thread's arena resident, which would pass for growth.
  ::mallopt(M_ARENA_MAX, 1);
  Soak soak;
  // The first rounds fill the libraries' caches.
  for (int i = 0; i < 5; ++i) soak.round();
  const Holdings before = settled_holdings();
  soak.scans = soak.reconnections = 0;
  const Clock::time_point start = Clock::now();
  while (seconds_since(start) < session.seconds.value_or(1800)) soak.round();
  const double minutes = seconds_since(start) / 60;
  const Holdings after = settled_holdings();

  session.add(figure(fmt::format("scans in {:.1f} minutes", minutes), soak.scans, "scans"));
  session.add(figure("ended by pulling the cable", soak.reconnections, "scans"));
  session.add(at_most("slowest notice of a vanished camera", soak.slowest_notice_s, "s", 2));
  session.add(at_most("processor until then", soak.waiting_processor_s / soak.waiting_s, "cores", 0.05));
  session.add(at_most("growth of the heap", (after.heap_bytes - before.heap_bytes) / kMiB, "MiB", 0.5));
  session.add(
      at_most("growth of resident memory", (after.resident_bytes - before.resident_bytes) / kMiB, "MiB", 4));
  session.add(at_most("more descriptors", after.descriptors - before.descriptors, "", 0));
  session.add(at_most("more threads", after.threads - before.threads, "", 0));
}

const Registration kFullRate("camera-rate", hold_full_rate, true);
const Registration kSoak("camera-soak", start_stop_and_reconnect, true);

}  // namespace
}  // namespace sheetlight::bench
