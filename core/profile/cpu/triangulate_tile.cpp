#include <algorithm>

#include "core/profile/cpu/kernels.hpp"
#include "core/profile/line/space_time.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/triangulate_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {
namespace {

constexpr int kChunk = 64;
/// The light along this many tracks fits the nearest cache.
constexpr int kTracks = 32;

/// Peaks side by side, so that the compiler vectorises the shared per-point functions for each instruction
/// set.
struct Chunk {
  float line[kChunk];
  float position[kChunk];
  float x[kChunk];
  float y[kChunk];
  float width_px[kChunk];
  float travel[kChunk];
  float x_mm[kChunk];
  float y_mm[kChunk];
  float z_mm[kChunk];
  int slot[kChunk];
  int on_lens[kChunk];
  int followed[kChunk];
  int grazing[kChunk];
  int placed[kChunk];
};

/// ray_of() for each.
void find_rays(const LensMap lens, Chunk& chunk) {
  if (lens.model == LensModel::Fisheye) {
    for (int i = 0; i < kChunk; ++i)
      chunk.on_lens[i] = int{ray_of(lens, chunk.line[i], chunk.position[i], chunk.x[i], chunk.y[i])};
    return;
  }
  float xd[kChunk];
  float yd[kChunk];
  float x[kChunk];
  float y[kChunk];
  int converged[kChunk];
  for (int i = 0; i < kChunk; ++i) {
    x[i] = xd[i] = lens.x(chunk.line[i], chunk.position[i]);
    y[i] = yd[i] = lens.y(chunk.line[i], chunk.position[i]);
    converged[i] = chunk.on_lens[i] = 0;
  }
  if (lens.model == LensModel::Tilted) {
    // A place behind the lens is finished, and has no ray.
    for (int i = 0; i < kChunk; ++i) converged[i] = int{!lens.tilt.undo(xd[i], yd[i])};
    std::copy_n(xd, kChunk, x);
    std::copy_n(yd, kChunk, y);
  }
  // undistort(), in which a point that has converged stands still while the others go on.
  for (int step = 0, finished = 0; step < kUndistortionSteps && finished < kChunk; ++step) {
    finished = 0;
    for (int i = 0; i < kChunk; ++i) {
      float next_x = x[i];
      float next_y = y[i];
      float orientation = 0;
      const float step2 = undistortion_step(lens.distortion, xd[i], yd[i], next_x, next_y, orientation);
      const int now = int{step2 < kConvergedStep2<float>} & (1 - converged[i]);
      x[i] = converged[i] != 0 ? x[i] : next_x;
      y[i] = converged[i] != 0 ? y[i] : next_y;
      chunk.on_lens[i] |= now & int{orientation > 0};
      converged[i] |= now;
      finished += converged[i];
    }
  }
  std::copy_n(x, kChunk, chunk.x);
  std::copy_n(y, kChunk, chunk.y);
}

void place_chunk(const FramePose pose, const CropLimits crop, Chunk& chunk) {
  for (int i = 0; i < kChunk; ++i)
    chunk.placed[i] =
        int{place(pose, crop, chunk.x[i], chunk.y[i], chunk.x_mm[i], chunk.y_mm[i], chunk.z_mm[i])};
}

/// follow_peak() for the first `count`, whose rays are known.
void follow_chunk(const LensMap lens, const FramePose pose, const CropLimits crop, const Passage& given,
                  const KeptPictures& pictures, int count, Chunk& chunk) {
  const Passage passage = given;
  std::fill_n(chunk.travel, kChunk, 0.0F);
  for (int first = 0; first < count; first += kTracks) {
    Tracks<kTracks> tracks;
    for (int i = 0; i < kTracks; ++i) {
      tracks.line[i] = chunk.line[first + i];
      tracks.position[i] = chunk.position[first + i];
    }
    // Each case is compiled apart, so that the usual lens's loop has no branch and vectorises.
    if (lens.model == LensModel::Pinhole) {
      LensMap pinhole = lens;
      pinhole.model = LensModel::Pinhole;
      for (int i = 0; i < kTracks; ++i)
        aim_track(pinhole, pose, passage, chunk.x[first + i], chunk.y[first + i], tracks, i);
    } else {
      for (int i = 0; i < kTracks; ++i)
        aim_track(lens, pose, passage, chunk.x[first + i], chunk.y[first + i], tracks, i);
    }
    Crossings<kTracks> crossings;
    find_spots(pictures, passage, tracks, chunk.width_px + first, crossings);
    for (int i = 0; i < kTracks; ++i) {
      if (chunk.on_lens[first + i] == 0) continue;
      chunk.line[first + i] = crossings.line[i];
      chunk.position[first + i] = crossings.position[i];
      chunk.travel[first + i] = crossings.travel[i];
      chunk.followed[first + i] = crossings.followed[i];
      chunk.grazing[first + i] = crossings.grazing[i];
    }
  }
  find_rays(lens, chunk);
  for (int i = 0; i < kChunk; ++i) {
    chunk.placed[i] = int{place(pose_after(pose, passage, chunk.travel[i]), crop, chunk.x[i], chunk.y[i],
                                chunk.x_mm[i], chunk.y_mm[i], chunk.z_mm[i])};
  }
}

}  // namespace

