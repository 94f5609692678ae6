#include "core/profile/profile_options.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/profile/line/line_peaks.hpp"

namespace sheetlight {

void ProfileOptions::validate() const {
  const auto require = [](bool holds, std::string_view name, double value, std::string_view expected) {
    if (!holds) throw UsageError(phrase("{} is {}, but must be {}", name, value, expected));
  };
  require(threshold.value_or(1) >= 1, phrase("the threshold"), threshold.value_or(0), phrase("1 or more"));
  require(ambient.value_or(0) >= 0, phrase("the ambient level"), ambient.value_or(0), phrase("0 or more"));
  require(saturation.value_or(1) >= 1, phrase("the saturation level"), saturation.value_or(0),
          phrase("1 or more"));
  require(max_width_px > 0 && max_width_px <= kWidestPeakPx, phrase("the greatest width"), max_width_px,
          phrase("above 0 and at most {} px", kWidestPeakPx));
  require(min_width_px >= 0 && min_width_px <= max_width_px, phrase("the least width"), min_width_px,
          phrase("from 0 to the greatest width"));
  require(min_confidence >= 0 && min_confidence <= 1, phrase("the least confidence"), min_confidence,
          phrase("from 0 to 1"));
}

}  // namespace sheetlight
