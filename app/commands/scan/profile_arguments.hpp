#pragma once

#include <optional>

#include "app/cli/arguments.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight::cli {

/// The options that say how the stripe is found. Only those given replace a recording's own.
class ProfileArguments {
 public:
  void describe(Arguments& arguments);
  [[nodiscard]] ProfileOptions applied_to(ProfileOptions options) const;

 private:
  std::optional<Detector> detector_;
  std::optional<LaserColour> colour_;
  std::optional<PeakSelection> selection_;
  std::optional<int> threshold_;
  std::optional<int> ambient_;
  std::optional<int> saturation_;
  std::optional<double> min_width_px_;
  std::optional<double> max_width_px_;
  std::optional<double> min_confidence_;
};

}  // namespace sheetlight::cli
