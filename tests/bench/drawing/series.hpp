#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "tests/bench/bench.hpp"

namespace sheetlight::bench {

/// One quantity over many scans or calibrations.
struct Series {
  std::vector<double> errors;
  double stated_squares = 0;

  void add(double error, double stated) {
    errors.push_back(error);
    stated_squares += stated * stated;
  }

  [[nodiscard]] double count() const { return static_cast<double>(errors.size()); }
  [[nodiscard]] double worst() const {
    return std::ranges::max(errors, {}, [](double error) { return std::abs(error); });
  }
  [[nodiscard]] double mean() const { return std::accumulate(errors.begin(), errors.end(), 0.0) / count(); }
  [[nodiscard]] double scatter() const {
    double squares = 0;
    for (const double error : errors) squares += std::pow(error - mean(), 2);
    return std::sqrt(squares / (count() - 1));
  }
  [[nodiscard]] double stated() const { return std::sqrt(stated_squares / count()); }
};

inline void add_stated_over_scatter(Session& session, const std::map<std::string, Series>& all) {
  constexpr double kFactor = 1.5;
  for (const auto& [name, series] : all) {
    const double ratio = series.stated() / series.scatter();
    session.add({name + ", stated over scatter",
                 ratio,
                 "x",
                 fmt::format("scatter of {}: {:.4f}; mean error {:+.4f}", series.count(), series.scatter(),
                             series.mean()),
                 {},
                 "0.67 to 1.5",
                 ratio < kFactor && ratio > 1 / kFactor});
  }
}

}  // namespace sheetlight::bench
