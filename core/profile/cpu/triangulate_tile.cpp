#include "core/profile/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/profile/cpu/triangulate_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheetlight::cpu::HWY_NAMESPACE {
namespace {

constexpr int kChunk = 64;

/// Peaks side by side, so that the compiler vectorises the shared per-point functions for each instruction
/// set.
struct Chunk {
  float line[kChunk];
  float position[kChunk];
  float x_mm[kChunk];
  float y_mm[kChunk];
  float z_mm[kChunk];
  int slot[kChunk];
  int placed[kChunk];
};

void place_chunk(const LensMap lens, const FramePose pose, const CropLimits crop, Chunk& chunk) {
  float xd[kChunk];
  float yd[kChunk];
  float x[kChunk];
  float y[kChunk];
  int converged[kChunk];
  for (int i = 0; i < kChunk; ++i) {
    x[i] = xd[i] = lens.x(chunk.line[i], chunk.position[i]);
    y[i] = yd[i] = lens.y(chunk.line[i], chunk.position[i]);
    converged[i] = chunk.placed[i] = 0;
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
      chunk.placed[i] |= now & int{orientation > 0};
      converged[i] |= now;
      finished += converged[i];
    }
  }
  for (int i = 0; i < kChunk; ++i) {
    chunk.placed[i] &= int{place(pose, crop, x[i], y[i], chunk.x_mm[i], chunk.y_mm[i], chunk.z_mm[i])};
  }
}

}  // namespace

TileCounts triangulate_tile_simd(const ProfileJob& job, const FramePose& pose, LineRange lines,
                                 const Peak* peaks, ScanPoint* points) {
  const bool packed = job.rules.peaks_per_line == 1;
  const int slots = lines.count * job.rules.peaks_per_line;
  int found = 0;
  int written = 0;
  Chunk chunk;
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
    place_chunk(job.lens, pose, job.crop, chunk);
    found += count;
    for (int i = 0; i < count; ++i) {
      if (chunk.placed[i] == 0) continue;
      const Peak& peak = peaks[chunk.slot[i]];
      points[packed ? written : chunk.slot[i]] = {chunk.x_mm[i],
                                                  chunk.y_mm[i],
                                                  chunk.z_mm[i],
                                                  static_cast<std::uint16_t>(chunk.line[i]),
                                                  peak.intensity,
                                                  peak.confidence,
                                                  {}};
      ++written;
    }
  }
  return packed ? TileCounts{static_cast<std::uint16_t>(found), static_cast<std::uint16_t>(written)}
                : TileCounts{};
}

}  // namespace sheetlight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheetlight::cpu {

HWY_EXPORT(triangulate_tile_simd);

TileCounts triangulate_tile(const ProfileJob& job, const FramePose& pose, LineRange lines, const Peak* peaks,
                            ScanPoint* points) {
  return HWY_DYNAMIC_DISPATCH(triangulate_tile_simd)(job, pose, lines, peaks, points);
}

}  // namespace sheetlight::cpu
#endif
