#pragma once

#include <memory>

#include "core/scan/stages/profile_stage.hpp"

namespace sheetlight {

/// Around a turntable the laser also meets walls and a ceiling, which do not turn and would be smeared into a
/// shell around the part. This stage leaves out each piece of a profile that is all of: long, far from its
/// neighbours, clear of the table, and less than half as bright as the profile's brightest piece. With
/// Walls::Auto it rests while the user has set a threshold or asked for every peak.
std::unique_ptr<ProfileStage> make_wall_remover(const Rig& rig, const ScanOptions& options);

}  // namespace sheetlight
