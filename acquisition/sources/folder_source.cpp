#include "acquisition/sources/folder_source.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/picture_sequence.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostDecoders = 32;
/// Small pictures get more buffers, so that they reach a GPU in batches. Large ones get few, since touching
/// fresh memory costs a good part of what decoding does.
constexpr std::size_t kPoolBytes = std::size_t{32} << 20;
constexpr std::size_t kMostBuffers = 256;
/// The consumer keeps two frames for long, and works on another two.
constexpr std::size_t kSpareBuffers = 4;

class FolderSource final : public FrameSource {
 public:
  explicit FolderSource(const Path& path)
      : name_(path.string()), pictures_(path), warnings_(pictures_.warnings()) {}
  ~FolderSource() override { halt(); }

  [[nodiscard]] SourceInfo info() const override {
    return {.name = name_, .frame_count = pictures_.frame_of(pictures_.size() - 1) + 1};
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    halt();
    const std::size_t decoders =
        std::min({static_cast<std::size_t>(worker_count()), kMostDecoders, pictures_.size() - 1});
    FramePool::Buffer buffer;
    pictures_.decode(0, [&](const ImageLayout& layout) {
      layout_ = layout;
      const std::size_t count =
          std::max(decoders + kSpareBuffers, std::min(kPoolBytes / layout.size_bytes(), kMostBuffers));
      pool_ = std::make_shared<FramePool>(*allocator, layout.size_bytes(), std::min(count, pictures_.size()));
      buffer = *pool_->take();
      return buffer.data;
    });
    slots_.resize(pool_->count());
    slots_[0].frame = frame_of(0, std::move(buffer));
    delivered_ = 0;
    claimed_ = 1;
    for (std::size_t i = 0; i < decoders; ++i) {
      decoders_.emplace_back([this](const std::stop_token& stop) { decode_ahead(stop); });
    }
  }

  Delivery next(Clock::duration timeout) override {
    if (delivered_ == pictures_.size() || slots_.empty()) return {.ended = true};
    std::unique_lock lock(slots_mutex_);
    Slot& slot = slots_[delivered_ % slots_.size()];
    if (timeout > 0s) decoded_.wait_for(lock, timeout, [&] { return slot.frame || slot.failure; });
    if (slot.failure) std::rethrow_exception(slot.failure);
    if (!slot.frame) return {};
    const std::int64_t expected = delivered_ == 0 ? 0 : pictures_.frame_of(delivered_ - 1) + 1;
    return {.lost = {.missing = pictures_.frame_of(delivered_++) - expected},
            .frame = std::exchange(slot.frame, std::nullopt)};
  }

  void stop() override { halt(); }

 private:
  struct Slot {
    std::optional<Frame> frame;
    std::exception_ptr failure;
  };

  void halt() {
    for (std::jthread& decoder : decoders_) decoder.request_stop();
    decoders_.clear();
    slots_.clear();
    pool_.reset();
  }

  [[nodiscard]] Frame frame_of(std::size_t index, FramePool::Buffer buffer) const {
    return {{layout_, buffer.data},
            {.index = pictures_.frame_of(index), .arrival = Clock::now()},
            std::move(buffer.lease),
            true};
  }

  void decode_ahead(const std::stop_token& stop) {
    for (;;) {
      // A picture is claimed together with its buffer, so later ones cannot use up the pool before it.
      std::unique_lock claim(claim_mutex_);
      if (stop.stop_requested() || claimed_ == pictures_.size()) return;
      std::optional<FramePool::Buffer> buffer = pool_->take(20ms);
      if (!buffer) continue;
      const std::size_t index = claimed_++;
      claim.unlock();

      Slot result;
      try {
        decode(index, buffer->data);
      } catch (const std::exception&) {
        result.failure = std::current_exception();
      }
      // A failure keeps its buffer too: with one for each slot, no two pictures can meet in a slot.
      result.frame = frame_of(index, std::move(*buffer));
      const std::scoped_lock lock(slots_mutex_);
      slots_[index % slots_.size()] = std::move(result);
      decoded_.notify_one();
    }
  }

  void decode(std::size_t index, std::uint8_t* data) const {
    Image other_format;
    pictures_.decode(index, [&](const ImageLayout& layout) {
      if (layout.width != layout_.width || layout.height != layout_.height) {
        throw InputError(
            phrase("{} is {}x{} pixels, but {} is {}x{}; keep only pictures of one size in the folder",
                   pictures_.name_of(index), layout.width, layout.height,
                   Path(pictures_.name_of(0)).filename().string(), layout_.width, layout_.height));
      }
      if (layout == layout_) return data;
      other_format = Image(layout);
      return other_format.data();
    });
    if (!other_format.empty()) convert(other_format.view(), layout_, data);
  }

  const std::string name_;
  const PictureSequence pictures_;
  std::vector<std::string> warnings_;
  ImageLayout layout_;
  std::shared_ptr<FramePool> pool_;
  std::mutex claim_mutex_;
  std::size_t claimed_ = 0;
  std::mutex slots_mutex_;
  std::condition_variable decoded_;
  std::vector<Slot> slots_;
  std::size_t delivered_ = 0;
  std::vector<std::jthread> decoders_;
};

}  // namespace

std::shared_ptr<FrameSource> open_folder(const Path& folder_or_file) {
  return std::make_shared<FolderSource>(folder_or_file);
}

}  // namespace sheetlight
