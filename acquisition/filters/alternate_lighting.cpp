#include <algorithm>
#include <cmath>
#include <utility>

#include "acquisition/filters/lighting.hpp"
#include "core/base/phrase.hpp"
#include "core/image/pixel_access.hpp"

namespace sheetlight {
namespace {

/// Some of a frame's columns and rows, which a stripe crosses whichever way it runs.
class Probes {
 public:
  void read(const ImageView& image) {
    layout_ = ImageLayout::of(image.width, image.height, image.format);
    levels_.clear();
    const auto add = [&](int x, int y) {
      const Rgb colour = colour_at(image, x, y);
      levels_.push_back(std::max({colour.r, colour.g, colour.b}));
    };
    for (int line = 0; line < kLines; ++line) {
      for (int y = 0; y < image.height; ++y) add(image.width * (2 * line + 1) / (2 * kLines), y);
    }
    for (int line = 0; line < kLines; ++line) {
      for (int x = 0; x < image.width; ++x) add(x, image.height * (2 * line + 1) / (2 * kLines));
    }
  }

  /// By how many levels the lines' greatest gain exceeds their greatest loss. A texture that moves gains and
  /// loses alike; a stripe that comes on only gains.
  [[nodiscard]] double gain_over(const Probes& earlier) const {
    if (layout_ != earlier.layout_) return 0;
    const double columns = mean_gain(earlier, 0, layout_.height);
    const double rows = mean_gain(earlier, kLines * layout_.height, layout_.width);
    return std::abs(columns) > std::abs(rows) ? columns : rows;
  }

 private:
  static constexpr int kLines = 24;

  [[nodiscard]] double mean_gain(const Probes& earlier, int first, int length) const {
    double total = 0;
    for (int line = 0; line < kLines; ++line, first += length) {
      int gain = -255;
      int loss = 255;
      double sum = 0;
      for (int i = first; i < first + length; ++i) {
        const int change = levels_[i] - earlier.levels_[i];
        gain = std::max(gain, change);
        loss = std::min(loss, change);
        sum += change;
      }
      // The mean change is the room's light flickering.
      total += gain + loss - 2 * sum / length;
    }
    return total / kLines;
  }

  ImageLayout layout_;
  std::vector<std::uint8_t> levels_;
};

class AlternateLighting final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    state_ = State{};
    SourceFilter::start(allocator);
  }

  Delivery next(Clock::duration timeout) override {
    if (state_.queued) return *std::exchange(state_.queued, std::nullopt);
    Delivery delivery = SourceFilter::next(timeout);
    if (delivery.frame && delivery.frame->info.lighting == Lighting::Laser) {
      observe(*delivery.frame);
      if (!std::exchange(state_.begun, true) && !delivery.ended) {
        // Only the second frame tells what the first was.
        state_.first = std::exchange(delivery.frame, std::nullopt);
        return delivery;
      }
      mark(*delivery.frame);
    }
    if (delivery.ended) sum_up();
    if (!state_.first || !(delivery.frame || delivery.ended)) return delivery;

    Delivery earlier{.lost = std::exchange(delivery.lost, {}),
                     .frame = std::exchange(state_.first, std::nullopt)};
    if (delivery.frame) mark(*earlier.frame);
    if (delivery.frame && delivery.frame->info.lighting == Lighting::LaserOff &&
        earlier.frame->info.lighting == Lighting::Laser) {
      // A scan measures time and counts from the first frame that it is given.
      FrameInfo& off = delivery.frame->info;
      off.index = earlier.frame->info.index;
      off.time_ns = earlier.frame->info.time_ns;
      off.encoder_count = earlier.frame->info.encoder_count;
      std::swap(delivery.frame, earlier.frame);
    }
    state_.queued = std::move(delivery);
    return earlier;
  }

  void stop() override {
    sum_up();
    state_.first.reset();
    state_.queued.reset();
    SourceFilter::stop();
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    if (std::exchange(doubtful_, false)) {
      warnings.push_back(
          phrase("{}: the stripe does not come and go from frame to frame, but every other frame was "
                 "taken as laser-off; check that the laser alternates",
                 info().name));
    }
    return warnings;
  }

 private:
  static constexpr double kLeastGain = 4;

  struct State {
    int off_parity = 1;
    bool begun = false;
    std::optional<Frame> first;
    std::optional<Delivery> queued;
    std::optional<std::int64_t> previous_index;
    /// The recent gain of the frames that are taken as lit.
    double belief = 0;
    std::int64_t compared = 0;
    std::int64_t confirmed = 0;
  };

  void observe(const Frame& frame) {
    std::swap(probes_, previous_probes_);
    probes_.read(frame.image);
    const auto previous = std::exchange(state_.previous_index, frame.info.index);
    if (!previous || (frame.info.index - *previous) % 2 == 0) return;
    const double gain = (is_off(frame) ? -1 : 1) * probes_.gain_over(previous_probes_);
    ++state_.compared;
    if (gain > kLeastGain) ++state_.confirmed;
    // A picture missing from a folder, or a trigger that was skipped, swaps the roles from there on.
    if (gain < -std::max(kLeastGain, 0.5 * state_.belief)) {
      state_.off_parity = 1 - state_.off_parity;
      state_.belief = -gain;
    } else if (gain > kLeastGain) {
      state_.belief += 0.5 * (gain - state_.belief);
    }
  }

  [[nodiscard]] bool is_off(const Frame& frame) const { return frame.info.index % 2 == state_.off_parity; }

  void mark(Frame& frame) const {
    if (is_off(frame)) frame.info.lighting = Lighting::LaserOff;
  }

  void sum_up() {
    if (state_.compared >= 4 && 4 * state_.confirmed < state_.compared) doubtful_ = true;
    state_.compared = 0;
  }

  State state_;
  Probes probes_;
  Probes previous_probes_;
  bool doubtful_ = false;
};

}  // namespace

std::shared_ptr<FrameSource> alternate_lighting(std::shared_ptr<FrameSource> source) {
  return std::make_shared<AlternateLighting>(std::move(source));
}

}  // namespace sheetlight
