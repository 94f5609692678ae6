#pragma once

#include <memory>

#include "core/vision/statistics.hpp"

namespace sheetlight::gpu {

/// Uploads into one batch while the kernel sums the other.
std::unique_ptr<SequenceStatistics> make_cuda_statistics();

}  // namespace sheetlight::gpu
