#pragma once

#include <chrono>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "core/scan/frames/frame.hpp"
#include "tests/bench/bench.hpp"

namespace sheetlight::bench {

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Row figure(std::string work, auto value, std::string unit) {
  return {std::move(work), static_cast<double>(value), std::move(unit)};
}

Row at_most(std::string work, auto value, std::string unit, double limit) {
  Row row = figure(std::move(work), value, std::move(unit));
  row.target = fmt::format("<= {:g}", limit);
  row.met = row.value <= limit;
  return row;
}

}  // namespace sheetlight::bench
