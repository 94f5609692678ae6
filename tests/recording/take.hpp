#pragma once

#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "acquisition/recording/recording.hpp"
#include "tests/support/scripted_source.hpp"

namespace sheetlight::test {

/// Every delivery of a source, with its own copy of the pixels.
struct Take {
  struct Entry {
    FrameLosses lost;
    Image image;
    FrameInfo info;

    bool operator==(const Entry& other) const { return fields() == other.fields(); }

   private:
    using Fields = std::tuple<FrameLosses, ImageLayout, std::vector<std::uint8_t>, std::int64_t,
                              std::optional<std::int64_t>, std::optional<std::int64_t>, std::optional<double>,
                              std::optional<int>, Lighting, SensorRegion>;
    [[nodiscard]] Fields fields() const {
      return {lost,          image.layout(), image.bytes(), info.index, info.time_ns, info.encoder_count,
              info.position, info.laser,     info.lighting, info.region};
    }
  };

  std::vector<Entry> frames;
  FrameLosses lost_at_end;
  std::string warnings;

  /// Returns whether the source ended.
  bool add(Delivery delivery) {
    lost_at_end += delivery.lost;
    if (delivery.frame) {
      frames.push_back({std::exchange(lost_at_end, {}), Image(delivery.frame->image), delivery.frame->info});
    }
    return delivery.ended;
  }

  void finish(FrameSource& source) {
    while (!add(source.next(std::chrono::milliseconds(50)))) {
    }
    source.stop();
    for (const std::string& warning : source.take_warnings()) warnings += warning + '\n';
  }

  static Take of(FrameSource& source) {
    Take take;
    source.start(make_heap_allocator());
    take.finish(source);
    return take;
  }

  [[nodiscard]] Delivery delivery(std::int64_t call) const {
    if (call >= std::ssize(frames)) return {.lost = lost_at_end, .ended = true};
    const Entry& entry = frames[static_cast<std::size_t>(call)];
    return {.lost = entry.lost, .frame = Frame{entry.image.view(), entry.info}};
  }

  /// Delivers a copy of this take.
  [[nodiscard]] std::shared_ptr<FrameSource> source(SourceInfo info = {.name = "script"}) const {
    return std::make_shared<ScriptedSource>([take = *this](std::int64_t call) { return take.delivery(call); },
                                            std::move(info));
  }

  [[nodiscard]] FrameLosses lost() const {
    FrameLosses total = lost_at_end;
    for (const Entry& frame : frames) total += frame.lost;
    return total;
  }
};

inline Image noise(const ImageLayout& layout, unsigned seed) {
  Image image(layout);
  std::minstd_rand random(seed + 1);
  for (std::size_t i = 0; i < layout.size_bytes(); ++i)
    image.data()[i] = static_cast<std::uint8_t>(random() >> 8);
  return image;
}

/// `count` frames that no compressor can shrink.
inline Take plain_take(int count, int side_px) {
  Take take;
  for (int i = 0; i < count; ++i) {
    take.frames.push_back(
        {.image = noise(ImageLayout::of(side_px, side_px, PixelFormat::Mono8), i), .info = {.index = i}});
  }
  return take;
}

}  // namespace sheetlight::test
