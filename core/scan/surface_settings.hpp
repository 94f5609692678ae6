#pragma once

#include "core/base/binding.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight {

/// Space-time analysis, the exposures and the depths.
Bindings bind_surface(ScanOptions& options);

}  // namespace sheetlight
