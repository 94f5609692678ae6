#pragma once

#include <functional>
#include <string>
#include <vector>

#include "acquisition/camera/aravis/connection.hpp"

namespace sheetlight::aravis {

/// Switches off what makes the stripe's brightness drift or bends its shape: automatic exposure, gain and
/// white balance, gamma and look-up tables. A feature for which `chosen` is true stays. Returns a warning for
/// what was switched off, and one for what is still on.
std::vector<std::string> switch_automatic_modes_off(Connection& connection,
                                                    const std::function<bool(const std::string&)>& chosen);

}  // namespace sheetlight::aravis
