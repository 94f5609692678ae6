#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include "core/profile/line/choose_peak.hpp"
#include "core/profile/line/passage.hpp"
#include "core/profile/profile_job.hpp"

namespace sheetlight::gpu {

/// A block of threads works on one tile of one frame, a thread for each line.
inline constexpr int kMostTileLines = 128;
inline constexpr int kLeastTileLines = 32;

struct TileShape {
  bool plain_mono8 = false;
  int lines = 0;
  int per_frame = 0;
  int line_step = 0;  ///< These two lay out the tile's block maxima.
  int block_step = 0;
  std::size_t maxima_bytes = 0;
  /// Otherwise the lines are too long, and each tile needs `maxima_bytes` of scratch memory.
  bool maxima_in_shared = false;
};

/// The widest tile that leaves room for several blocks on a multiprocessor of this device. `corrected` says
/// that the batch has laser-off pictures or ignored pixels.
TileShape tile_shape(const ProfileJob& job, bool corrected);

/// Every pointer must be one that the device can address.
struct ProfileLaunch {
  ProfileJob job;
  TileShape shape;
  const std::uint8_t* pictures = nullptr;
  std::size_t picture_pitch_bytes = 0;
  const std::uint8_t* ignored = nullptr;
  const FrameTask* tasks = nullptr;
  std::uint8_t* scratch = nullptr;
  ProfileResults results;
  /// For a job that follows a path: kMaxPeaks of each for every line of the batch.
  Peak* candidates = nullptr;
  PathNode* nodes = nullptr;
};

/// One fused kernel: unpacks, subtracts, finds the peaks, undistorts, meets the sheet and applies the pose.
/// When the job keeps pictures it writes only the peaks, and when it follows a path only the candidates.
void launch_profiling(const ProfileLaunch& launch, std::size_t task_count, cudaStream_t stream);

/// Writes the peaks that continuity keeps of the candidates.
void launch_path_finding(const ProfileLaunch& launch, std::size_t task_count, cudaStream_t stream);

/// Writes the points of those peaks, which it follows through the pictures if the job keeps any.
void launch_placing(const ProfileLaunch& launch, const Passage* passages, std::size_t task_count,
                    cudaStream_t stream);

}  // namespace sheetlight::gpu
