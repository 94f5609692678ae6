#pragma once

/// Marks a function that both back ends compile. Headers that use it are plain C++17.
#ifdef __CUDACC__
#define SHEETLIGHT_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define SHEETLIGHT_HOST_DEVICE inline __attribute__((always_inline))
#endif
