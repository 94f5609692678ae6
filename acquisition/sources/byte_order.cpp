#include "acquisition/sources/byte_order.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "core/base/phrase.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

constexpr double kJudgedPixels = 100'000;
/// Noise in the low byte, once it is the high one, jumps by a third of the range on average.
constexpr int kWildJump = 1 << 14;
/// A thin stripe on black gives several times this share of such jumps, and hot pixels give fewer.
constexpr double kLeastWildShare = 0.0005;
/// Noise is as rough in either order, and a stripe is ten or more times smoother in the right one.
constexpr double kSmootherBy = 3;

/// How much neighbours differ, against how much all pixels do: 1 for noise, and near 0 for a smooth picture.
class Roughness {
 public:
  void add(int level, int right, int below) {
    ++count_;
    sum_ += level;
    squares_ += static_cast<double>(level) * level;
    for (const int jump : {right - level, below - level}) {
      jumps_ += static_cast<double>(jump) * jump / 2;
      wild_ += std::abs(jump) > kWildJump ? 0.5 : 0;
    }
  }
  [[nodiscard]] double value() const { return jumps_ / (2 * (squares_ - sum_ * sum_ / count_)); }
  [[nodiscard]] double wild_share() const { return wild_ / count_; }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double jumps_ = 0;
  double wild_ = 0;
};

class ByteOrderWatch final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    seen_ = 0;
    swapped_ = told_ = false;
    SourceFilter::start(allocator);
  }

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame && !swapped_ && std::has_single_bit(++seen_))
      swapped_ = looks_swapped(delivery.frame->image);
    return delivery;
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    if (swapped_ && !told_.exchange(true)) {
      warnings.push_back(phrase(
          "the 16-bit pixels of {} look as if their two bytes were swapped, so its points are wrong; take the pictures as Mono8 or Mono12, or swap their bytes",
          info().name));
    }
    return warnings;
  }

 private:
  std::uint64_t seen_ = 0;
  std::atomic<bool> swapped_ = false;
  std::atomic<bool> told_ = false;
};

}  // namespace

bool looks_swapped(const ImageView& image) {
  if (image.format != PixelFormat::Mono16) return false;
  const auto exchanged = [](int level) { return (level & 0xFF) << 8 | level >> 8; };
  const int step =
      std::max(1, static_cast<int>(static_cast<double>(image.width) * image.height / kJudgedPixels));
  Roughness as_it_is;
  Roughness swapped;
  // Every row and column gets its share, so that a thin stripe is met whichever way it runs.
  for (int y = 0; y + 1 < image.height; ++y) {
    for (int x = y % step; x + 1 < image.width; x += step) {
      const int level = sample_at(image, x, y);
      const int right = sample_at(image, x + 1, y);
      const int below = sample_at(image, x, y + 1);
      as_it_is.add(level, right, below);
      swapped.add(exchanged(level), exchanged(right), exchanged(below));
    }
  }
  return as_it_is.wild_share() > kLeastWildShare && as_it_is.value() > kSmootherBy * swapped.value();
}

std::shared_ptr<FrameSource> watch_byte_order(std::shared_ptr<FrameSource> source) {
  return std::make_shared<ByteOrderWatch>(std::move(source));
}

}  // namespace sheetlight
