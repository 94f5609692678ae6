#include "gpu/vision/kernels/common.cuh"

namespace sheetlight::gpu {
namespace {

using namespace vision;

/// A block for each shortlisted corner, and in the end a thread for each bit. A corner's rank among the
/// others is its place in the result, so nothing is sorted.
__global__ void __launch_bounds__(kDescriptorBits)
    describe(const __grid_constant__ FeaturePlan plan, const __grid_constant__ FeatureWork work) {
  constexpr int kSide = kRawPatchSide;
  constexpr int kMargin = kCornerBorder - kPatchRadius;
  __shared__ std::uint8_t raw[kSide * kSide];
  __shared__ std::uint16_t down[kPatchSide * kSide];
  __shared__ std::uint16_t patch[kPatchSide * 32];
  __shared__ int moments[2];

  const int thread = static_cast<int>(threadIdx.x);
  const int slot = static_cast<int>(blockIdx.x);
  const int lane = thread % 32;
  const bool begun = lane < plan.level_count && work.shortlists[lane].first <= slot;
  const int level = __popc(__ballot_sync(kAllLanes, begun)) - 1;
  const Shortlist list = work.shortlists[level];
  if (slot >= list.first + list.count) return;
  const CornerKey key = work.shortlisted[slot];

  const GreyPixels mono = plan.levels[level];
  const std::uint8_t* origin = mono.row(corner_y(key) - kCornerBorder) + corner_x(key) - kCornerBorder;
  for (int i = thread; i < kSide * kSide; i += kDescriptorBits)
    raw[i] = origin[i / kSide * mono.pitch + i % kSide];
  if (thread < 2) moments[thread] = 0;
  int rank = 0;
  for (int first = 0; first < list.count; first += kDescriptorBits) {
    rank += __syncthreads_count(first + thread < list.count &&
                                work.shortlisted[list.first + first + thread] > key);
  }
  if (rank >= list.quota) return;

  for (int i = thread; i < kPatchSide * kSide; i += kDescriptorBits) down[i] = smoothed(raw + i, kSide);
  int moment_x = 0;
  int moment_y = 0;
  for (int y = thread / 32; y < kPatchSide; y += kDescriptorBits / 32) {
    if (!in_patch(lane - kPatchRadius, y - kPatchRadius)) continue;
    const int value = raw[(y + kMargin) * kSide + lane + kMargin];
    moment_x += value * (lane - kPatchRadius);
    moment_y += value * (y - kPatchRadius);
  }
  moment_x = warp_sum(moment_x);
  moment_y = warp_sum(moment_y);
  if (lane < 2) atomicAdd(moments + lane, lane == 0 ? moment_x : moment_y);
  __syncthreads();
  for (int y = thread / 32; y < kPatchSide && lane < kPatchSide; y += kDescriptorBits / 32) {
    patch[y * 32 + lane] = smoothed(down + y * kSide + lane, 1);
  }
  __syncthreads();

  const Turn turn = Turn::toward(moments[0], moments[1]);
  const unsigned bits = __ballot_sync(
      kAllLanes, turn.compare(patch + kPatchRadius * 32 + kPatchRadius, 32, work.pattern[thread]));
  if (lane == 0) work.descriptors[list.first_feature + rank].words[thread / 32] = bits;
  if (thread == 0) work.keypoints[list.first_feature + rank] = make_keypoint(key, level, turn);
}

}  // namespace

void launch_description(const FeaturePlan& plan, const FeatureWork& work, const Stream& stream) {
  const auto blocks = static_cast<unsigned>(plan.max_features + plan.level_count * kShortlistSlack);
  describe<<<blocks, kDescriptorBits, 0, stream.get()>>>(plan, work);
  check_launch("describing features");
}

}  // namespace sheetlight::gpu
