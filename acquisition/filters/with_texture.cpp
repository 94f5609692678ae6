#include <utility>

#include "acquisition/filters/lighting.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

class WithTexture final : public SourceFilter {
 public:
  WithTexture(std::shared_ptr<FrameSource> source, std::shared_ptr<FrameSource> texture)
      : SourceFilter(std::move(source)), texture_(std::move(texture)) {}

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    state_ = {};
    texture_->start(allocator);
    SourceFilter::start(allocator);
  }

  Delivery next(Clock::duration timeout) override {
    if (!state_.waiting) {
      Delivery delivery = SourceFilter::next(timeout);
      if (!delivery.frame) return delivery;
      state_.waiting = std::move(delivery);
    }
    const Frame& frame = *state_.waiting->frame;
    if (!read_up_to(frame.info.index, timeout)) return {};
    if (state_.due) return {.frame = as_texture_of(frame, *std::exchange(state_.due, std::nullopt))};
    if (state_.ended && !state_.ahead && frame.info.index > state_.last_index &&
        !std::exchange(state_.warned, true)) {
      warnings_.push_back(phrase(
          "{} has no picture for frame {} or later, whose colours will be wrong; take one for each frame",
          texture_->info().name, frame.info.index));
    }
    return *std::exchange(state_.waiting, std::nullopt);
  }

  void stop() override {
    state_ = {};
    SourceFilter::stop();
    texture_->stop();
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> warnings = SourceFilter::take_warnings();
    for (std::string& warning : texture_->take_warnings()) warnings.push_back(std::move(warning));
    for (std::string& warning : std::exchange(warnings_, {})) warnings.push_back(std::move(warning));
    return warnings;
  }

 private:
  struct State {
    std::optional<Delivery> waiting;  ///< The source's frame, until its texture has gone ahead of it.
    std::optional<Frame> due;
    std::optional<Frame> ahead;  ///< Read, but for a later frame.
    std::int64_t last_index = -1;
    bool ended = false;
    bool warned = false;
  };

  /// False when the texture source has to be asked again.
  bool read_up_to(std::int64_t index, Clock::duration timeout) {
    while (true) {
      if (state_.ahead && state_.ahead->info.index <= index)
        state_.due = std::exchange(state_.ahead, std::nullopt);
      if (state_.ended || state_.last_index >= index) return true;
      Delivery delivery = texture_->next(timeout);
      state_.ended = delivery.ended;
      if (!delivery.frame && !delivery.ended) return false;
      if (delivery.frame) state_.last_index = delivery.frame->info.index;
      state_.ahead = std::move(delivery.frame);
    }
  }

  [[nodiscard]] Frame as_texture_of(const Frame& frame, Frame texture) const {
    if (texture.image.width != frame.image.width || texture.image.height != frame.image.height) {
      throw InputError(
          phrase("{}: its pictures are {}x{}, but the scan's are {}x{}; take both with the same settings",
                 texture_->info().name, texture.image.width, texture.image.height, frame.image.width,
                 frame.image.height));
    }
    texture.info = frame.info;
    texture.info.lighting = Lighting::Texture;
    return texture;
  }

  std::shared_ptr<FrameSource> texture_;
  State state_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::shared_ptr<FrameSource> with_texture(std::shared_ptr<FrameSource> source,
                                          std::shared_ptr<FrameSource> texture) {
  if (const SourceInfo info = texture->info(); info.live) {
    throw UsageError(
        phrase("{} is live, so it cannot show the positions of another scan; record it first", info.name));
  }
  return std::make_shared<WithTexture>(std::move(source), std::move(texture));
}

}  // namespace sheetlight
