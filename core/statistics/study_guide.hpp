#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/statistics/gauge_study.hpp"

namespace sheetlight {

/// Leads through a gauge study, one reading at a time. In each trial each operator measures every part, in a
/// new random order, so that drift does not pass for a difference between parts.
class StudyGuide {
 public:
  /// The parts are called "1", "2" and so on. A type 1 study has one part and one operator.
  StudyGuide(int parts, const std::vector<std::string>& operators, int trials, std::uint32_t seed);

  /// Who measures which part next; null when the study is whole.
  [[nodiscard]] const GaugeReading* next() const {
    return taken_ < order_.size() ? &order_[taken_] : nullptr;
  }
  /// Does nothing when the study is whole.
  void take(double value);
  /// Asks for the last reading again.
  void undo();

  [[nodiscard]] std::span<const GaugeReading> readings() const { return {order_.data(), taken_}; }
  [[nodiscard]] std::size_t total() const { return order_.size(); }

 private:
  std::vector<GaugeReading> order_;
  std::size_t taken_ = 0;
};

}  // namespace sheetlight
