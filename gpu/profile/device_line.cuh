#pragma once

#include "gpu/profile/profile_kernel.hpp"

namespace sheetlight::gpu {

/// `first + count * step_bytes` in one instruction, for a count that is not negative. The compiler would
/// spend five, widening the factors first, and addresses are much of the work on a short line.
__device__ __forceinline__ const std::uint8_t* stepped(const std::uint8_t* first, int count, int step_bytes) {
  const std::uint8_t* pixel;
  asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(pixel) : "r"(count), "r"(step_bytes), "l"(first));
  return pixel;
}

struct DeviceLine : Mono8Line {
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int value(int i) const {
#ifdef __CUDA_ARCH__
    return __ldg(stepped(first, i, step_bytes));
#else
    return Mono8Line::value(i);
#endif
  }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int search(int i) const { return value(i); }
  [[nodiscard]] SHEETLIGHT_HOST_DEVICE int raw(int i) const { return value(i); }
};

}  // namespace sheetlight::gpu
