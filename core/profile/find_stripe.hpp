#pragma once

#include <optional>
#include <vector>

#include "core/geometry/stripe_direction.hpp"
#include "core/image/image_view.hpp"
#include "core/profile/line/peak.hpp"
#include "core/profile/profile_options.hpp"

namespace sheetlight {

/// The peaks of one picture.
struct Stripe {
  StripeDirection direction = StripeDirection::Across;
  int peaks_per_line = 1;
  /// `peaks_per_line` for each line in turn, the brightest first; unused ones have the state None.
  std::vector<Peak> peaks;

  [[nodiscard]] int line_count() const { return static_cast<int>(peaks.size()) / peaks_per_line; }
};

/// Finds the stripe in one picture on the CPU, exactly as a scan does. Without a `direction` it takes the
/// one whose peaks join up best. `laser_off`, of the same layout, is subtracted first.
Stripe find_stripe(const ImageView& image, const ProfileOptions& options = {},
                   std::optional<StripeDirection> direction = {}, const ImageView* laser_off = nullptr);

}  // namespace sheetlight
