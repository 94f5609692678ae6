#include <algorithm>

#include "gpu/profile/profile_kernel.hpp"
#include "gpu/runtime/resources.hpp"

namespace sheetlight::gpu {
namespace {

constexpr int kPathThreads = 128;
/// Two peaks in each of 1280 lines. More would crowd the other kernels out of a multiprocessor.
constexpr std::size_t kMostPathBytes = std::size_t{80} << 10;

/// Each thread lists and reads out its own run of lines, and one finds the path between.
__device__ __forceinline__ void choose_along_path(const Peak* candidates, int first_line, int end_line,
                                                  int first_node, int node_count, PathNode* nodes,
                                                  Peak* chosen) {
  for (int line = first_line, at = first_node; line < end_line; ++line)
    at += add_path_nodes(candidates + line * kMaxPeaks, line, nodes + at);
  __syncthreads();
  if (threadIdx.x == 0) mark_cheapest_path(nodes, node_count);
  __syncthreads();
  for (int line = first_line, at = first_node; line < end_line; ++line) {
    const int count = count_acceptable(candidates + line * kMaxPeaks);
    const int slot = slot_on_path(nodes, at, count);
    chosen[line] = slot < 0 ? Peak{} : candidates[line * kMaxPeaks + slot];
    at += count;
  }
}

/// A block for each frame. Its nodes lie in shared memory when they fit, since each step waits for the last.
__global__ void __launch_bounds__(kPathThreads)
    find_paths(const Peak* all_candidates, int lines, int shared_node_count, PathNode* spare_nodes,
               Peak* peaks) {
  extern __shared__ PathNode shared_nodes[];
  __shared__ int counts[kPathThreads];
  const std::size_t frame_line = static_cast<std::size_t>(blockIdx.x) * lines;
  const Peak* candidates = all_candidates + frame_line * kMaxPeaks;
  const int own = static_cast<int>(threadIdx.x);
  const int share = (lines + kPathThreads - 1) / kPathThreads;
  const int first_line = min(own * share, lines);
  const int end_line = min(first_line + share, lines);
  int count = 0;
  for (int line = first_line; line < end_line; ++line)
    count += count_acceptable(candidates + line * kMaxPeaks);
  counts[own] = count;
  __syncthreads();
  int first_node = 0;
  int node_count = 0;
  for (int i = 0; i < kPathThreads; ++i) {
    first_node += i < own ? counts[i] : 0;
    node_count += counts[i];
  }
  if (node_count <= shared_node_count) {
    choose_along_path(candidates, first_line, end_line, first_node, node_count, shared_nodes,
                      peaks + frame_line);
  } else {
    choose_along_path(candidates, first_line, end_line, first_node, node_count,
                      spare_nodes + frame_line * kMaxPeaks, peaks + frame_line);
  }
}

std::size_t most_shared_path_bytes() {
  static const std::size_t bytes = [] {
    const std::size_t most =
        std::min(kMostPathBytes, device_properties().sharedMemPerBlockOptin - kPathThreads * sizeof(int));
    check(
        cudaFuncSetAttribute(find_paths, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)),
        "reserving shared memory");
    return most;
  }();
  return bytes;
}

}  // namespace

void launch_path_finding(const ProfileLaunch& launch, std::size_t task_count, cudaStream_t stream) {
  const int lines = launch.job.line_count();
  const std::size_t nodes =
      std::min(most_shared_path_bytes() / sizeof(PathNode), static_cast<std::size_t>(lines) * kMaxPeaks);
  find_paths<<<static_cast<unsigned>(task_count), kPathThreads, nodes * sizeof(PathNode), stream>>>(
      launch.candidates, lines, static_cast<int>(nodes), launch.nodes, launch.results.peaks);
}

}  // namespace sheetlight::gpu
