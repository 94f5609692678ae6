#pragma once

#include <memory>

#include "core/vision/vision.hpp"

namespace sheetlight::gpu {

/// The vision kernels on the current device, with a stream of their own. Pictures in pinned memory upload
/// fastest, but any will do. Throws DeviceError, as do its methods.
std::shared_ptr<Vision> make_cuda_vision();

}  // namespace sheetlight::gpu
