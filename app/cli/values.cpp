#include <limits>

#include <fmt/core.h>

#include "app/cli/arguments.hpp"
#include "core/base/text.hpp"

namespace sheetlight::cli {

void parse_value(const std::string& text, std::string& value) { value = text; }

void parse_value(const std::string& text, Path& value) {
  if (text.empty()) throw UsageError("must be a path");
  value = text;
}

void parse_value(const std::string& text, double& value) {
  const auto number = parse_number(text);
  if (!number) throw UsageError("must be a number, written with a decimal point");
  value = *number;
}

void parse_value(const std::string& text, std::int64_t& value) {
  const auto number = parse_integer(text);
  if (!number) throw UsageError("must be a whole number");
  value = *number;
}

void parse_value(const std::string& text, int& value) {
  std::int64_t wide = 0;
  parse_value(text, wide);
  if (!std::in_range<int>(wide))
    throw UsageError(fmt::format("must be within {}", std::numeric_limits<int>::max()));
  value = static_cast<int>(wide);
}

}  // namespace sheetlight::cli
