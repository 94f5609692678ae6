#include "jobs/line/cutting/part_rules.hpp"

namespace sheetlight {

Bindings bind_settings(PartRules& rules) {
  return {{setting::kPartsBy, rules.by},
          {setting::kMinHeight, rules.min_height_mm},
          {setting::kPartGap, rules.gap_mm},
          {setting::kPartPadding, rules.padding_mm},
          {setting::kMinPartArea, rules.min_area_mm2},
          {setting::kMinPartLength, rules.min_length_mm},
          {setting::kMaxPartLength, rules.max_length_mm},
          {setting::kPieceLength, rules.length_mm},
          {setting::kAcrossBelt, rules.across_mm}};
}

void PartRules::validate() const {
  PartRules copy = *this;
  validate_settings(bind_settings(copy));
  if (min_length_mm && *min_length_mm >= max_length_mm)
    throw UsageError(remedy("{} must be below {}", setting::kMinPartLength, setting::kMaxPartLength));
  if (across_mm && (*across_mm)[0] >= (*across_mm)[1])
    throw UsageError(remedy("{} must name the lower place first", setting::kAcrossBelt));
}

}  // namespace sheetlight
