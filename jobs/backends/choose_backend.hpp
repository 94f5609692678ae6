#pragma once

#include <memory>

#include "core/scan/backend.hpp"

namespace sheetlight {

enum class BackendChoice { Auto, Cpu, Cuda };

/// What the back end is wanted for. Starting a GPU takes longer than the CPU needs for brief work.
enum class Workload { Brief, Sustained };

/// Auto takes whichever is faster for the work. Cuda without a usable GPU throws DeviceError.
std::shared_ptr<Backend> choose_backend(BackendChoice choice, Workload workload = Workload::Sustained);

}  // namespace sheetlight
