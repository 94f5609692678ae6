#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

namespace sheetlight::bench {

/// The baseline: a thresholded centroid for each column of one Mono8 frame, a thread for every four columns,
/// in blocks of 16. It does not triangulate.
void launch_plain_centroids(const std::uint8_t* pixels, int width, int height, int threshold,
                            float* positions_px, cudaStream_t stream);

}  // namespace sheetlight::bench
