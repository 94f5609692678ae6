#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include "core/base/parallel.hpp"
#include "core/profile/cpu/kernels.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/profile/frame_bank.hpp"

namespace sheetlight::bench {
namespace {

/// The ceiling: all that it does is read each pixel once.
[[gnu::target_clones("avx2", "default")]] void column_maxima(const ImageView image,
                                                             std::uint8_t* __restrict maxima) {
  std::fill_n(maxima, image.width, 0);
  for (int y = 0; y + 4 <= image.height; y += 4) {
    const std::uint8_t* rows[] = {image.row(y), image.row(y + 1), image.row(y + 2), image.row(y + 3)};
    for (int x = 0; x < image.width; ++x) {
      maxima[x] =
          std::max(std::max(std::max(rows[0][x], rows[1][x]), std::max(rows[2][x], rows[3][x])), maxima[x]);
    }
  }
}

/// Frames a second when `cores` threads share the bank, each calling `work` with its first and last frame.
double rate_on(std::size_t cores, const FrameBank& bank,
               const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t share = bank.count() / cores;
  return static_cast<double>(share * cores) / median_seconds(7, [&] {
           std::vector<std::jthread> others;
           for (std::size_t core = 1; core < cores; ++core)
             others.emplace_back(work, core * share, core * share + share - 1);
           work(0, share - 1);
         });
}

void measure(Session& session, int width, int height) {
  const FrameBank bank(*make_heap_allocator(), ImageLayout::of(width, height, PixelFormat::Mono8),
                       StripeDirection::Across);
  const auto plain = [&](std::size_t first, std::size_t last) {
    std::vector<std::uint8_t> maxima(static_cast<std::size_t>(width));
    for (std::size_t i = first; i <= last; ++i) column_maxima(bank.frame(i), maxima.data());
    require(*std::ranges::min_element(maxima) > 50, "a column has no stripe");
  };
  const auto profile = [&](std::size_t first, std::size_t last) {
    std::vector<Peak> peaks(static_cast<std::size_t>(width));
    std::vector<ScanPoint> points(peaks.size());
    for (std::size_t i = first; i <= last; ++i) {
      cpu::find_peaks({.image = bank.frame(i)}, {0, width}, bank.job.rules, bank.task.levels, nullptr,
                      peaks.data(), bank.frame(i + 1).data);
      cpu::triangulate_tile(bank.job, bank.task, {0, width}, peaks.data(), points.data(), nullptr, {});
    }
    bank.check(last, points);
  };
  const auto gigabytes = [&](double rate) { return rate * static_cast<double>(bank.frame_bytes()) / 1e9; };
  const double ceiling = rate_on(1, bank, plain);
  const double one = rate_on(1, bank, profile);
  session.add({"One core, " + bank.name(), one, "profiles/s",
               fmt::format("a column-maximum pass, {:.1f} GB/s", gigabytes(ceiling)), one / ceiling,
               ">= 0.5x", one >= 0.5 * ceiling});
  if (worker_count() < 2) return session.skip("there is no second core");
  const double two = rate_on(2, bank, profile);
  const double scaling = rate_on(2, bank, plain) / ceiling;
  session.add({"Two cores, " + bank.name(), two, "profiles/s",
               fmt::format("one core (the plain pass: {:.2f}x)", scaling), two / one,
               ">= 1.7x unless memory-bound", two / one >= std::min(1.7, scaling)});
  const double whole = scanner_rate(make_cpu_backend(), bank, 2 * bank.count(), true);
  session.add({"The pipeline on all cores, " + bank.name(), whole, "profiles/s", "one core", whole / one});
}

const Registration kCpu("profile-cpu", [](Session& session) {
  measure(session, 1280, 200);
  measure(session, 1280, 1280);
});

}  // namespace
}  // namespace sheetlight::bench
