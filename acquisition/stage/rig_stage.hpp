#pragma once

#include <memory>
#include <optional>

#include "acquisition/stage/stage.hpp"
#include "core/geometry/rig.hpp"

namespace sheetlight {

/// As open_stage(), but the axis of a turntable's rig turns without end.
inline std::shared_ptr<Stage> open_stage_for(const std::optional<Rig>& rig, StageSettings settings) {
  if (rig && rig->motion && rig->motion->type == MotionType::Turntable) settings.endless = true;
  return open_stage(settings);
}

}  // namespace sheetlight
