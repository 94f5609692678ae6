#include "acquisition/simulator/texture.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "acquisition/simulator/render/gaussian.hpp"
#include "acquisition/simulator/render/print.hpp"
#include "acquisition/simulator/render/random.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight::sim {
namespace {

template <class T>
T blend(T a, T b, T share) {
  return a + share * (b - a);
}

/// Overlapping rectangles on a tile whose texels are larger than a pixel, so interpolation is blur enough.
class RandomTexture final : public Texture {
 public:
  RandomTexture(std::uint64_t seed, double patch_mm)
      : texels_per_mm_(static_cast<float>(kPatchTexels / patch_mm)),
        texels_(std::size_t{kSide} * kSide, 128) {
    Random random(seed);
    const auto draw = [&](double low, double high) { return static_cast<int>(random.between(low, high)); };
    for (int patch = 0; patch < 256 * 256; ++patch) {
      const int left = draw(0, kSide);
      const int top = draw(0, kSide);
      const int right = left + draw(kPatchTexels / 2.0, 2.5 * kPatchTexels);
      const int bottom = top + draw(kPatchTexels / 2.0, 2.5 * kPatchTexels);
      const auto grey = static_cast<std::uint8_t>(draw(60, 256));
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) texels_[index(x, y)] = grey;
      }
    }
  }

  [[nodiscard]] float albedo(const Footprint& at) const override {
    const float u = at.u_mm * texels_per_mm_;
    const float v = at.v_mm * texels_per_mm_;
    if (!(std::abs(u) + std::abs(v) < 1e7F)) return 0.6F;
    const int x = static_cast<int>(u) - int{u < 0};
    const int y = static_cast<int>(v) - int{v < 0};
    const auto row = [&](int at_y) {
      return blend<float>(texels_[index(x, at_y)], texels_[index(x + 1, at_y)], u - static_cast<float>(x));
    };
    return blend(row(y), row(y + 1), v - static_cast<float>(y)) * (1.0F / 255);
  }

 private:
  static constexpr int kPatchTexels = 8;
  static constexpr int kSide = 256 * kPatchTexels;

  static int index(int x, int y) { return (y & (kSide - 1)) * kSide + (x & (kSide - 1)); }

  float texels_per_mm_;
  std::vector<std::uint8_t> texels_;
};

class CheckedTexture final : public Texture {
 public:
  CheckedTexture(double square_mm, float dark)
      : squares_per_mm_(static_cast<float>(1 / square_mm)), dark_(dark) {}

  [[nodiscard]] float albedo(const Footprint& at) const override {
    const float sign =
        wave(at.u_mm, std::hypot(at.du_x, at.du_y)) * wave(at.v_mm, std::hypot(at.dv_x, at.dv_y));
    return blend(dark_, 1.0F, (1 + sign) / 2);
  }

 private:
  /// 1 and -1 in turn, with blurred edges.
  [[nodiscard]] float wave(float at_mm, float blur_mm) const {
    const float at = at_mm * squares_per_mm_;
    const float edge = std::round(at);
    const float beyond = 2 * normal_share_below((at - edge) / (blur_mm * squares_per_mm_ + 1e-9F)) - 1;
    return std::fmod(edge, 2.0F) == 0 ? beyond : -beyond;
  }

  float squares_per_mm_;
  float dark_;
};

/// Averages the ink exactly over a box, from a table of summed areas.
class BitmapTexture final : public Texture {
 public:
  BitmapTexture(const ImageView& bitmap, double mm_per_px)
      : width_(bitmap.width),
        height_(bitmap.height),
        px_per_mm_(1 / mm_per_px),
        ink_(static_cast<std::size_t>(width_ + 1) * (height_ + 1)) {
    for (int y = 0; y < height_; ++y) {
      double in_row = 0;
      for (int x = 0; x < width_; ++x) {
        const Rgb colour = colour_at(bitmap, x, y);
        in_row += 1 - (colour.r + colour.g + colour.b) / (3 * 255.0);
        ink_[(y + 1) * (width_ + 1) + x + 1] = ink_[y * (width_ + 1) + x + 1] + in_row;
      }
    }
  }

  [[nodiscard]] float albedo(const Footprint& at) const override {
    // A box has the variance of a Gaussian when it reaches the root of 3 standard deviations to each side.
    const double half_x = std::sqrt(3 * (at.du_x * at.du_x + at.du_y * at.du_y)) * px_per_mm_ + 1e-3;
    const double half_y = std::sqrt(3 * (at.dv_x * at.dv_x + at.dv_y * at.dv_y)) * px_per_mm_ + 1e-3;
    const double x = at.u_mm * px_per_mm_;
    const double y = at.v_mm * px_per_mm_;
    if (!std::isfinite(x + y + half_x + half_y)) return 1;
    const double ink = ink_before(x + half_x, y + half_y) - ink_before(x - half_x, y + half_y) -
                       ink_before(x + half_x, y - half_y) + ink_before(x - half_x, y - half_y);
    return printed(static_cast<float>(1 - ink / (4 * half_x * half_y)));
  }

 private:
  [[nodiscard]] double ink_before(double x, double y) const {
    x = std::clamp<double>(x, 0, width_);
    y = std::clamp<double>(y, 0, height_);
    const int column = std::min(static_cast<int>(x), width_ - 1);
    const int row = std::min(static_cast<int>(y), height_ - 1);
    const double* top = &ink_[row * (width_ + 1) + column];
    const double* bottom = top + width_ + 1;
    return blend(blend(top[0], top[1], x - column), blend(bottom[0], bottom[1], x - column), y - row);
  }

  int width_;
  int height_;
  double px_per_mm_;
  std::vector<double> ink_;
};

}  // namespace

std::shared_ptr<const Texture> random_texture(std::uint64_t seed, double patch_mm) {
  return std::make_shared<RandomTexture>(seed, patch_mm);
}

std::shared_ptr<const Texture> checked_texture(double square_mm, float dark) {
  return std::make_shared<CheckedTexture>(square_mm, dark);
}

std::shared_ptr<const Texture> bitmap_texture(const ImageView& bitmap, double mm_per_px) {
  return std::make_shared<BitmapTexture>(bitmap, mm_per_px);
}

}  // namespace sheetlight::sim
