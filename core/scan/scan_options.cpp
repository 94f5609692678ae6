#include "core/scan/scan_options.hpp"

#include "core/base/binding.hpp"

namespace sheetlight {

Bindings bind_settings(ScanCrop& crop) {
  return {{setting::kMinZ, crop.min_z_mm},
          {setting::kMaxZ, crop.max_z_mm},
          {setting::kRadius, crop.radius_mm},
          {setting::kBox, crop.box_mm}};
}

}  // namespace sheetlight
