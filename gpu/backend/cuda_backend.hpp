#pragma once

#include <memory>

#include "core/scan/backend.hpp"

namespace sheetlight::gpu {

/// Starts the GPU. Throws DeviceError when there is none that can be used.
std::shared_ptr<Backend> make_cuda_backend();

}  // namespace sheetlight::gpu
