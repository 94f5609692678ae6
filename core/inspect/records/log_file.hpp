#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/files.hpp"

namespace sheetlight {

/// Each cell under its heading.
using LogRow = std::vector<std::pair<std::string, std::string>>;

/// Adds rows to a CSV log, which it starts if there is none. `rows` is given the decimal mark that suits the
/// file. Headings that are new are added at the right.
///
/// The file is changed in place under a lock, so it keeps its owner, its links, its separator and its
/// encoding, and several programs may add to it at once. After a failure it is as it was. Throws FileError,
/// or InputError when the file is damaged or is some other table.
void append_to_log(const Path& path, const std::function<std::vector<LogRow>(char decimal_mark)>& rows);

}  // namespace sheetlight
