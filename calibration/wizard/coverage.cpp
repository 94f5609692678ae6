#include "calibration/wizard/coverage.hpp"

#include <algorithm>
#include <utility>

namespace sheetlight::calibration {
namespace {

std::size_t cell_of(double position_px, int side_px, int cells) {
  return static_cast<std::size_t>(
      std::clamp((position_px + 0.5) * cells / std::max(side_px, 1), 0.0, cells - 1.0));
}

}  // namespace

Coverage::Coverage(std::span<const View> seen) {
  for (const View& view : seen) {
    std::array<std::array<bool, kColumns>, kRows> reached{};
    for (const Eigen::Vector2d& pixel : view.stripe_px.empty() ? view.board.pixels : view.stripe_px) {
      const std::size_t row = cell_of(pixel.y(), view.board.height, kRows);
      const std::size_t column = cell_of(pixel.x(), view.board.width, kColumns);
      if (!std::exchange(reached[row][column], true)) ++views[row][column];
    }
  }
}

double Coverage::share() const {
  double empty = 0;
  for (const auto& row : views) empty += static_cast<double>(std::ranges::count(row, 0));
  return 1 - empty / (kColumns * kRows);
}

}  // namespace sheetlight::calibration
