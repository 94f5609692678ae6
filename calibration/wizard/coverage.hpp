#pragma once

#include <array>
#include <span>

#include "core/geometry/observations.hpp"

namespace sheetlight::calibration {

/// How many views reach each part of the picture: with their stripe if they have one, else with their board.
struct Coverage {
  static constexpr int kColumns = 8;
  static constexpr int kRows = 6;

  std::array<std::array<int, kColumns>, kRows> views{};

  Coverage() = default;
  explicit Coverage(std::span<const View> seen);

  /// Of the cells, those that some view reaches.
  [[nodiscard]] double share() const;
};

}  // namespace sheetlight::calibration
