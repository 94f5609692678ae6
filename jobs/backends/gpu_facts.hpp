#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "acquisition/camera/doctor.hpp"
#include "core/base/error.hpp"

namespace sheetlight {

/// Asks CUDA, which starts the GPU if there is one.
GpuFacts find_gpu_facts();

/// Whether a build holds code that a GPU can run. `architectures` is as CMake names them, with commas
/// between: "86-real,75-virtual,90". `capability` is 87 for 8.7, and `integrated` is true for a Jetson.
bool has_code_for(std::string_view architectures, int capability, bool integrated);

/// What to tell a user whose GPU failed to start. Nothing on a computer without an NVIDIA driver, where the
/// CPU is no surprise.
std::optional<std::string> fallback_warning(const GpuFacts& gpu, const Error& failure);

}  // namespace sheetlight
