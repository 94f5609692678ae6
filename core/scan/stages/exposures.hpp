#pragma once

#include <memory>

#include "core/scan/stages/profile_stage.hpp"

namespace sheetlight {

/// Makes one profile of each cycle of the options' exposures, with the frame and pose of its first. Each line
/// takes its points from the shortest exposure that shows them well, or else from the one that shows them
/// best. Every point stays where its own frame put it.
std::unique_ptr<ProfileStage> make_exposure_merger(const ScanOptions& options);

}  // namespace sheetlight
