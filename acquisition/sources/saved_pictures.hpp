#pragma once

#include <memory>
#include <vector>

#include "core/geometry/rig.hpp"
#include "core/scan/frames/frame_source.hpp"

/// Pictures that are saved from a camera say which camera took them, and where on its sensor. A rig that is
/// calibrated from them learns that, so that the camera itself can then scan with it.
namespace sheetlight {

/// A PNG, with a note when `source` is a camera or its recording.
void save_picture(const Path& path, const ImageView& image, const SourceInfo& source,
                  const SensorRegion& region);

/// Gives a rig whose camera was just calibrated from `pictures` their camera's serial number, flips and
/// region. Pictures without a note say nothing. Throws InputError when two were taken differently.
void stamp_from_pictures(Rig& rig, const std::vector<Path>& pictures);

/// For a rig that was calibrated on a region, presents that region of a camera as its whole sensor. Any other
/// source is returned as it is. next() throws InputError for a frame that reaches outside the region.
std::shared_ptr<FrameSource> within_calibrated_region(std::shared_ptr<FrameSource> source, const Rig& rig);

}  // namespace sheetlight
