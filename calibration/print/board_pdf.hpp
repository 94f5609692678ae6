#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/geometry/board.hpp"

namespace sheetlight::calibration {

struct Paper {
  std::string_view name;
  double width_mm = 0;
  double height_mm = 0;
};

/// Upright, from the smallest: A4, Letter, Legal, Tabloid, A3, A2, A1, A0.
std::span<const Paper> standard_papers();

struct BoardPrint {
  std::string pdf;
  Paper paper;  ///< Turned as the page is.
};

inline constexpr double kRulerMm = 100;

/// One page with the board at true scale, white around it, and a ruler along each direction. Without `paper`
/// it is the smallest of the A sizes that fits, or beyond A0 a page of its own size. Throws UsageError when
/// the board does not fit.
BoardPrint print_board(const Board& board, std::optional<Paper> paper = {});

}  // namespace sheetlight::calibration
