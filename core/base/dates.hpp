#pragma once

#include <string>

/// The present moment in ISO 8601, to the second.
namespace sheetlight {

/// Such as "2025-03-01T13:05:09Z".
std::string utc_now();
/// Such as "2025-03-01T14:05:09+01:00".
std::string local_now();

}  // namespace sheetlight
