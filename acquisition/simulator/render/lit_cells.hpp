#pragma once

#include <cstdint>
#include <vector>

#include "acquisition/simulator/render/sheet.hpp"

namespace sheetlight::sim {

/// For each line of a frame (a column, or a row for a stripe that runs down), a bit for each run of
/// kCellPx pixels on which the sheet's light may fall.
class LitCells {
 public:
  void find(const Sheet& sheet, const RenderContext& context);

  [[nodiscard]] int words_per_line() const { return words_per_line_; }
  [[nodiscard]] std::uint64_t word(int line, int index) const {
    return words_[line * words_per_line_ + index];
  }

 private:
  class Search;

  int words_per_line_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace sheetlight::sim
