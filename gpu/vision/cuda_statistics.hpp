#pragma once

#include <memory>

#include "core/vision/statistics.hpp"

namespace sheetlight::gpu {

/// Uploads into one batch while the kernel sums the other. Pictures that lie side by side go up as one copy,
/// so pinned ones must then be of one allocation, as those of a back end's allocator are.
std::unique_ptr<SequenceStatistics> make_cuda_statistics();

}  // namespace sheetlight::gpu
