#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/scan/frames/frame.hpp"

/// What a picture's head has no room for: its exposure, and the options that the user changed during the
/// scan. It follows the pixels as a skippable zstd frame, which a reader that does not know it passes over.
namespace sheetlight::recording {

/// Adds nothing when the frame has neither.
void append_notes(const FrameInfo& frame, std::vector<std::uint8_t>& record);

/// `notes` is what follows the pixels, and may be empty. False when it is damaged. Thread safe.
bool read_notes(std::span<const std::uint8_t> notes, FrameInfo& frame);

}  // namespace sheetlight::recording
