#include <algorithm>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/profile/cpu/kernels.hpp"
#include "core/profile/profiler.hpp"

namespace sheetlight {
namespace {

/// Enough work in a batch to make waking the other cores a small part of it.
constexpr std::size_t kBatchBytesPerCore = std::size_t{8} << 20;
/// Narrower tiles read too little of each row for the prefetcher.
constexpr int kLeastTileLines = 256;

/// It works inside submit(), so one lane is all it needs.
class CpuProfiler final : public Profiler {
 public:
  void configure(const ProfileJob& job, std::shared_ptr<const Image> ignored_pixels) override {
    job_ = job;
    ignored_pixels_ = std::move(ignored_pixels);
    const auto cores = static_cast<std::size_t>(worker_count());
    capacity_ = cores * std::clamp<std::size_t>(kBatchBytesPerCore / job.layout.size_bytes(), 2, 32);
    points_.resize(capacity_ * job.slots_per_frame());
    peaks_.resize(points_.size());
    counts_.resize(capacity_ + 2 * cores);
  }

  [[nodiscard]] std::size_t lane_count() const override { return 1; }
  [[nodiscard]] std::size_t batch_capacity() const override { return capacity_; }

  void submit(std::size_t /*lane*/, std::span<const BatchPicture> pictures,
              std::span<const FrameTask> tasks) override {
    // Frames are split only when there are too few to go round.
    const int lines = job_.line_count();
    const int tiles =
        std::clamp(worker_count() / static_cast<int>(tasks.size()), 1, std::max(lines / kLeastTileLines, 1));
    results_ = {points_.data(), peaks_.data(), counts_.data(), (lines + tiles - 1) / tiles, tiles};
    parallel_for(tasks.size() * static_cast<std::size_t>(tiles), [&](std::size_t unit) {
      const std::size_t index = unit / static_cast<std::size_t>(tiles);
      const FrameTask& task = tasks[index];
      const FrameSignal frame{.image = {job_.layout, pictures[task.picture].data},
                              .laser_off = task.laser_off >= 0 ? pictures[task.laser_off].data : nullptr,
                              .ignored = ignored_pixels_ ? ignored_pixels_->view().data : nullptr,
                              .colour = task.levels.colour,
                              .direction = job_.direction};
      const int first = static_cast<int>(unit % static_cast<std::size_t>(tiles)) * results_.tile_lines;
      const cpu::LineRange range{first, std::min(results_.tile_lines, lines - first)};
      const std::size_t slot =
          index * job_.slots_per_frame() + static_cast<std::size_t>(first * job_.rules.peaks_per_line);
      // The cores take frames in turn, so this one's next is most likely a round ahead.
      const std::size_t next = index + static_cast<std::size_t>(worker_count());
      cpu::find_peaks(frame, range, job_.rules, task.levels.threshold, &peaks_[slot],
                      next < tasks.size() ? pictures[tasks[next].picture].data : nullptr);
      counts_[unit] = cpu::triangulate_tile(job_, task.pose, range, &peaks_[slot], &points_[slot]);
    });
  }

  bool done(std::size_t /*lane*/) override { return true; }
  ProfileResults finish(std::size_t /*lane*/) override { return results_; }

 private:
  ProfileJob job_;
  std::shared_ptr<const Image> ignored_pixels_;
  std::size_t capacity_ = 0;
  std::vector<ScanPoint> points_;
  std::vector<Peak> peaks_;
  std::vector<TileCounts> counts_;
  ProfileResults results_;
};

}  // namespace

std::shared_ptr<Profiler> make_cpu_profiler() { return std::make_shared<CpuProfiler>(); }

}  // namespace sheetlight
