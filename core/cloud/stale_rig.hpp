#pragma once

#include <string_view>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight {

/// Follows the hash by which a scan names its rig when that rig was stale, and so reaches every log and
/// report.
inline constexpr std::string_view kStaleRigMark = "-stale";

inline bool made_by_stale_rig(const CloudFacts& facts) { return facts.rig_hash.ends_with(kStaleRigMark); }

}  // namespace sheetlight
