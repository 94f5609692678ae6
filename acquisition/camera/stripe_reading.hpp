#pragma once

#include <vector>

#include "core/profile/find_stripe.hpp"

namespace sheetlight {

struct StripePoint {
  int line = 0;
  Peak peak;
};

/// The brightest peak of each line, without those of noise and hot pixels.
std::vector<StripePoint> connected_peaks(const Stripe& stripe);

}  // namespace sheetlight
