#pragma once

#include <memory>

#include "core/profile/profiler.hpp"

namespace sheetlight::gpu {

/// Each lane has a stream of its own, so one batch uploads while another is profiled and a third downloads.
std::shared_ptr<Profiler> make_cuda_profiler();

}  // namespace sheetlight::gpu
