#include "acquisition/sources/video_source.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <thread>

#include <unistd.h>

#include "acquisition/camera/frame_counter.hpp"
#include "acquisition/camera/frame_queue.hpp"
#include "acquisition/sources/webcam_controls.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/image/image.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;
using Property = VideoReader::Property;
using Connect = std::function<std::unique_ptr<VideoReader>()>;

constexpr std::size_t kFileBuffers = 8;
constexpr std::size_t kLiveBuffers = 32;
/// Containers round times to milliseconds, and a webcam's come from the host.
constexpr double kBeatJitter = 0.1;

class VideoSource final : public FrameSource {
 public:
  VideoSource(SourceInfo info, Connect connect, std::optional<WebcamControls> controls)
      : info_(std::move(info)), connect_(std::move(connect)), controls_(std::move(controls)) {
    open_reader();
    const double count = reader_->get(Property::FrameCount);
    if (!info_.live && count >= 1 && count < 1e12) info_.frame_count = std::llround(count);
  }

  VideoSource(const VideoSource&) = delete;
  VideoSource& operator=(const VideoSource&) = delete;
  ~VideoSource() override { close_reader(); }

  [[nodiscard]] SourceInfo info() const override { return info_; }

  void start(const std::shared_ptr<FrameAllocator>& allocator) override {
    if (thread_.joinable()) stop();
    if (!reader_) open_reader();
    thread_ = std::jthread([this, allocator](const std::stop_token& stop) {
      try {
        read_all(*allocator, stop);
      } catch (const std::exception&) {
        queue_.fail(std::current_exception());
      }
    });
  }

  Delivery next(Clock::duration timeout) override { return queue_.pop(timeout); }

  void stop() override {
    close_reader();
    queue_.clear();
  }

  std::vector<std::string> take_warnings() override { return queue_.take_warnings(); }

 private:
  void open_reader() {
    reader_ = connect_();
    if (!controls_) return;
    for (std::string& line : controls_->apply(*reader_)) queue_.warn(std::move(line));
  }

  void close_reader() {
    thread_ = {};
    if (reader_ && controls_) controls_->restore(*reader_);
    reader_.reset();
  }

  void read_all(FrameAllocator& allocator, const std::stop_token& stop) {
    FrameCounter counter({.beat_jitter = kBeatJitter});
    counter.set_rate(reader_->get(Property::FramesPerSecond));
    std::shared_ptr<FramePool> pool;
    ImageLayout layout;
    std::int64_t offered = 0;
    for (std::uint64_t id = 0; !stop.stop_requested(); ++id) {
      const ImageView picture = reader_->read();
      if (picture.data == nullptr) return finish(offered);
      if (!pool) {
        require_picture_size(picture.width, picture.height, info_.name);
        layout = picture.layout();
        pool = std::make_shared<FramePool>(allocator, layout.size_bytes(),
                                           info_.live ? kLiveBuffers : kFileBuffers);
      } else if (picture.layout() != layout) {
        throw InputError(phrase("{} changes from {}x{} to {}x{} pixels at frame {}; use one size throughout",
                                info_.name, layout.width, layout.height, picture.width, picture.height,
                                offered));
      }

      FrameStamp stamp{.id = id, .arrival = Clock::now()};
      // OpenCV gives 0 for a frame whose time it does not know.
      const double time_ms = reader_->get(Property::TimeMs);
      if (time_ms > 0 || (id == 0 && !info_.live)) {
        stamp.camera_ns = std::llround(std::max(time_ms, 0.0) * 1e6);
      } else if (const double rate = reader_->get(Property::FramesPerSecond); !info_.live && rate > 0) {
        stamp.camera_ns = last_time_ns_ + std::llround(1e9 / rate);
      }
      last_time_ns_ = stamp.camera_ns.value_or(0);
      const CountedFrame counted = counter.count(stamp);
      offered = counted.index + 1;
      queue_.lose(counted.lost);

      std::optional<FramePool::Buffer> buffer = pool->take();
      while (!buffer && !info_.live && !stop.stop_requested()) buffer = pool->take(20ms);
      if (!buffer) {
        queue_.lose({.dropped = 1});
        continue;
      }
      std::memcpy(buffer->data, picture.data, layout.size_bytes());
      queue_.push({{layout, buffer->data},
                   {.index = counted.index, .time_ns = counted.time_ns, .arrival = stamp.arrival},
                   std::move(buffer->lease),
                   true});
    }
  }

  void finish(std::int64_t offered) {
    if (info_.live)
      throw DeviceError(phrase("{} stopped sending pictures; check its cable, and start again", info_.name));
    if (offered == 0)
      throw InputError(phrase("{} holds no frame that can be decoded; check the file", info_.name));
    // Some containers only estimate their length.
    if (offered + 1 < info_.frame_count.value_or(0)) {
      queue_.warn(phrase("{} ends after {} of its {} frames; it may have been cut short", info_.name, offered,
                         *info_.frame_count));
    }
    queue_.end();
  }

  SourceInfo info_;
  Connect connect_;
  std::optional<WebcamControls> controls_;
  std::unique_ptr<VideoReader> reader_;
  std::int64_t last_time_ns_ = 0;
  FrameQueue queue_{kLiveBuffers};
  std::jthread thread_;
};

}  // namespace

std::shared_ptr<FrameSource> open_video(const Path& path) {
  const auto connect = [path] {
    if (::access(path.c_str(), R_OK) != 0) {
      throw FileError(phrase("cannot read {}: {}; check the path", path.string(), std::strerror(errno)));
    }
    // FFmpeg would take a relative name with a colon for a URL.
    std::unique_ptr<VideoReader> reader = codec_module().open_video(std::filesystem::absolute(path).string());
    if (!reader) {
      throw InputError(phrase("{} is not a picture, a video or a recording, or it is broken; check the file",
                              path.string()));
    }
    return reader;
  };
  return std::make_shared<VideoSource>(SourceInfo{.name = path.string()}, connect, std::nullopt);
}

std::shared_ptr<FrameSource> open_v4l2(const std::string& device, const CameraSettings& settings) {
  const std::string path = parse_integer(device) ? "/dev/video" + device : device;
  const auto connect = [path] {
    if (::access(path.c_str(), R_OK | W_OK) != 0) {
      const int error = errno;
      throw DeviceError(phrase(
          "cannot open the webcam {}: {}; {}", path, std::strerror(error),
          error == EACCES ? phrase("join the group video") : phrase("ls /dev/video* lists the webcams")));
    }
    std::unique_ptr<VideoReader> reader = codec_module().open_v4l2(path);
    if (!reader)
      throw DeviceError(
          phrase("{} is not a V4L2 camera, or another program holds it; close that program", path));
    return reader;
  };
  return open_webcam("v4l2:" + device, connect, settings);
}

std::shared_ptr<FrameSource> open_webcam(const std::string& name, Connect connect,
                                         const CameraSettings& settings) {
  return std::make_shared<VideoSource>(
      SourceInfo{.name = name,
                 .live = true,
                 .camera = Json::object({{"source", name}, {"settings", to_json(settings)}})},
      std::move(connect), WebcamControls(name, settings));
}

}  // namespace sheetlight
