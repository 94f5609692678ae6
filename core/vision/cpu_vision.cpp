#include <algorithm>
#include <array>
#include <atomic>

#include "core/base/parallel.hpp"
#include "core/vision/checks.hpp"
#include "core/vision/circles/cpu_circles.hpp"
#include "core/vision/orb/cpu_orb.hpp"
#include "core/vision/pixels/rows.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {
namespace vision {
namespace {

/// Calls `body(top, bottom)` for strips that are worth a thread. They start on a byte in every format.
template <class Body>
void for_strips(const ImageLayout& layout, const Body& body) {
  const int rows = divide_up(1 << 15, std::max(samples_per_row(layout), 1)) * 8;
  parallel_ranges(
      static_cast<std::size_t>(layout.height), static_cast<std::size_t>(rows),
      [&](std::size_t top, std::size_t bottom) { body(static_cast<int>(top), static_cast<int>(bottom)); });
}

class CpuStatistics final : public SequenceStatistics {
 public:
  void add(std::span<const ImageView> pictures) override {
    if (pictures.empty()) return;
    const ImageLayout layout = totals_.count == 0 ? pictures[0].layout() : totals_.layout;
    for (const ImageView& picture : pictures) require_alike(layout, picture);
    if (totals_.count == 0) {
      totals_.layout = layout;
      sums_.resize(sample_count(layout));
      squares_.resize(sample_count(layout));
      totals_.minimum.resize(sample_count(layout), 0xFFFF);
      totals_.maximum.resize(sample_count(layout));
    }
    for_strips(layout, [&](int top, int bottom) {
      for (int y = top; y < bottom; ++y) add_row(pictures, y);
    });
    totals_.count += std::ssize(pictures);
  }

  PixelStatistics result() override {
    PixelStatistics statistics = totals_;
    finish_statistics(sums_, squares_, statistics);
    return statistics;
  }

 private:
  void add_row(std::span<const ImageView> pictures, int y) {
    const int count = samples_per_row(totals_.layout);
    const std::ptrdiff_t first = std::ptrdiff_t{count} * y;
    const rows::RunningSums sums{sums_.data() + first, squares_.data() + first,
                                 totals_.minimum.data() + first, totals_.maximum.data() + first};
    if (bit_depth(totals_.layout.format) == 8) {
      // More rows at once than this would outrun the prefetcher.
      std::array<const std::uint8_t*, 8> group{};
      for (std::size_t begin = 0; begin < pictures.size(); begin += group.size()) {
        const std::size_t size = std::min(group.size(), pictures.size() - begin);
        for (std::size_t i = 0; i < size; ++i) group[i] = pictures[begin + i].row(y);
        rows::add_bytes(group.data(), static_cast<int>(size), count, sums);
      }
      return;
    }
    for (const ImageView& picture : pictures) {
      for (int x = 0; x < count; ++x) {
        const auto value = static_cast<std::uint16_t>(sample_at(picture, x, y));
        sums.sum[x] += value;
        sums.squares[x] += std::uint64_t{value} * value;
        sums.minimum[x] = std::min(sums.minimum[x], value);
        sums.maximum[x] = std::max(sums.maximum[x], value);
      }
    }
  }

  PixelStatistics totals_;
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint64_t> squares_;
};

/// `colour_of(x, y)` reads a pixel.
template <class ColourOf>
Rgb bilinear_colour(const ImageView& picture, PixelPosition position, const ColourOf& colour_of) {
  const int x = texture_coordinate(position.x_px, picture.width);
  const int y = texture_coordinate(position.y_px, picture.height);
  int red = 1 << 15;
  int green = red;
  int blue = red;
  SHEETLIGHT_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const int right = corner & 1;
    const int below = corner >> 1;
    const int weight = (right != 0 ? x & 255 : 256 - (x & 255)) * (below != 0 ? y & 255 : 256 - (y & 255));
    if (weight == 0) continue;
    const Rgb colour = colour_of((x >> 8) + right, (y >> 8) + below);
    red += weight * colour.r;
    green += weight * colour.g;
    blue += weight * colour.b;
  }
  return {static_cast<std::uint8_t>(red >> 16), static_cast<std::uint8_t>(green >> 16),
          static_cast<std::uint8_t>(blue >> 16)};
}

class CpuVision final : public Vision {
 public:
  FoundCircles find_circles(const ImageView& picture, const CircleOptions& options) override {
    return circles_.find(picture, options);
  }
  Features find_features(const ImageView& picture, const FeatureOptions& options) override {
    return features_.find(picture, options);
  }
  std::vector<Match> match(std::span<const Descriptor> first, std::span<const Descriptor> second) override {
    return match_on_cpu(first, second);
  }

