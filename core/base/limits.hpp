#pragma once

#include <cstddef>
#include <cstdint>

/// Limits on input, well above real use. Anything beyond them is refused before memory is reserved.
namespace sheetlight::limits {

inline constexpr int kPictureSidePx = 32768;
inline constexpr std::int64_t kPicturePixels = std::int64_t{1} << 28;
inline constexpr std::int64_t kCloudPoints = 2'000'000'000;
inline constexpr int kJsonDepth = 64;
inline constexpr std::size_t kJsonBytes = std::size_t{256} << 20;

}  // namespace sheetlight::limits
