#include <algorithm>
#include <cstring>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/profile/cpu/kernels.hpp"
#include "core/profile/peak_selection.hpp"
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
    next_slot_ = 0;
    const std::size_t bytes =
        job.kept_pictures > 0 ? picture_slots(job) * job.layout.size_bytes() + sizeof(int) : 0;
    if (bytes > kept_bytes_) {
      kept_.reset();
      kept_ = std::make_unique_for_overwrite<std::uint8_t[]>(bytes);
      kept_bytes_ = bytes;
    }
  }

  [[nodiscard]] std::size_t lane_count() const override { return 1; }
  [[nodiscard]] std::size_t batch_capacity() const override { return capacity_; }

  void submit(std::size_t /*lane*/, const ProfileBatch& batch) override {
    const std::span<const FrameTask> tasks = batch.tasks;
    const bool keeps = job_.kept_pictures > 0;
    if (keeps) keep(batch.pictures);
    if (tasks.empty()) return;
    const auto picture = [&](int index) -> const std::uint8_t* {
      return index < 0 ? nullptr : keeps ? slot(static_cast<std::size_t>(index)) : batch.pictures[index].data;
    };
    // Frames are split only when there are too few to go round.
    const int lines = job_.line_count();
    const int most_tiles = job_.follows_path() ? 1 : std::max(lines / kLeastTileLines, 1);
    const int tiles = std::clamp(worker_count() / static_cast<int>(tasks.size()), 1, most_tiles);
    results_ = {points_.data(), peaks_.data(), counts_.data(), (lines + tiles - 1) / tiles, tiles};
    parallel_for(tasks.size() * static_cast<std::size_t>(tiles), [&](std::size_t unit) {
      const std::size_t index = unit / static_cast<std::size_t>(tiles);
      const FrameTask& task = tasks[index];
      const FrameSignal frame{.image = {job_.layout, picture(task.picture)},
                              .laser_off = picture(task.laser_off),
                              .ignored = ignored_pixels_ ? ignored_pixels_->view().data : nullptr,
                              .colour = task.levels.colour,
                              .direction = job_.direction};
      const int first = static_cast<int>(unit % static_cast<std::size_t>(tiles)) * results_.tile_lines;
      const cpu::LineRange range{first, std::min(results_.tile_lines, lines - first)};
      const std::size_t at =
          index * job_.slots_per_frame() + static_cast<std::size_t>(first * job_.points_per_line());
      // The cores take frames in turn, so this one's next is most likely a round ahead.
      const std::size_t next = index + static_cast<std::size_t>(worker_count());
      find_chosen_peaks(frame, range, task, &peaks_[at],
                        next < tasks.size() ? picture(tasks[next].picture) : nullptr);
      const KeptPictures kept{
          {{job_.layout, kept_.get()}, nullptr, frame.ignored, frame.colour, frame.direction},
          job_.layout.size_bytes()};
      counts_[unit] = cpu::triangulate_tile(job_, task, range, &peaks_[at], &points_[at],
                                            keeps ? &batch.passages[index] : nullptr, kept);
    });
  }

  bool done(std::size_t /*lane*/) override { return true; }
  ProfileResults finish(std::size_t /*lane*/) override { return results_; }

 private:
  void find_chosen_peaks(const FrameSignal& frame, cpu::LineRange range, const FrameTask& task, Peak* peaks,
                         const std::uint8_t* upcoming) const {
    thread_local std::vector<Peak> several;
    thread_local PeakSelector selector;
    const bool chooses = job_.points_per_line() < job_.rules.peaks_per_line;
    if (chooses) several.resize(static_cast<std::size_t>(range.count) * kMaxPeaks);
    cpu::find_peaks(frame, range, job_.rules, task.levels, job_.limits_of(task, range.first),
                    chooses ? several.data() : peaks, upcoming);
    if (chooses) selector.copy_chosen(job_.selection, several, peaks);
  }

  [[nodiscard]] std::uint8_t* slot(std::size_t index) const {
    return kept_.get() + index * job_.layout.size_bytes();
  }

  void keep(std::span<const BatchPicture> pictures) {
    const std::size_t slots = picture_slots(job_);
    parallel_for(pictures.size(), [&](std::size_t i) {
      std::memcpy(slot((next_slot_ + i) % slots), pictures[i].data, job_.layout.size_bytes());
    });
    next_slot_ = (next_slot_ + pictures.size()) % slots;
  }

  ProfileJob job_;
  std::shared_ptr<const Image> ignored_pixels_;
  std::size_t capacity_ = 0;
  std::vector<ScanPoint> points_;
  std::vector<Peak> peaks_;
  std::vector<TileCounts> counts_;
  ProfileResults results_;
  std::unique_ptr<std::uint8_t[]> kept_;
  std::size_t kept_bytes_ = 0;
  std::size_t next_slot_ = 0;
};

}  // namespace

std::shared_ptr<Profiler> make_cpu_profiler() { return std::make_shared<CpuProfiler>(); }

}  // namespace sheetlight
