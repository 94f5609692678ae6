#include "tests/vision/scenes/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace sheetlight::test {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

std::uint8_t grey(double value) { return static_cast<std::uint8_t>(std::clamp(value, 0.0, 255.0) + 0.499); }

/// Blends `level` in by `cover(dx, dy)`, within `reach` of (x, y).
template <class Cover>
void paint(Image& picture, double x, double y, double reach, int level, const Cover& cover) {
  const int right = std::min(static_cast<int>(x + reach) + 2, picture.width());
  const int bottom = std::min(static_cast<int>(y + reach) + 2, picture.height());
  for (int row = std::max(static_cast<int>(y - reach) - 1, 0); row < bottom; ++row) {
    for (int column = std::max(static_cast<int>(x - reach) - 1, 0); column < right; ++column) {
      std::uint8_t& pixel = picture.row(row)[column];
      pixel = grey(pixel + (level - pixel) * cover(column - x, row - y));
    }
  }
}

Image filled(int width, int height, int level) {
  Image picture(width, height, PixelFormat::Mono8);
  std::fill_n(picture.data(), picture.bytes().size(), static_cast<std::uint8_t>(level));
  return picture;
}

}  // namespace

Image draw_dots(int width, int height, const std::vector<Dot>& dots, int background) {
  Image picture = filled(width, height, background);
  for (const Dot& dot : dots) {
    const double cosine = std::cos(dot.angle_deg * kRadiansPerDegree);
    const double sine = std::sin(dot.angle_deg * kRadiansPerDegree);
    const auto outside_px = [&](double x, double y) {
      const double u = cosine * x + sine * y;
      const double v = (cosine * y - sine * x) / dot.axis_ratio;
      return (std::sqrt(u * u + v * v) - dot.semi_major_px) * dot.axis_ratio;
    };
    paint(picture, dot.x_px, dot.y_px, dot.semi_major_px, dot.level, [&](double x, double y) {
      if (std::abs(outside_px(x, y)) > 1) return outside_px(x, y) < 0 ? 1.0 : 0.0;
      int inside = 0;
      for (int row = 0; row < 16; ++row) {
        for (int i = 0; i < 16; ++i)
          inside += outside_px(x + (i - 7.5) / 16, y + (row - 7.5) / 16) < 0 ? 1 : 0;
      }
      return inside / 256.0;
    });
  }
  return picture;
}

std::vector<Dot> dot_grid(int width, int height, double semi_major_px, double axis_ratio, int level) {
  const int pitch = static_cast<int>(2.6 * semi_major_px) + 4;
  std::vector<Dot> dots;
  for (int y = 0; y + pitch < height; y += pitch) {
    for (int x = 0; x + pitch < width; x += pitch) {
      const auto n = static_cast<double>(dots.size());
      dots.push_back({x + 0.5 * pitch + std::fmod(0.618 * n, 1),
                      y + 0.5 * pitch + std::fmod(0.414 * n + 0.3, 1), semi_major_px, axis_ratio,
                      std::fmod(23 * n, 180) - 90, level});
    }
  }
  return dots;
}

Image draw_leaves(int width, int height, unsigned seed) {
  Image picture = filled(width, height, 128);
  std::mt19937 random(seed);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  for (int i = width * height / 150; i > 0; --i) {
    const double x = uniform() * width;
    const double y = uniform() * height;
    const double half_length = 4 / std::sqrt(uniform() + 0.003);
    const double half_width = half_length * (0.3 + 0.7 * uniform());
    const double angle = uniform() * std::numbers::pi;
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    paint(picture, x, y, 1.42 * half_length, 30 + static_cast<int>(uniform() * 170),
          [&](double dx, double dy) {
            const double inside_px = std::min(half_length - std::abs(cosine * dx + sine * dy),
                                              half_width - std::abs(cosine * dy - sine * dx));
            return std::clamp(0.5 + inside_px / 1.5, 0.0, 1.0);
          });
  }
  return picture;
}

Image with_noise(Image picture, double sigma_levels, unsigned seed) {
  std::mt19937 random(seed);
  for (std::size_t i = 0; i < picture.bytes().size(); ++i) {
    // The sum of four random bytes is close enough to normal, with a deviation of 147.8.
    const auto bits = static_cast<std::uint32_t>(random());
    const double sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
    picture.data()[i] = grey(picture.data()[i] + (sum - 510) / 147.8 * sigma_levels);
  }
  return picture;
}

Image random_picture(const ImageLayout& layout, unsigned seed) {
  Image picture(layout);
  std::minstd_rand random(seed * 2654435761U % 2147483647U + 1);
  std::generate_n(picture.data(), layout.size_bytes(),
                  [&] { return static_cast<std::uint8_t>(random() >> 11); });
  return picture;
}

PixelPosition transformed(const Homography& b_from_a, PixelPosition in_a) {
  const auto row = [&](int i) {
    return b_from_a[i] * in_a.x_px + b_from_a[i + 1] * in_a.y_px + b_from_a[i + 2];
  };
  return {static_cast<float>(row(0) / row(6)), static_cast<float>(row(3) / row(6))};
}

Homography change_of_view(const ImageLayout& layout, double turn_deg, double scale, double tilt_deg) {
  const double cx = layout.width / 2.0;
  const double cy = layout.height / 2.0;
  const double cosine = scale * std::cos(turn_deg * kRadiansPerDegree);
  const double sine = scale * std::sin(turn_deg * kRadiansPerDegree);
  const double squeeze = std::cos(tilt_deg * kRadiansPerDegree);
  const double depth = std::sin(tilt_deg * kRadiansPerDegree) / (1.5 * layout.width);
  Homography h{
      cosine * squeeze + cx * depth, -sine, cx, sine * squeeze + cy * depth, cosine, cy, depth, 0, 1};
  for (int i = 0; i < 9; i += 3) h[i + 2] -= h[i] * cx + h[i + 1] * cy;
  return h;
}

Image warped(const Image& source, const Homography& result_from_source) {
  Homography adjugate{};
  const auto at = [&](int row, int column) { return result_from_source[row % 3 * 3 + column % 3]; };
  for (int row = 0; row < 3; ++row) {
    for (int i = 0; i < 3; ++i) {
      adjugate[3 * i + row] =
          at(row + 1, i + 1) * at(row + 2, i + 2) - at(row + 1, i + 2) * at(row + 2, i + 1);
    }
  }
  Image result = filled(source.width(), source.height(), 128);
  for (int y = 0; y < source.height(); ++y) {
    for (int x = 0; x < source.width(); ++x) {
      const PixelPosition from = transformed(adjugate, {static_cast<float>(x), static_cast<float>(y)});
      const double left = std::floor(from.x_px);
      const double top = std::floor(from.y_px);
      if (!(left >= 0 && top >= 0 && left + 1 < source.width() && top + 1 < source.height())) continue;
      const std::uint8_t* pixel = source.view().row(static_cast<int>(top)) + static_cast<int>(left);
      const auto across = [&](const std::uint8_t* pair) {
        return pair[0] + (from.x_px - left) * (pair[1] - pair[0]);
      };
      result.row(y)[x] =
          grey(across(pixel) + (from.y_px - top) * (across(pixel + source.width()) - across(pixel)));
    }
  }
  return result;
}

}  // namespace sheetlight::test
