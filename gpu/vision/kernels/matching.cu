#include <type_traits>

#include "gpu/vision/kernels/common.cuh"

namespace sheetlight::gpu {
namespace {

using namespace vision;

constexpr int kMatchRows = 32;
constexpr int kMatchWarps = 16;

/// Counting bits runs at a quarter of the rate of logic, so carry-save adders first turn eight words into
/// four.
__device__ int hamming(const Descriptor& a, const Descriptor& b) {
  std::uint32_t w[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) w[i] = a.words[i] ^ b.words[i];
  const auto carry = [](std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    return (x & y) | (z & (x | y));
  };
  const std::uint32_t first = w[0] ^ w[1] ^ w[2];
  const std::uint32_t second = w[3] ^ w[4] ^ w[5];
  const std::uint32_t twos[] = {carry(w[0], w[1], w[2]), carry(w[3], w[4], w[5]), carry(first, second, w[6])};
  return __popc(first ^ second ^ w[6]) + __popc(w[7]) + 2 * __popc(twos[0] ^ twos[1] ^ twos[2]) +
         4 * __popc(carry(twos[0], twos[1], twos[2]));
}

/// A warp's distances from 32 rows to 8 columns. Lane i gets those of the rows i / 4 + 8 r and the columns
/// 2 (i % 4) + c, which is how a tensor core leaves them.
struct Distances {
  int of[4][2] = {};
};

/// Beyond the end of a set its last descriptor stands in, which changes no minimum.
struct DescriptorSet {
  const Descriptor* descriptors;
  int count;

  __device__ int index(int i) const { return min(i, count - 1); }
  __device__ const Descriptor& operator[](int i) const { return descriptors[index(i)]; }
};

struct ByCounting {
  Descriptor rows[4];

  __device__ ByCounting(const DescriptorSet& set, int top, int lane) {
#pragma unroll
    for (int r = 0; r < 4; ++r) rows[r] = set[top + lane / 4 + 8 * r];
  }
  __device__ Distances to(const DescriptorSet& set, int left, int lane) const {
    Distances distances;
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      const Descriptor column = set[left + 2 * (lane % 4) + c];
#pragma unroll
      for (int r = 0; r < 4; ++r) distances.of[r][c] = hamming(rows[r], column);
    }
    return distances;
  }
};

// These generations multiply matrices of bits in hardware.
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000
struct ByTensorCores {
  uint2 rows[4];

  static __device__ uint2 quarter(const Descriptor& descriptor, int lane) {
    return reinterpret_cast<const uint2*>(descriptor.words)[lane % 4];
  }
  static __device__ uint2 inverted(uint2 bits) { return {~bits.x, ~bits.y}; }
  static __device__ void add_common_bits(uint2 upper, uint2 lower, uint2 column, int* upper_sums,
                                         int* lower_sums) {
    asm volatile(
        "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(upper_sums[0]), "+r"(upper_sums[1]), "+r"(lower_sums[0]), "+r"(lower_sums[1])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(column.x), "r"(column.y));
  }

  __device__ ByTensorCores(const DescriptorSet& set, int top, int lane) {
#pragma unroll
    for (int r = 0; r < 4; ++r) rows[r] = quarter(set[top + lane / 4 + 8 * r], lane);
  }
  __device__ Distances to(const DescriptorSet& set, int left, int lane) const {
    const uint2 column = quarter(set[left + lane / 4], lane);
    Distances distances;
#pragma unroll
    for (int r = 0; r < 4; r += 2) {
      add_common_bits(rows[r], rows[r + 1], inverted(column), distances.of[r], distances.of[r + 1]);
      add_common_bits(inverted(rows[r]), inverted(rows[r + 1]), column, distances.of[r], distances.of[r + 1]);
    }
    return distances;
  }
};
#else
using ByTensorCores = ByCounting;
#endif

/// A block takes 32 descriptors of either set through all of the other, so it needs no atomics and writes
/// straight to the host.
template <bool TensorCores>
__global__ void __launch_bounds__(32 * kMatchWarps) find_nearest(const __grid_constant__ MatchWork work) {
  __shared__ std::uint32_t keys[kMatchWarps][kMatchRows];
  const DescriptorSet first{work.descriptors, work.first_count};
  const DescriptorSet second{work.descriptors + work.first_count, work.second_count};
  const int block = static_cast<int>(blockIdx.x);
  const int first_blocks = divide_up(first.count, kMatchRows);
  const bool forward = block < first_blocks;
  const DescriptorSet own = forward ? first : second;
  const DescriptorSet others = forward ? second : first;
  const int top = (forward ? block : block - first_blocks) * kMatchRows;
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);

  const std::conditional_t<TensorCores, ByTensorCores, ByCounting> rows(own, top, lane);
  std::uint32_t best[4] = {kNoMatch, kNoMatch, kNoMatch, kNoMatch};
#pragma unroll 4
  for (int left = 8 * warp; left < others.count; left += 8 * kMatchWarps) {
    const Distances distances = rows.to(others, left, lane);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int column = others.index(left + 2 * (lane % 4) + i % 2);
      best[i / 2] = min(best[i / 2], match_key(distances.of[i / 2][i % 2], column));
    }
  }
#pragma unroll
  for (int r = 0; r < 4; ++r) {
    for (int half = 2; half > 0; half /= 2) best[r] = min(best[r], __shfl_xor_sync(kAllLanes, best[r], half));
    if (lane % 4 == 0) keys[warp][lane / 4 + 8 * r] = best[r];
  }
  __syncthreads();
  if (warp != 0 || top + lane >= own.count) return;
  std::uint32_t key = kNoMatch;
  for (const auto& of_warp : keys) key = min(key, of_warp[lane]);
  work.host_keys[(forward ? 0 : first.count) + top + lane] = key;
}

/// A hand-over with the copy engine takes longer than this copy. A thread for each half of a descriptor.
__global__ void fetch_descriptors(const __grid_constant__ MatchWork work) {
  const int i = thread_x();
  if (i >= 2 * (work.first_count + work.second_count)) return;
  reinterpret_cast<uint4*>(work.descriptors)[i] = reinterpret_cast<const uint4*>(work.host_descriptors)[i];
}

}  // namespace

void launch_matching(const MatchWork& work, bool tensor_cores, const Stream& stream) {
  const auto blocks = [](int count, int each) { return static_cast<unsigned>(divide_up(count, each)); };
  fetch_descriptors<<<blocks(2 * (work.first_count + work.second_count), 64), 64, 0, stream.get()>>>(work);
  const unsigned grid = blocks(work.first_count, kMatchRows) + blocks(work.second_count, kMatchRows);
  const auto kernel = tensor_cores ? find_nearest<true> : find_nearest<false>;
  kernel<<<grid, dim3(32, kMatchWarps), 0, stream.get()>>>(work);
  check_launch("matching features");
}

}  // namespace sheetlight::gpu
