#pragma once

#include "core/inspect/inspection.hpp"

/// Choosing by the plan's features among the poses of a symmetric part that its master cannot tell apart.
/// Turning a part must not merely hide a bad feature behind its unchecked twin.
namespace sheetlight {

/// Whether `other` has fewer objections than `first`, and also judges whatever was measured and failed there.
bool excuses(const Inspection& other, const Inspection& first);

/// False when the places alone show that the part would do no better at `pose`, which spares measuring it.
bool may_excuse(const PartPose& pose, const Inspection& first);

}  // namespace sheetlight
