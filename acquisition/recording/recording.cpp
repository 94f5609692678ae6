#include "acquisition/recording/recording.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>
#include <system_error>

#include "acquisition/recording/record_file.hpp"
#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

using recording::RecordFile;
using recording::RecordHead;

constexpr std::size_t kPoolBytes = std::size_t{64} << 20;

SourceInfo info_of(const RecordFile& file, const Path& path) {
  const Json& description = file.description();
  const auto part = [&](std::string_view key) { return description.has(key) ? description[key] : Json(); };
  return {.name = path.string(),
          .frame_count = file.end().frames_before + file.end().lost_before.total(),
          .knows_region = description["knows_region"].boolean(),
          .knows_position = description["knows_position"].boolean(),
          .sensor_width = description["sensor_width"].integer_in(0, limits::kPictureSidePx),
          .sensor_height = description["sensor_height"].integer_in(0, limits::kPictureSidePx),
          .rig = part("rig"),
          .camera = part("camera"),
          .scan = part("scan")};
}

class Replay final : public Recording {
 public:
  explicit Replay(const Path& path) : file_(path), info_(info_of(file_, path)) {
    if (file_.picture_count() > 0) return;
    throw InputError(
        phrase("{} is cut short or damaged before its first whole frame; record it again", info_.name));
  }

  [[nodiscard]] SourceInfo info() const override { return info_; }

  [[nodiscard]] std::int64_t picture_count() const override {
    return static_cast<std::int64_t>(file_.picture_count());
  }

  [[nodiscard]] std::optional<RecordedFrame> picture(std::int64_t number) const override {
    if (number < 0 || number >= picture_count()) return std::nullopt;
    std::optional<RecordHead> head = file_.head(number);
    if (!head) return std::nullopt;
    Image image(head->layout);
    if (!file_.read(number, *head, image.data())) return std::nullopt;
    return RecordedFrame{std::move(image), head->info};
  }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    stop();
    const std::size_t bytes = file_.largest_picture_bytes();
    const std::size_t count =
        std::min(std::clamp<std::size_t>(kPoolBytes / bytes, 4, 256), file_.picture_count());
    pool_ = std::make_shared<FramePool>(*allocator, bytes, count);
    next_picture_ = 0;
    frames_passed_ = unreadable_ = 0;
    reported_ = {};
    if (file_.cut_short()) {
      warn(phrase("{} was cut short; the {} frames before the cut are replayed", info_.name,
                  file_.end().frames_before));
    }
  }

  Delivery next(Clock::duration timeout) override {
    if (!pool_) return {.ended = true};
    if (next_in_batch_ == batch_.size()) read_batch(timeout);
    Delivery delivery;
    while (next_in_batch_ < batch_.size() && !delivery.frame) {
      Read read = std::move(batch_[next_in_batch_++]);
      if (!read.head) continue;
      const RecordHead& head = *read.head;
      delivery.lost += losses_before(head);
      if (head.counts()) ++frames_passed_;
      delivery.frame = Frame{{head.layout, read.buffer.data}, head.info, std::move(read.buffer.lease), true};
      delivery.frame->info.arrival = Clock::now();
    }
    if (!delivery.frame && next_picture_ == file_.picture_count()) {
      delivery.lost += losses_before(file_.end());
      delivery.ended = true;
      stop();
    }
    return delivery;
  }

  void stop() override {
    if (pool_ && unreadable_ > 0) {
      warn(phrase("{} is damaged: {} of its frames could not be read and leave gaps", info_.name,
                  unreadable_));
    }
    batch_.clear();
    next_in_batch_ = 0;
    pool_.reset();
  }

  std::vector<std::string> take_warnings() override {
    const std::scoped_lock lock(warnings_mutex_);
    return std::exchange(warnings_, {});
  }

 private:
  struct Read {
    FramePool::Buffer buffer;
    std::optional<RecordHead> head;  ///< Only when the pixels are whole too.
  };

  void read_batch(Clock::duration timeout) {
    batch_.clear();
    next_in_batch_ = 0;
    const std::size_t wanted =
        std::min<std::size_t>(4 * worker_count(), file_.picture_count() - next_picture_);
    while (batch_.size() < wanted) {
      std::optional<FramePool::Buffer> buffer =
          pool_->take(batch_.empty() ? timeout : Clock::duration::zero());
      if (!buffer) break;
      batch_.push_back({.buffer = std::move(*buffer)});
    }
    parallel_for(batch_.size(), [&](std::size_t i) {
      std::optional<RecordHead> head = file_.head(next_picture_ + i);
      if (head && file_.read(next_picture_ + i, *head, batch_[i].buffer.data)) batch_[i].head = head;
    });
    next_picture_ += batch_.size();
  }

  /// What the camera lost since the last whole record, and the frames that the file has lost since.
  FrameLosses losses_before(const RecordHead& head) {
    const std::int64_t skipped = head.frames_before - std::exchange(frames_passed_, head.frames_before);
    unreadable_ += skipped;
    const FrameLosses before = std::exchange(reported_, head.lost_before);
    return {reported_.damaged - before.damaged + skipped, reported_.dropped - before.dropped,
            reported_.missing - before.missing};
  }

  void warn(std::string message) {
    const std::scoped_lock lock(warnings_mutex_);
    warnings_.push_back(std::move(message));
  }

  RecordFile file_;
  SourceInfo info_;
  std::shared_ptr<FramePool> pool_;
  std::vector<Read> batch_;
  std::size_t next_in_batch_ = 0;
  std::size_t next_picture_ = 0;
  std::int64_t frames_passed_ = 0;
  std::int64_t unreadable_ = 0;
  FrameLosses reported_;
  std::mutex warnings_mutex_;
  std::vector<std::string> warnings_;
};

}  // namespace

bool is_recording(const Path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  std::string start(recording::kMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == recording::kMagic;
}

std::shared_ptr<Recording> open_recording(const Path& path) { return std::make_shared<Replay>(path); }

}  // namespace sheetlight
