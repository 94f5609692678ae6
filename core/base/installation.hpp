#pragma once

#include <string_view>

#include "core/base/files.hpp"

namespace sheetlight {

/// A module or helper program in lib/sheetlight, found from where this program or library lies, so that an
/// installed copy can be moved. Just `name` when it is not there, which leaves the search to the system.
Path installed_helper(std::string_view name);

}  // namespace sheetlight