TileCounts triangulate_tile_simd(const ProfileJob& job, const FrameTask& task, LineRange lines,
                                 const Peak* peaks, ScanPoint* points, const Passage* passage,
                                 const KeptPictures& pictures) {
  const bool packed = job.points_per_line() == 1;
  const int slots = lines.count * job.points_per_line();
  const LineLimits* limits = job.limits_of(task, 0);
  PeakCounts<int> counts;
  Chunk chunk;
  std::fill_n(chunk.followed, kChunk, 0);
  std::fill_n(chunk.grazing, kChunk, 0);
  for (int slot = 0; slot < slots;) {
    int count = 0;
    for (; slot < slots && count < kChunk; ++slot) {
      chunk.slot[count] = slot;
      chunk.line[count] = static_cast<float>(lines.first + (packed ? slot : slot / kMaxPeaks));
      chunk.position[count] = peaks[slot].position_px;
      count += int{peaks[slot].state == PeakState::Selected};
      if (!packed) points[slot].confidence = 0;
    }
    if (count == 0) break;
    for (int i = count; i < kChunk; ++i) {
      chunk.line[i] = chunk.line[0];
      chunk.position[i] = chunk.position[0];
    }
    find_rays(job.lens, chunk);
    if (passage != nullptr && passage->usable()) {
      for (int i = 0; i < kChunk; ++i)
        chunk.width_px[i] = i < count ? second_look_width_px(peaks[chunk.slot[i]]) : 0;
      follow_chunk(job.lens, task.pose, task.crop, *passage, pictures, count, chunk);
    } else {
      place_chunk(task.pose, task.crop, chunk);
    }
    for (int i = 0; i < count; ++i) {
      const int at = chunk.slot[i];
      const int line = lines.first + (packed ? at : at / kMaxPeaks);
      const Peak peak = peaks[at];
      const PeakFate fate{chunk.on_lens[i] != 0, (chunk.on_lens[i] & chunk.placed[i]) != 0,
                          chunk.followed[i] != 0};
      if (fate.placed) {
        points[packed ? counts.points : at] = {chunk.x_mm[i],
                                               chunk.y_mm[i],
                                               chunk.z_mm[i],
                                               static_cast<std::uint16_t>(line),
                                               peak.intensity,
                                               confidence_of(peak, chunk.grazing[i] != 0),
                                               {}};
      }
      counts.add(peak, fate, limits != nullptr ? limits + line : nullptr);
    }
  }
  TileCounts total;
  total += counts;
  return total;
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(triangulate_tile_simd);

TileCounts triangulate_tile(const ProfileJob& job, const FrameTask& task, LineRange lines, const Peak* peaks,
                            ScanPoint* points, const Passage* passage, const KeptPictures& pictures) {
  return HWY_DYNAMIC_DISPATCH(triangulate_tile_simd)(job, task, lines, peaks, points, passage, pictures);
}

}  // namespace sheetlight::cpu
#endif
