#pragma once

#include "core/profile/find_stripe.hpp"
#include "core/profile/profile_job.hpp"

namespace sheetlight {

/// find_stripe() for a frame whose direction, corrections and levels are already settled.
Stripe find_stripe(FrameSignal frame, StripeLevels levels, const PeakRules& rules, PeakSelection selection,
                   const LineLimits* limits = nullptr);

}  // namespace sheetlight
