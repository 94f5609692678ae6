#include "acquisition/filters/source_statistics.hpp"

#include <algorithm>
#include <limits>

#include "core/base/phrase.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kMostAtOnce = 64;
constexpr std::chrono::milliseconds kPatience{100};

FrameLosses stream(FrameSource& source, SequenceStatistics& statistics, std::int64_t limit,
                   const Progress& progress) {
  const SourceInfo info = source.info();
  const std::int64_t expected = std::min(limit, info.frame_count.value_or(limit));
  FrameLosses lost;
  std::vector<Frame> frames;
  std::vector<ImageView> views;
  std::optional<ImageLayout> first;
  std::int64_t count = 0;
  for (bool done = false; !done;) {
    Delivery delivery = source.next(frames.empty() ? kPatience : Clock::duration{});
    lost += delivery.lost;
    if (delivery.frame) {
      const ImageView& image = delivery.frame->image;
      if (!first) first = image.layout();
      if (image.width != first->width || image.height != first->height || image.format != first->format) {
        throw InputError(
            phrase("{}: frame {} is {}x{} {}, but the first is {}x{} {}; use pictures of one size and format",
                   info.name, delivery.frame->info.index, image.width, image.height, name_of(image.format),
                   first->width, first->height, name_of(first->format)));
      }
      views.push_back(image);
      frames.push_back(std::move(*delivery.frame));
      ++count;
    }
    done = delivery.ended || count >= limit;
    if (delivery.frame && !done && frames.size() < kMostAtOnce) continue;
    statistics.add(views);
    views.clear();
    frames.clear();
    progress.report(phrase("Summing"),
                    static_cast<double>(count) / static_cast<double>(std::max<std::int64_t>(expected, 1)));
  }
  return lost;
}

}  // namespace

SourceStatistics gather_statistics(FrameSource& source, Backend& backend,
                                   std::optional<std::int64_t> frame_limit, const Progress& progress) {
  if (frame_limit && *frame_limit < 1) {
    throw UsageError(phrase("the number of frames is {}, but must be 1 or more", *frame_limit));
  }
  const auto statistics = backend.make_vision()->make_statistics();
  SourceStatistics result;
  try {
    source.start(backend.allocator());
    result.lost =
        stream(source, *statistics, frame_limit.value_or(std::numeric_limits<std::int64_t>::max()), progress);
  } catch (...) {
    source.stop();
    throw;
  }
  source.stop();
  result.warnings = source.take_warnings();
  result.pixels = statistics->result();
  if (result.pixels.count == 0) {
    throw InputError(phrase("{}: none of its frames could be read; check its pictures", source.info().name));
  }
  return result;
}

}  // namespace sheetlight
