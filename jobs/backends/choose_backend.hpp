#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/scan/backend.hpp"

namespace sheetlight {

enum class BackendChoice { Auto, Cpu, Cuda };

/// What the back end is wanted for. Starting a GPU takes longer than the CPU needs for brief work.
enum class Workload { Brief, Sustained };

/// Auto takes whichever is faster for the work. Cuda without a usable GPU throws DeviceError. `warn` hears
/// why, when Auto takes the CPU although the computer has an NVIDIA driver.
std::shared_ptr<Backend> choose_backend(BackendChoice choice, Workload workload = Workload::Sustained,
                                        const std::function<void(const std::string&)>& warn = {});

}  // namespace sheetlight
