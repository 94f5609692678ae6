#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/image/image.hpp"

namespace sheetlight {

inline constexpr const char* kLoopbackSource = "gige:127.0.0.1";
inline constexpr const char* kLoopbackThreadName = "loopback camera";
inline constexpr double kLoopbackLowestRate = 0.1;  ///< In frames a second.
inline constexpr double kLoopbackHighestRate = 5e4;

/// The payload types in which cameras send chunks.
enum class ChunkPayload : std::uint16_t { ImageWithChunks = 0x4001, ChunksAlone = 4, ExtendedChunks = 5 };

/// Frames are numbered from 0 at each start of acquisition. The functions run on the camera's thread.
struct LoopbackOptions {
  /// Of one size and format, as the sensor sees them at `exposure_us` with no gain. Frame n shows picture n,
  /// and after the last they come round again. The camera starts with their format, and their place as its
  /// region.
  std::vector<Image> pictures;
  int x_px = 0;  ///< Where the pictures lie on the sensor.
  int y_px = 0;
  int sensor_width = 0;  ///< 0 ends where the pictures do.
  int sensor_height = 0;
  int surround_level = 0;  ///< What the rest of the sensor sees, from 0 to 255.

  double frames_per_s = 100;
  double exposure_us = 500;  ///< The camera rounds exposures to 10 us.
  int region_step_px = 1;    ///< The region's offsets and sizes are multiples of this.
  int row_padding_bytes = 0;
  bool has_clock = true;
  /// The chunk EncoderValue, or a maker's CounterValue or Triggerinputcounter. By default it counts 10 a
  /// frame.
  std::function<std::uint32_t(std::int64_t frame)> encoder;

  std::uint64_t first_id = 1;
  bool long_ids = false;                       ///< Of 64 bits; otherwise they wrap after 65535.
  std::optional<std::int64_t> restart_ids_at;  ///< The frame whose id is 1 again.
  std::optional<std::int64_t> frame_count;     ///< It falls silent after so many frames.

  bool resends = true;        ///< Whether it sends lost packets again on request.
  double packet_loss = 0;     ///< The share of packets that is lost at random, the same in each run.
  int path_mtu_bytes = 9000;  ///< Larger packets are lost.
  /// Whether to lose this packet, each time it is sent. Packet 0 is a frame's leader.
  std::function<bool(std::int64_t frame, int packet)> lose;

  /// A maker's GenICam file, which it serves in place of its own. The features that Sheetlight uses then work
  /// through the maker's registers; the others are absent, or only remember what they are given.
  std::string description;
  std::string model;  ///< Otherwise the description's.

  // How real cameras differ.
  double fastest_frames_per_s = 1e4;  ///< What its readout allows, whatever rate is set.
  bool limits_rate = true;            ///< AcquisitionFrameRateEnable at power-on.
  /// As Allied Vision's, it starts on the trigger Freerun, in which it ignores its rate.
  bool starts_in_freerun = false;
  bool raw_gain = false;    ///< It has only GainRaw, as a classic Basler ace.
  int packet_bytes = 1500;  ///< At power-on.
  bool describes_test_packet = true;
  bool sends_test_packet = true;
  ChunkPayload chunk_payload = ChunkPayload::ImageWithChunks;
  bool early_leader = false;  ///< On a trigger, it sends each frame's leader before it waits.
  bool big_endian = false;    ///< It sends Mono16 with the high byte first, whatever it is told.

  /// Makes each frame's picture, for a scene that never repeats. `pictures` then only says what they are
  /// like.
  std::function<Image(std::int64_t frame)> picture_of;
};

/// A GigE Vision camera at 127.0.0.1, which any GenICam program can open by address. It honours exposure,
/// gain, frame rate, triggers, region, binning, flips, gamma and every pixel format, and has the faults of
/// real cameras on demand. It serves from its own thread, from construction to destruction. Thread safe.
class LoopbackCamera {
 public:
  /// Throws DeviceError when another camera has the port, which the standard fixes.
  explicit LoopbackCamera(LoopbackOptions options);
  LoopbackCamera(const LoopbackCamera&) = delete;
  LoopbackCamera& operator=(const LoopbackCamera&) = delete;
  ~LoopbackCamera();

  /// Unplugged, it neither answers nor sends. Plugged in again, it has forgotten its settings and its
  /// program.
  void set_plugged(bool plugged);
  /// One pulse on the trigger input Line1.
  void pulse();
  /// The level of the output Line2, and how often it has risen.
  [[nodiscard]] bool output() const;
  [[nodiscard]] std::int64_t output_pulses() const;

  /// Since the latest start of acquisition, lost ones included.
  [[nodiscard]] std::int64_t frames_sent() const;
  /// How many requests reached it, answered or not.
  [[nodiscard]] std::int64_t requests_received() const;

 private:
  class Device;
  std::unique_ptr<Device> device_;
};

/// For tests and benchmarks, which may run side by side: makes the camera's port this program's own for the
/// rest of its life. The calling thread, with the threads and programs that it starts later, gets a network
/// of its own; without the right to that, it waits for a lock that all of them share. Call it before anything
/// else.
void reserve_loopback_camera();

}  // namespace sheetlight
