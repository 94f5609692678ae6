#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/image/image.hpp"

namespace sheetlight {

inline constexpr const char* kLoopbackSource = "gige:127.0.0.1";
inline constexpr double kLoopbackLowestRate = 0.1;  ///< In frames a second.
inline constexpr double kLoopbackHighestRate = 1e4;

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
  /// The chunk EncoderValue. By default it counts 10 a frame.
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
};

/// A GigE Vision camera at 127.0.0.1, which any GenICam program can open by address. It honours exposure,
/// gain, frame rate, triggers, region, binning and every pixel format, and has the faults of real cameras on
/// demand. It serves from its own thread, from construction to destruction. Thread safe.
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
