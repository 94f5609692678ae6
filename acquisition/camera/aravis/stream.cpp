#include "acquisition/camera/aravis/stream.hpp"

#include <algorithm>
#include <limits>

#include <netinet/in.h>
#include <sys/socket.h>

#include "acquisition/camera/chunks.hpp"
#include "acquisition/camera/socket_buffer.hpp"
#include "acquisition/camera/wire_format.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/scan/scan_options.hpp"

namespace sheetlight::aravis {
namespace {

/// About a second of frames at 2 Gbit/s. Aravis holds a third of the buffers, since frames wait there for
/// up to 0.1 s while packets are resent; the rest bridge the consumer's stalls.
constexpr std::size_t kPoolBytes = std::size_t{256} << 20;
constexpr std::size_t kFewestBuffers = 12;
constexpr std::size_t kUsualMostBuffers = 1024;
/// A faster camera gets this long a stretch of frames, so that Aravis's third still outlasts a resend.
constexpr double kFastPoolS = 0.5;
constexpr std::size_t kLargestPoolBytes = std::size_t{1} << 30;
/// How long the kernel should be able to keep packets while the receiving thread does not run.
constexpr double kSocketS = 0.1;
constexpr double kLargestSocketBytes = 256 << 20;
constexpr double kFastBytesPerS = 100e6;
constexpr std::size_t kPageBytes = 4096;
/// Put in a buffer before it is filled. It is still there when the frame's first packet was lost.
constexpr guint64 kNoId = std::numeric_limits<guint64>::max();

std::size_t read_payload_bytes(Connection& connection) {
  const std::int64_t bytes = connection.integer("PayloadSize");
  if (bytes < 1 || bytes > 4 * limits::kPicturePixels) {
    throw DeviceError(phrase("{} announces frames of {} bytes; check its region and pixel format",
                             connection.name(), bytes));
  }
  return static_cast<std::size_t>(bytes);
}

/// This process's datagram socket on `port`, or -1.
int find_socket(std::uint16_t port) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end; !error && entry != end;
       entry.increment(error)) {
    const int descriptor = static_cast<int>(parse_integer(entry->path().filename().native()).value_or(-1));
    sockaddr_in address{};
    socklen_t address_size = sizeof address;
    int type = 0;
    socklen_t type_size = sizeof type;
    if (::getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &address_size) == 0 &&
        address.sin_family == AF_INET && ntohs(address.sin_port) == port &&
        ::getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &type_size) == 0 && type == SOCK_DGRAM) {
      return descriptor;
    }
  }
  return -1;
}

}  // namespace

