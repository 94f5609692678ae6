#pragma once

/// Every thread of the warp must call these, and each gets the result.
namespace sheetlight::gpu {

inline constexpr unsigned kAllLanes = 0xFFFFFFFF;

template <class Integer>
__device__ Integer warp_sum(Integer value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  for (int half = 16; half > 0; half /= 2) value += __shfl_xor_sync(kAllLanes, value, half);
  return value;
#endif
}

__device__ inline unsigned warp_min(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(kAllLanes, value);
#else
  for (int half = 16; half > 0; half /= 2) value = min(value, __shfl_xor_sync(kAllLanes, value, half));
  return value;
#endif
}

}  // namespace sheetlight::gpu
