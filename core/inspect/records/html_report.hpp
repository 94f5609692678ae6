#pragma once

#include <string>

#include "core/inspect/records/records.hpp"

namespace sheetlight {

/// One page that needs no other file, script or network: the verdict, who measured what on which rig,
/// pictures of `cloud` with each measurement marked, every check, and a line to sign. Thread safe.
std::string html_report(const Inspection& inspection, const Traceability& trace, const PointCloud& cloud);

}  // namespace sheetlight