Stream::Stream(std::shared_ptr<Connection> connection, FrameAllocator& allocator, Reception& reception,
               std::string encoder_feature, std::optional<double> frames_per_s)
    : connection_(std::move(connection)),
      reception_(reception),
      encoder_feature_(std::move(encoder_feature)),
      geometry_(read_geometry(*connection_)),
      payload_bytes_(read_payload_bytes(*connection_)),
      slot_bytes_(std::max(payload_bytes_, converted_layout(geometry_.layout).size_bytes())) {
  ArvCamera* camera = connection_->camera();
  if (!encoder_feature_.empty()) chunks_.emplace(*connection_, encoder_feature_);
  create_buffers(allocator, frames_per_s.value_or(0));
  stream_.reset(connection_->call(phrase("open a stream"), arv_camera_create_stream, camera,
                                  LeaderPatience::hear, &patience_));
  if (!stream_)
    throw DeviceError(phrase("{} refused to open a stream; run {}", connection_->name(), task::kDoctor));
  try {
    if (connection_->is_gige()) {
      tune_socket(frames_per_s.value_or(0));
      patience_.attend(stream_.get());
    }
    for (std::size_t i = 0; i < pool_->count() / 3; ++i) give_to_aravis(*pool_->take());

    void (*on_buffer)(ArvStream*, Stream*) = [](ArvStream* stream, Stream* self) {
      if (!self->receiving_) return;
      try {
        if (const Owned<ArvBuffer> buffer{arv_stream_try_pop_buffer(stream)}) self->receive(buffer.get());
      } catch (const std::exception&) {
        self->reception_.queue.fail(std::current_exception());
      }
    };
    receiving_ = true;
    g_signal_connect_data(stream_.get(), "new-buffer", reinterpret_cast<GCallback>(on_buffer), this, nullptr,
                          {});
    arv_stream_set_emit_signals(stream_.get(), TRUE);
    connection_->call(phrase("start"), arv_camera_start_acquisition, camera);

    watchdog_ = std::make_unique<Watchdog>(
        arrivals_, [connection = connection_] { return connection->probe(); },
        [this](Watchdog::Alarm alarm) {
          if (alarm == Watchdog::Alarm::Vanished) connection_->mark_lost();
          const std::string message =
              alarm == Watchdog::Alarm::Vanished
                  ? connection_->loss_message()
                  : phrase(
                        "{} answers, but its pictures do not arrive; let its packets through the firewall, and run {}",
                        connection_->name(), task::kDoctor);
          reception_.queue.fail(std::make_exception_ptr(DeviceError(message)));
        });
    expect(frames_per_s);
  } catch (const std::exception&) {
    close();
    throw;
  }
}

Stream::~Stream() {
  watchdog_.reset();
  arv_stream_set_emit_signals(stream_.get(), FALSE);
  GError* error = nullptr;
  if (!connection_->lost()) arv_camera_stop_acquisition(connection_->camera(), &error);
  // A camera that could not be stopped is opened afresh before its next use.
  if (error != nullptr) connection_->mark_lost();
  g_clear_error(&error);
  close();
}

void Stream::close() {
  arv_stream_set_emit_signals(stream_.get(), FALSE);
  receiving_ = false;
  patience_.release();
  if (!connection_->lost()) {
    // Unlike reset(), this keeps the pointer until the receiving thread, which reads it, has ended.
    g_object_unref(stream_.get());
    std::ignore = stream_.release();
    return;
  }
  // The buffers come out first, since their memory goes now. Aravis expects a running thread when it
  // finalises.
  arv_stream_stop_thread(stream_.get(), TRUE);
  arv_stream_start_thread(stream_.get());
  release_in_background(stream_.release());
}

void Stream::expect(std::optional<double> frames_per_s) { watchdog_->expect(frames_per_s); }

bool Stream::fits() { return read_payload_bytes(*connection_) == payload_bytes_; }

void Stream::create_buffers(FrameAllocator& allocator, double frames_per_s) {
  const std::size_t usual = std::clamp(kPoolBytes / slot_bytes_, kFewestBuffers, kUsualMostBuffers);
  const std::size_t fast = std::min(
      {static_cast<std::size_t>(kFastPoolS * frames_per_s), kLargestPoolBytes / slot_bytes_, kMostBuffers});
  pool_ = std::make_shared<FramePool>(allocator, slot_bytes_, std::max(usual, fast));
  // Page faults on the receiving thread would cost a fast camera packets in its first second.
  if (frames_per_s * static_cast<double>(payload_bytes_) > kFastBytesPerS) {
    for (std::size_t slot = 0; slot < pool_->count(); ++slot) {
      for (std::size_t at = 0; at < payload_bytes_; at += kPageBytes) pool_->data(slot)[at] = 0;
    }
  }
  filling_.resize(pool_->count());
  for (std::size_t slot = 0; slot < pool_->count(); ++slot) {
    buffers_.emplace_back(arv_buffer_new(payload_bytes_, pool_->data(slot)));
  }
}

