#pragma once

#include "acquisition/camera/doctor.hpp"

namespace sheetlight {

/// Asks CUDA, which starts the GPU if there is one.
GpuFacts find_gpu_facts();

}  // namespace sheetlight
