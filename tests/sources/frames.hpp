#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "acquisition/camera/stripe_tuning.hpp"
#include "core/image/pixel_access.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

inline Image even_picture(int width, int height, int level, PixelFormat format = PixelFormat::Mono8) {
  Image picture(width, height, format);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) store_sample(picture.data(), picture.layout(), x, y, level);
  }
  return picture;
}

/// What a source has offered so far.
struct Harvest {
  std::vector<GrabbedPicture> pictures;
  FrameLosses lost;
  bool ended = false;

  [[nodiscard]] std::int64_t offered() const { return std::ssize(pictures) + lost.total(); }

  [[nodiscard]] bool has(std::int64_t index) const {
    return std::ranges::any_of(pictures, [&](const auto& picture) { return picture.info.index == index; });
  }

  /// Takes one delivery, and checks that every frame before it is accounted for.
  std::optional<Frame> take(FrameSource& source) {
    Delivery delivery = source.next(std::chrono::milliseconds(50));
    lost += delivery.lost;
    ended = delivery.ended;
    if (delivery.frame) {
      EXPECT_EQ(delivery.frame->info.index, offered());
      pictures.push_back({Image(delivery.frame->image), delivery.frame->info});
    }
    return std::move(delivery.frame);
  }

  /// Goes on until the source ends, or a whole frame has this index or a later one.
  Harvest& until(FrameSource& source, std::int64_t index = INT64_MAX) {
    const Clock::time_point deadline = Clock::now() + kLongEnough;
    while (!ended && (pictures.empty() || pictures.back().info.index < index)) {
      if (Clock::now() > deadline) throw std::runtime_error("the frames did not come");
      take(source);
    }
    return *this;
  }
};

/// Starts the source, and leaves it running.
inline Harvest harvest(FrameSource& source, std::int64_t index = INT64_MAX) {
  source.start(make_heap_allocator());
  return Harvest().until(source, index);
}

inline std::string warnings_of(FrameSource& source) {
  std::string all;
  for (const std::string& warning : source.take_warnings()) all += warning + '\n';
  return all;
}

}  // namespace sheetlight::test
