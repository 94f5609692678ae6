#pragma once

#include <cstdint>
#include <memory>

#include "core/image/image_view.hpp"

namespace sheetlight::sim {

/// Where a pixel falls on a texture, and how that place changes over one standard deviation of the
/// picture's blur along the picture's x and y.
struct Footprint {
  float u_mm = 0;
  float v_mm = 0;
  float du_x = 0;
  float du_y = 0;
  float dv_x = 0;
  float dv_y = 0;
};

/// A flat pattern that blurs itself, so that one sample for each pixel has no aliasing. Thread safe.
class Texture {
 public:
  virtual ~Texture() = default;
  /// From 0 to 1.
  [[nodiscard]] virtual float albedo(const Footprint& at) const = 0;
};

/// Endless random patches about `patch_mm` wide, with plenty of corners. It repeats after 256 patches.
std::shared_ptr<const Texture> random_texture(std::uint64_t seed = 1, double patch_mm = 1.2);

/// Endless squares, white and `dark` in turn.
std::shared_ptr<const Texture> checked_texture(double square_mm, float dark);

/// A copy of `bitmap`, whose top-left corner (the pixel's corner, not its centre) is the origin.
/// Black is printer's ink, and around the bitmap is white paper.
std::shared_ptr<const Texture> bitmap_texture(const ImageView& bitmap, double mm_per_px);

}  // namespace sheetlight::sim
