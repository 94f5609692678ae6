#include "core/profile/line/space_time.hpp"
#include "gpu/profile/write_results.cuh"

namespace sheetlight::gpu {
namespace {

/// A thread for each line. Neighbouring threads follow neighbouring spots, so they share their loads.
template <bool kFollows>
__global__ void __launch_bounds__(kMostTileLines)
    place_tiles(const __grid_constant__ ProfileLaunch launch, const Passage* passages) {
  __shared__ unsigned task_words[sizeof(FrameTask) / sizeof(unsigned)];
  __shared__ unsigned passage_words[sizeof(Passage) / sizeof(unsigned)];
  const ProfileJob& job = launch.job;
  const unsigned task_index = blockIdx.x / launch.shape.per_frame;
  const FrameTask& task = share(launch.tasks + task_index, task_words);
  const Passage* passage = kFollows ? &share(passages + task_index, passage_words) : nullptr;
  const KeptPictures pictures{
      {{job.layout, launch.pictures}, nullptr, launch.ignored, task.levels.colour, job.direction},
      launch.picture_pitch_bytes};

  const int own = static_cast<int>(threadIdx.x);
  const int first_line = static_cast<int>(blockIdx.x % launch.shape.per_frame) * launch.shape.lines;
  const int line = first_line + own;
  const bool has_line = own < launch.shape.lines && line < job.line_count();
  const int per_line = job.points_per_line();
  const std::size_t first_slot = task_index * job.slots_per_frame() + first_line * per_line;
  TileCounts total{};
  SHEETLIGHT_SHORT_LOOP
  for (int i = 0; i < per_line; ++i) {
    const std::size_t slot = first_slot + own * per_line + i;
    const Peak peak = has_line ? launch.results.peaks[slot] : Peak{};
    PeakFate fate;
    const ScanPoint point =
        kFollows ? follow_peak(pictures, *passage, job.lens, task.pose, task.crop, line, peak, fate)
                 : triangulate(job.lens, task.pose, task.crop, line, peak, fate);
    const PeakCounts<int> counts = counts_of(peak, fate, job.limits_of(task, line));
    if (per_line == 1)
      return write_packed(point, counts, launch.results.points + first_slot,
                          launch.results.counts[blockIdx.x]);
    if (has_line) launch.results.points[slot] = point;
    int earlier_points = 0;
    total += sum_counts(counts, earlier_points);
    __syncthreads();
  }
  write_counts(total, launch.results.counts[blockIdx.x]);
}

}  // namespace

void launch_placing(const ProfileLaunch& launch, const Passage* passages, std::size_t task_count,
                    cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(task_count * static_cast<std::size_t>(launch.shape.per_frame));
  const auto kernel = launch.job.kept_pictures > 0 ? place_tiles<true> : place_tiles<false>;
  kernel<<<blocks, kMostTileLines, 0, stream>>>(launch, passages);
}

}  // namespace sheetlight::gpu
