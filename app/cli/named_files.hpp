#pragma once

#include "app/cli/context.hpp"
#include "core/inspect/plan.hpp"
#include "jobs/scan/scan_settings.hpp"

/// Plans and settings name further files. Each of these throws UsageError when an output would replace one.
namespace sheetlight::cli {

inline void require_spared(const Plan& plan, const Context& context) {
  for (const PlanItem& item : plan.items)
    context.require_spared("the reference of " + item.name, item.request.reference);
}

inline void require_spared(const ScanSettings& settings, const Context& context) {
  for (const Path& input : {settings.poses, settings.background, settings.ignored_pixels, settings.texture})
    context.require_spared("the scan's settings", input);
}

}  // namespace sheetlight::cli
