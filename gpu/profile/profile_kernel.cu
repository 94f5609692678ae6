#include <type_traits>

#include "gpu/profile/block_maxima.cuh"
#include "gpu/profile/device_line.cuh"
#include "gpu/profile/windowed_row.cuh"
#include "gpu/profile/write_results.cuh"

namespace sheetlight::gpu {
namespace {

SHEETLIGHT_HOST_DEVICE bool in_aligned_rows(const ProfileLaunch& launch) {
  return (reinterpret_cast<std::uintptr_t>(launch.pictures) | launch.picture_pitch_bytes |
          launch.job.layout.stride_bytes()) %
             16 ==
         0;
}

/// Plain Mono8 with one peak, in aligned rows, has two kernels of its own.
enum class Lines {
  Any,
  /// The stripe runs across. Instructions limit these, so they skip their dark blocks and run many at a time.
  ShortColumns,
  /// The stripe runs down. Each has a WindowedRow, whose shared memory columns would miss in their cache.
  PackedRows
};
constexpr int kLongestShortColumnPx = 256;

/// More blocks on a multiprocessor would spill registers, or leave it too little cache.
constexpr int blocks_at_once(bool plain_mono8, int peaks, Lines lines) {
  if (!plain_mono8 || peaks > 1) return 4;
  return lines == Lines::ShortColumns ? 8 : lines == Lines::PackedRows ? 6 : 7;
}

template <bool kPlainMono8, int kPeaks, Lines kLines = Lines::Any>
__global__ void __launch_bounds__(kMostTileLines, blocks_at_once(kPlainMono8, kPeaks, kLines))
    profile_tiles(const __grid_constant__ ProfileLaunch launch) {
  using Level = std::conditional_t<kPlainMono8, std::uint8_t, std::uint16_t>;
  extern __shared__ uint4 shared_maxima[];
  __shared__ unsigned task_words[sizeof(FrameTask) / sizeof(unsigned)];
  __shared__ BrightBlocks bright;
  const ProfileJob& job = launch.job;
  const TileShape& shape = launch.shape;
  const unsigned task_index = blockIdx.y;
  const unsigned tile_index = task_index * gridDim.x + blockIdx.x;

  if constexpr (kLines != Lines::Any) bright.clear();
  const FrameTask& task = share(launch.tasks + task_index, task_words);
  const auto picture = [&](int index) { return launch.pictures + index * launch.picture_pitch_bytes; };
  const FrameSignal frame{{job.layout, picture(task.picture)},
                          task.laser_off >= 0 ? picture(task.laser_off) : nullptr,
                          launch.ignored,
                          task.levels.colour,
                          job.direction};
  const auto line_at = [&](int line) {
    if constexpr (kPlainMono8) {
      return DeviceLine{frame.mono8_line(line)};
    } else {
      return AnyLine{frame, line, frame.line_length()};
    }
  };

  Level* maxima = reinterpret_cast<Level*>(shared_maxima);
  if (!kPlainMono8 && !shape.maxima_in_shared)
    maxima = reinterpret_cast<Level*>(launch.scratch + tile_index * shape.maxima_bytes);
  const int first_line = static_cast<int>(blockIdx.x) * shape.lines;
  const Tile<Level> tile{maxima + kRidgeReach * shape.block_step,
                         first_line,
                         min(shape.lines, frame.line_count() - first_line),
                         shape.line_step,
                         shape.block_step,
                         block_count(frame.line_length())};
  if constexpr (kLines == Lines::PackedRows) {
    reduce_packed_rows(frame.image, tile, task.levels.threshold, bright);
  } else if constexpr (kLines == Lines::ShortColumns) {
    reduce_packed_columns(frame.image, tile, task.levels.threshold, &bright);
  } else if constexpr (kPlainMono8) {
    if (frame.across() && in_aligned_rows(launch)) {
      reduce_packed_columns(frame.image, tile, 0, nullptr);
    } else {
      reduce_any(frame.across(), tile, line_at);
    }
  } else {
    reduce_any_format(frame, tile);
  }
  __syncthreads();

  const int own = static_cast<int>(threadIdx.x);
  const int line = first_line + own;
  Peak peaks[kPeaks];
  if (own < tile.lines) {
    BlockMaxima<Level> blocks{&tile.at(own, 0), tile.block_step, tile.blocks};
    if (const LineLimits* limits = job.limits_of(task, line)) {
      blocks.first_px = limits->first_px;
      blocks.last_px = limits->last_px;
    }
    // The black level alone clears the faint threshold, so that rules no block out and is tried last.
    Ridge highest;
    BlockMaxima<Level> searched = kLines == Lines::Any ? blocks : bright.part_of(blocks, own);
    SHEETLIGHT_SHORT_LOOP
    for (int least = task.levels.threshold;; least = task.levels.faint_threshold, searched = blocks) {
      highest = searched.next_ridge(least);
      if (highest.block >= 0 || least <= task.levels.faint_threshold) break;
    }
    const auto measure = [&](const auto& pixels) {
      find_line_peaks<kPeaks>(pixels, blocks, highest, job.rules, task.levels, peaks);
    };
    if constexpr (kLines == Lines::PackedRows) {
      measure(WindowedRow::around(highest.block, frame.image.row(line), frame.image.width));
    } else {
      measure(line_at(line));
    }
  }
  if constexpr (kPeaks > 1) {
    if (job.points_per_line() > 1 || job.follows_path()) {
      const std::size_t slot = (static_cast<std::size_t>(task_index) * job.line_count() + line) * kPeaks;
      for (int i = 0; i < kPeaks && own < tile.lines; ++i) {
        (job.follows_path() ? launch.candidates : launch.results.peaks)[slot + i] = peaks[i];
        PeakFate fate;
        if (!job.follows_path() && job.kept_pictures == 0)
          launch.results.points[slot + i] = triangulate(job.lens, task.pose, task.crop, line, peaks[i], fate);
      }
      return;
    }
    const int slot = slot_by_rule(job.selection, peaks);
    peaks[0] = slot < 0 ? Peak{} : peaks[slot];
  }
  const std::size_t first_slot = static_cast<std::size_t>(task_index) * job.line_count() + first_line;
  if (own < tile.lines && (job.return_peaks || job.kept_pictures > 0))
    launch.results.peaks[first_slot + own] = peaks[0];
  if (job.kept_pictures > 0) return;
  PeakFate fate;
  const ScanPoint point = triangulate(job.lens, task.pose, task.crop, line, peaks[0], fate);
  write_packed(point, counts_of(peaks[0], fate, job.limits_of(task, line)),
               launch.results.points + first_slot, launch.results.counts[tile_index]);
}

}  // namespace

void launch_profiling(const ProfileLaunch& launch, std::size_t task_count, cudaStream_t stream) {
  const TileShape& shape = launch.shape;
  const bool several = launch.job.rules.peaks_per_line > 1;
  const int width = launch.job.layout.width;
  const bool aligned_mono8 = shape.plain_mono8 && in_aligned_rows(launch);
  const bool across = launch.job.direction == StripeDirection::Across;
  const bool packed_rows = aligned_mono8 && !across && width % 16 == 0 && width >= WindowedRow::kPixels;
  const bool short_columns = aligned_mono8 && across && launch.job.layout.height <= kLongestShortColumnPx;
  const auto kernel = several && shape.plain_mono8 ? profile_tiles<true, kMaxPeaks>
                      : several                    ? profile_tiles<false, kMaxPeaks>
                      : packed_rows                ? profile_tiles<true, 1, Lines::PackedRows>
                      : short_columns              ? profile_tiles<true, 1, Lines::ShortColumns>
                      : shape.plain_mono8          ? profile_tiles<true, 1>
                                                   : profile_tiles<false, 1>;
  const dim3 blocks(static_cast<unsigned>(shape.per_frame), static_cast<unsigned>(task_count));
  kernel<<<blocks, kMostTileLines, shape.maxima_in_shared ? shape.maxima_bytes : 0, stream>>>(launch);
}

}  // namespace sheetlight::gpu