  void subtract(const ImageView& a, const ImageView& b, Difference kind, std::uint8_t* result) override {
    require_alike(a, b);
    const bool absolute = kind == Difference::Absolute;
    const int count = samples_per_row(a);
    for_strips(a, [&](int top, int bottom) {
      for (int y = top; y < bottom; ++y) {
        std::uint8_t* row = result + (a.row(y) - a.data);
        if (bit_depth(a.format) == 8) {
          rows::subtract_bytes(a.row(y), b.row(y), count, absolute, row);
        } else if (bits_per_pixel(a.format) == 16) {
          rows::subtract_words(a.row(y), b.row(y), count, full_scale(a.format), absolute, row);
        } else {
          for (int x = 0; x < count; ++x) {
            store_sample(result, a, x, y, difference_of(sample_at(a, x, y), sample_at(b, x, y), absolute));
          }
        }
      }
    });
  }

  PictureChange change(const ImageView& a, const ImageView& b, int threshold_levels) override {
    require_alike(a, b);
    const int threshold = change_threshold(threshold_levels, a.format);
    std::atomic<std::uint64_t> levels = 0;
    std::atomic<std::uint64_t> changed = 0;
    for_strips(a, [&](int top, int bottom) {
      rows::ChangeSums sums;
      for (int y = top; y < bottom; ++y) {
        if (bit_depth(a.format) == 8) {
          rows::add_change(a.row(y), b.row(y), samples_per_row(a), threshold, sums);
          continue;
        }
        for (int x = 0; x < a.width; ++x) {
          const int difference = difference_of(sample_at(a, x, y), sample_at(b, x, y), true);
          sums.levels += static_cast<std::uint64_t>(difference);
          sums.changed += difference > threshold ? 1 : 0;
        }
      }
      levels += sums.levels;
      changed += sums.changed;
    });
    return change_from_sums(a, levels, changed);
  }

  std::unique_ptr<SequenceStatistics> make_statistics() override { return std::make_unique<CpuStatistics>(); }

  void set_texture(const ImageView& picture) override {
    texture_bytes_.assign(picture.data, picture.data + picture.size_bytes());
    texture_ = {picture.layout(), texture_bytes_.data()};
  }

  void sample(std::span<const PixelPosition> positions, std::span<Rgb> colours) override {
    require_colour_each(positions.size(), colours.size());
    const auto sample_with = [&](const auto& colour_of) {
      parallel_ranges(positions.size(), 16384, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
          colours[i] = bilinear_colour(texture_, positions[i], colour_of);
      });
    };
    if (sample_count(texture_) == 0) {
      std::ranges::fill(colours, Rgb{});
    } else if (texture_.format == PixelFormat::Rgb8) {
      sample_with([data = texture_.data, pitch = texture_.stride_bytes()](int x, int y) {
        const std::uint8_t* pixel = data + pitch * static_cast<std::size_t>(y) + 3 * x;
        return Rgb{pixel[0], pixel[1], pixel[2]};
      });
    } else {
      sample_with([this](int x, int y) { return colour_at(texture_, x, y); });
    }
  }

 private:
  CpuCircleFinder circles_;
  CpuFeatureFinder features_;
  std::vector<std::uint8_t> texture_bytes_;
  ImageView texture_;
};

}  // namespace
}  // namespace vision

std::shared_ptr<Vision> make_cpu_vision() { return std::make_shared<vision::CpuVision>(); }

}  // namespace sheetlight
