#pragma once

#include <span>
#include <string_view>

namespace sheetlight::fuzz {

/// One of the product's parsers, with what must hold for all that it accepts.
struct Parser {
  std::string_view name;  ///< Also its folder under inputs/.
  void (*parse_and_check)(std::string_view bytes);

  /// False when the bytes are refused with an Error. A broken promise throws std::logic_error.
  [[nodiscard]] bool accepts(std::string_view bytes) const;
};

std::span<const Parser> parsers();

}  // namespace sheetlight::fuzz
