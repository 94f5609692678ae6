#include "tests/bench/profile/gpu/plain_scheme.hpp"

namespace sheetlight::bench {
namespace {

__global__ void plain_centroids(const unsigned* words, int groups, int height, int threshold,
                                float* positions_px) {
  const int group = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (group >= groups) return;
  int mass[4] = {};
  int moment[4] = {};
  for (int y = 0; y < height; ++y) {
    const unsigned word = words[y * groups + group];
    for (int i = 0; i < 4; ++i) {
      const int weight = max(static_cast<int>(word >> 8 * i & 0xFF) - threshold, 0);
      mass[i] += weight;
      moment[i] += weight * y;
    }
  }
  for (int i = 0; i < 4; ++i)
    positions_px[4 * group + i] =
        mass[i] > 0 ? static_cast<float>(moment[i]) / static_cast<float>(mass[i]) : -1.0F;
}

}  // namespace

void launch_plain_centroids(const std::uint8_t* pixels, int width, int height, int threshold,
                            float* positions_px, cudaStream_t stream) {
  plain_centroids<<<(width / 4 + 15) / 16, 16, 0, stream>>>(reinterpret_cast<const unsigned*>(pixels),
                                                            width / 4, height, threshold, positions_px);
}

}  // namespace sheetlight::bench
