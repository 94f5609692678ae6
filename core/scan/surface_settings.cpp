#include "core/scan/surface_settings.hpp"

#include <algorithm>

namespace sheetlight {
namespace {

using Texts = std::vector<std::string>;

Binding bind_exposures(std::vector<double>& exposures_us) {
  const auto print = [&exposures_us] {
    std::string list;
    for (const double us : exposures_us) list += fmt::format("{}{}", list.empty() ? "" : ",", us);
    return list.empty() ? Texts() : Texts{list};
  };
  return Binding::text(setting::kExposures, print, [&exposures_us](const Texts& texts) {
    if (texts.empty()) return exposures_us.clear();
    const auto count = static_cast<std::size_t>(std::ranges::count(texts.front(), ',')) + 1;
    const std::vector<double> given = parse_numbers(texts.front(), count);
    if (count < 2 || count > kMostExposures || std::ranges::min(given) <= 0)
      throw UsageError(phrase("must be 2 to {} exposures above 0, such as 100,1200", kMostExposures));
    exposures_us = given;
  });
}

Binding bind_depths(std::optional<std::array<double, 2>>& depth_mm) {
  const auto print = [&depth_mm] {
    return depth_mm ? Texts{fmt::format("{}:{}", (*depth_mm)[0], (*depth_mm)[1])} : Texts();
  };
  return Binding::text(setting::kDepth, print, [&depth_mm](const Texts& texts) {
    if (texts.empty()) return depth_mm.reset();
    const std::vector<double> ends = parse_numbers(texts.front(), 2, ':');
    if (ends[0] < 0 || ends[0] >= ends[1])
      throw UsageError(phrase("must be MIN:MAX from 0 up, with the smaller first"));
    depth_mm = {ends[0], ends[1]};
  });
}

}  // namespace

Bindings bind_surface(ScanOptions& options) {
  return {{setting::kSpaceTime, options.space_time},
          bind_exposures(options.exposures_us),
          bind_depths(options.depth_mm)};
}

}  // namespace sheetlight