void Stream::tune_socket(double frames_per_s) {
  const auto wanted =
      static_cast<int>(std::clamp<double>(kSocketS * frames_per_s * static_cast<double>(payload_bytes_),
                                          kWantedSocketBytes, kLargestSocketBytes));
  // Aravis would apply a size only once the first frame is arriving, too late for that frame, and does not
  // tell what the kernel granted. With a size of 0 it leaves the socket alone.
  const int socket = find_socket(arv_gv_stream_get_port(ARV_GV_STREAM(stream_.get())));
  g_object_set(stream_.get(), "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED, "socket-buffer-size",
               socket < 0 ? wanted : 0, nullptr);
  if (socket < 0 || force_socket_buffer(socket, wanted)) return;
  const int enough = wanted > kWantedSocketBytes ? kWantedSocketBytes : kEnoughSocketBytes;
  if (const int granted = enlarge_socket_buffer(socket, wanted); granted < enough) {
    socket_advice_ =
        phrase("{} loses packets, and the kernel grants it a socket buffer of only {} KiB; run: {}",
               connection_->name(), granted / 1024, socket_buffer_fix(wanted));
  }
}

std::size_t Stream::slot_of(const void* data) const {
  return static_cast<std::size_t>((static_cast<const std::uint8_t*>(data) - pool_->data(0)) /
                                  (pool_->data(1) - pool_->data(0)));
}

void Stream::give_to_aravis(FramePool::Buffer buffer) {
  const std::size_t slot = slot_of(buffer.data);
  filling_[slot] = std::move(buffer.lease);
  ArvBuffer* own = buffers_[slot].get();
  arv_buffer_set_frame_id(own, kNoId);
  g_object_ref(own);
  arv_stream_push_buffer(stream_.get(), own);
}

void Stream::receive(ArvBuffer* buffer) {
  ++arrivals_;
  const std::size_t slot = slot_of(arv_buffer_get_data(buffer, nullptr));
  FramePool::Buffer filled{pool_->data(slot), std::move(filling_[slot])};
  std::optional<FrameStamp> stamp;
  if (const guint64 id = arv_buffer_get_frame_id(buffer); id != kNoId) {
    stamp = {.id = id, .arrival = Clock::now()};
    const guint64 time_ns = arv_buffer_get_timestamp(buffer);
    if (connection_->has_clock() && time_ns != 0) stamp->camera_ns = static_cast<std::int64_t>(time_ns);
  }
  std::optional<Frame> frame = stamp ? picture_in(buffer) : std::nullopt;
  const std::optional<std::int64_t> reading =
      frame && chunks_ ? std::optional(encoder_reading(buffer)) : std::nullopt;

  std::optional<FramePool::Buffer> fresh = pool_->take();
  const bool room = fresh.has_value();
  if (!room) fresh = FramePool::Buffer{filled.data, std::exchange(filled.lease, {})};
  give_to_aravis(std::move(*fresh));
  if (!frame) return count_damaged(stamp);

  std::unique_lock lock(reception_.mutex);
  CountedFrame counted = reception_.frames.count(*stamp);
  if (reading) frame->info.encoder_count = reception_.encoder.unwrap(*reading);
  frame->info.exposure_us = reception_.exposure_us;
  lock.unlock();
  const bool discarded = frames_were_discarded();
  if (counted.uncertain || (discarded && counted.lost.total() == 0)) {
    reception_.queue.warn(phrase(
        "the frame ids of {} started again, and nothing tells how many frames passed; with {} the points after that may be shifted",
        connection_->name(), setting::kStep));
  }
  if (!room) ++counted.lost.dropped;
  reception_.queue.lose(counted.lost);
  if (!room) return;
  frame->info.index = counted.index;
  frame->info.time_ns = counted.time_ns;
  frame->info.arrival = stamp->arrival;
  frame->lease = std::move(filled.lease);
  reception_.queue.push(std::move(*frame));
}

bool Stream::frames_were_discarded() {
  if (!ARV_IS_GV_STREAM(stream_.get())) return false;
  const std::uint64_t bytes = arv_stream_get_info_uint64_by_name(stream_.get(), "n_ignored_bytes");
  return bytes - std::exchange(discarded_bytes_, bytes) > payload_bytes_;
}

