#include "core/base/dates.hpp"

#include <ctime>

#include <fmt/chrono.h>

namespace sheetlight {

std::string utc_now() { return fmt::format("{:%FT%T}Z", fmt::gmtime(std::time(nullptr))); }

std::string local_now() {
  std::string date = fmt::format("{:%FT%T%z}", fmt::localtime(std::time(nullptr)));
  // fmt writes the offset's colon only from version 10.
  return date.insert(date.size() - 2, ":");
}

}  // namespace sheetlight
