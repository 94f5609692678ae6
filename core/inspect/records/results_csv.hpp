#pragma once

#include "core/inspect/records/records.hpp"

namespace sheetlight {

/// Adds a row for each part, and starts the file if there is none. Values go under their own headings:
/// those that a changed plan brings are added at the right, and earlier rows keep theirs. A file that a
/// spreadsheet saved with semicolons stays that way. Throws as append_to_log() does.
void append_result(const Path& path, const Inspection& inspection, const Traceability& trace);

}  // namespace sheetlight
