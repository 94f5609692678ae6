#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "acquisition/camera/aravis/chunk_reader.hpp"
#include "acquisition/camera/aravis/leader_patience.hpp"
#include "acquisition/camera/aravis/settings.hpp"
#include "acquisition/camera/frame_counter.hpp"
#include "acquisition/camera/frame_queue.hpp"
#include "acquisition/camera/watchdog.hpp"

namespace sheetlight::aravis {

inline constexpr std::size_t kMostBuffers = 8192;

/// What carries on from one stream to the next when a setting makes the stream restart.
struct Reception {
  FrameQueue queue{kMostBuffers};
  std::mutex mutex;  ///< For what follows.
  FrameCounter frames;
  EncoderCounter encoder;
  std::optional<double> exposure_us;  ///< As last read from the camera.
};

/// One run of acquisition, from construction to destruction. Aravis's receiving thread writes into buffers
/// from the allocator, and on that same thread each finished buffer is counted and exchanged for a free one.
/// So Aravis never runs out, and a frame for which the consumer left no room is known to be dropped.
/// Frames are queued as they came, for convert_received().
class Stream {
 public:
  /// `encoder_feature` is the chunk's feature, such as "ChunkCounterValue", or empty; `frames_per_s` is as
  /// for expect().
  Stream(std::shared_ptr<Connection> connection, FrameAllocator& allocator, Reception& reception,
         std::string encoder_feature, std::optional<double> frames_per_s);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// The rate at which frames are due; 0 when that is unknown, and nothing for a triggered camera.
  void expect(std::optional<double> frames_per_s);

  /// Whether the buffers still suit what the camera sends.
  bool fits();

 private:
  void create_buffers(FrameAllocator& allocator, double frames_per_s);
  void tune_socket(double frames_per_s);
  void close();
  void give_to_aravis(FramePool::Buffer buffer);
  void receive(ArvBuffer* buffer);
  /// Since the last call. When ids restart from below 100, Aravis takes the frames for late ones until their
  /// ids have caught up, and so hides the restart.
  bool frames_were_discarded();
  void count_damaged(const std::optional<FrameStamp>& stamp);
  [[nodiscard]] std::size_t slot_of(const void* data) const;
  [[nodiscard]] std::optional<Frame> picture_in(ArvBuffer* buffer) const;
  [[nodiscard]] std::int64_t encoder_reading(ArvBuffer* buffer);

  std::shared_ptr<Connection> connection_;
  Reception& reception_;
  std::string encoder_feature_;
  FrameGeometry geometry_;
  std::size_t payload_bytes_;
  std::size_t slot_bytes_;  ///< Room for the payload, and for its picture once that is converted.
  std::uint64_t discarded_bytes_ = 0;
  std::string socket_advice_;
  std::shared_ptr<FramePool> pool_;
  std::vector<Owned<ArvBuffer>> buffers_;
  std::vector<Lease> filling_;  // by slot, for the buffers that Aravis holds
  std::optional<ChunkReader> chunks_;
  LeaderPatience patience_;
  std::atomic<bool> receiving_ = false;  ///< Hands the buffers that were made ready to Aravis's thread.
  Owned<ArvStream> stream_;
  std::atomic<std::int64_t> arrivals_ = 0;
  std::unique_ptr<Watchdog> watchdog_;
};

}  // namespace sheetlight::aravis