void Stream::count_damaged(const std::optional<FrameStamp>& stamp) {
  if (!socket_advice_.empty()) reception_.queue.warn(std::exchange(socket_advice_, {}));
  const std::scoped_lock lock(reception_.mutex);
  if (std::optional<CountedFrame> counted = reception_.frames.count_damaged(stamp)) {
    ++counted->lost.damaged;
    reception_.queue.lose(counted->lost);
  }
}

std::optional<Frame> Stream::picture_in(ArvBuffer* buffer) const {
  if (arv_buffer_get_status(buffer) != ARV_BUFFER_STATUS_SUCCESS) return std::nullopt;
  std::size_t received = 0;
  Frame frame{
      .image = {geometry_.layout, static_cast<const std::uint8_t*>(arv_buffer_get_data(buffer, &received))},
      .info = {.region = geometry_.region},
      .from_allocator = true};
  ImageLayout& layout = frame.image;
  int padding = 0;

  const ArvBufferPayloadType payload = arv_buffer_get_payload_type(buffer);
  const PayloadKind kind = payload_kind(payload, arv_buffer_has_chunks(buffer) != 0);
  if (kind.described) {
    const ArvPixelFormat code = arv_buffer_get_image_pixel_format(buffer);
    if (!is_receivable(code)) {
      throw InputError(phrase("{} sends the pixel format 0x{:08X}, which Sheetlight cannot read",
                              connection_->name(), code),
                       remedy("set another with {}", setting::kPixelFormat));
    }
    int x = 0;
    int y = 0;
    arv_buffer_get_image_region(buffer, &x, &y, &layout.width, &layout.height);
    arv_buffer_get_image_padding(buffer, &padding, nullptr);
    if (std::min({x, y, layout.width - 1, layout.height - 1}) < 0 ||
        std::max({x, y, layout.width, layout.height}) > limits::kPictureSidePx) {
      return std::nullopt;
    }
    layout = ImageLayout::of(layout.width, layout.height, static_cast<PixelFormat>(code), padding);
    // A frame's own offsets follow a sequencer that moves the region, but some cameras leave them at zero.
    if (x != 0 || y != 0) {
      frame.info.region.x_px = x * geometry_.region.binning_x;
      frame.info.region.y_px = y * geometry_.region.binning_y;
    }
  } else if (!kind.readable) {
    throw InputError(phrase("{} sends payload of type {}, not plain pictures; switch its compression off",
                            connection_->name(), static_cast<int>(payload)));
  }

  // Some cameras end each packed row on a byte without calling that padding.
  const std::int64_t row_bytes = (layout.stride_bits + 7) / 8;
  if (!kind.chunked && received != layout.size_bytes() &&
      received == static_cast<std::size_t>(row_bytes * layout.height)) {
    layout.stride_bits = row_bytes * 8;
  }
  if (received + static_cast<std::size_t>(padding) < layout.size_bytes() ||
      layout.size_bytes() > payload_bytes_ || converted_layout(layout).size_bytes() > slot_bytes_)
    return std::nullopt;
  return frame;
}

std::int64_t Stream::encoder_reading(ArvBuffer* buffer) {
  if (payload_kind(arv_buffer_get_payload_type(buffer), arv_buffer_has_chunks(buffer) != 0).chunked) {
    std::size_t received = 0;
    const auto* data = static_cast<const std::uint8_t*>(arv_buffer_get_data(buffer, &received));
    if (const std::optional<std::int64_t> reading = chunks_->read({data, received})) return *reading;
  }
  throw DeviceError(phrase("the frames of {} lack the chunk {}", connection_->name(), encoder_feature_),
                    remedy("check {} and the camera's ChunkModeActive", setting::kEncoderChunk));
}

}  // namespace sheetlight::aravis
