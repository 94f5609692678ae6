#pragma once

#include <cstdint>
#include <span>

#include "core/vision/vision.hpp"

/// What both back ends check before their work, and work out after it.
namespace sheetlight::vision {

/// Throws InputError unless the two have the same size and format.
void require_alike(const ImageLayout& first, const ImageLayout& second);

/// `threshold_levels` in the depth of `format`. Throws UsageError.
int change_threshold(int threshold_levels, PixelFormat format);
PictureChange change_from_sums(const ImageLayout& layout, std::uint64_t levels, std::uint64_t changed);

/// Throws UsageError unless there is a colour for each position.
void require_colour_each(std::size_t positions, std::size_t colours);

/// Fills the mean and the variance from exact sums, with one rounding to double and one to float.
void finish_statistics(std::span<const std::uint64_t> sums, std::span<const std::uint64_t> squares,
                       PixelStatistics& statistics);

}  // namespace sheetlight::vision
