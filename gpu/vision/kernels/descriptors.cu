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

  const Plane plane = plan.levels[level];
  const std::uint8_t* origin = plane.row(corner_y(key) - kCornerBorder) + corner_x(key) - kCornerBorder;
  for (int i = thread; i < kSide * kSide; i += kDescriptorBits)
    raw[i] = origin[i / kSide * plane.pitch + i % kSide];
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

/// Counting bits runs at a quarter of the rate of logic, so carry-save adders first turn eight words into
/// five.
__device__ int hamming(const Descriptor& a, const Descriptor& b) {
  std::uint32_t w[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) w[i] = a.words[i] ^ b.words[i];
  const auto carry = [](std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x & y) | (z & (x | y));
  };
  const std::uint32_t first = w[0] ^ w[1] ^ w[2];
  const std::uint32_t second = w[3] ^ w[4] ^ w[5];
  return __popc(first ^ second ^ w[6]) + __popc(w[7]) +
         2 * (__popc(carry(w[0], w[1], w[2])) + __popc(carry(w[3], w[4], w[5])) +
              __popc(carry(first, second, w[6])));
}

/// A thread holds a descriptor of the first set and meets 32 of the second. Each distance serves both
/// directions. Beyond the end of a set its last descriptor stands in, which changes no minimum.
__global__ void __launch_bounds__(kBlock)
    find_nearest(const Descriptor* descriptors, int first_count, int second_count, std::uint32_t* keys) {
  __shared__ uint4 other_halves[2 * 32];
  __shared__ std::uint32_t other_keys[32];

  const int thread = static_cast<int>(threadIdx.x);
  const int index = min(static_cast<int>(blockIdx.y) * kBlock + thread, first_count - 1);
  const auto other_index = [&](int i) {
    return min(static_cast<int>(blockIdx.x) * 32 + i, second_count - 1);
  };
  auto* others = reinterpret_cast<Descriptor*>(other_halves);
  others[thread / 8].words[thread % 8] = descriptors[first_count + other_index(thread / 8)].words[thread % 8];
  if (thread < 32) other_keys[thread] = kNoMatch;
  const Descriptor own = descriptors[index];
  __syncthreads();

  std::uint32_t own_key = kNoMatch;
  std::uint32_t other_key = kNoMatch;
#pragma unroll
  for (int i = 0; i < 32; ++i) {
    const int distance = hamming(own, others[i]);
    own_key = min(own_key, match_key(distance, other_index(i)));
    const std::uint32_t best = warp_min(match_key(distance, index));
    if (thread % 32 == i) other_key = best;
  }
  atomicMin(keys + index, own_key);
  atomicMin(other_keys + thread % 32, other_key);
  __syncthreads();
  if (thread < 32) atomicMin(keys + first_count + other_index(thread), other_keys[thread]);
}

__global__ void copy_quads(const uint4* source, uint4* target, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) target[i] = source[i];
}

}  // namespace

void launch_copy(std::uint32_t* target, const std::uint32_t* source, std::size_t words,
                 const Stream& stream) {
  constexpr unsigned kThreads = 128;
  const std::size_t quads = (words + 3) / 4;
  copy_quads<<<static_cast<unsigned>((quads + kThreads - 1) / kThreads), kThreads, 0, stream.get()>>>(
      reinterpret_cast<const uint4*>(source), reinterpret_cast<uint4*>(target), quads);
  check_launch("copying descriptors");
}

void launch_description(const FeaturePlan& plan, const FeatureWork& work, const Stream& stream) {
  const auto blocks = static_cast<unsigned>(plan.max_features + plan.level_count * kShortlistSlack);
  describe<<<blocks, kDescriptorBits, 0, stream.get()>>>(plan, work);
  check_launch("describing features");
}

void launch_matching(const Descriptor* descriptors, int first_count, int second_count, std::uint32_t* keys,
                     const Stream& stream) {
  const dim3 grid(static_cast<unsigned>(divide_up(second_count, 32)),
                  static_cast<unsigned>(divide_up(first_count, kBlock)));
  find_nearest<<<grid, kBlock, 0, stream.get()>>>(descriptors, first_count, second_count, keys);
  check_launch("matching features");
}

}  // namespace sheetlight::gpu
