#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sheetlight/frame.hpp"

namespace sheetlight {

/// A point on the part as it lay at position 0: in the table's frame when the rig has one, otherwise in the
/// camera's (x right, y down, z forward).
struct SurfacePoint {
  float x_mm = 0;
  float y_mm = 0;
  float z_mm = 0;
  float intensity = 0;       ///< The stripe's height above the ambient light, in the picture's own levels.
  float confidence = 0;      ///< From 0 to 1.
  std::uint32_t frame = 0;   ///< Counts the frames given to the scanner, from 0.
  std::uint32_t column = 0;  ///< In the picture; its row, for a stripe that runs down it.
};

/// The points of one frame. They keep 0.001 mm at any position, since they are relative to an origin.
struct SurfaceProfile {
  std::uint64_t frame = 0;  ///< Counts the frames given to the scanner, from 0.
  int laser = 0;
  /// Add these to each point. They are 0 within 8 m of position 0.
  double origin_x_mm = 0;
  double origin_y_mm = 0;
  double origin_z_mm = 0;
  std::vector<SurfacePoint> points;
};

struct LineScannerOptions {
  /// Auto takes a GPU when there is a usable one. Cuda without one is an error.
  enum class Device { Auto, Cpu, Cuda };
  /// Which of a column's peaks become points. First is the one nearest the top, or the left.
  enum class Peaks { Brightest, First, Last, Continuity, All };

  Device device = Device::Auto;
  Peaks peaks = Peaks::Brightest;
  /// The least height of a peak above the ambient light. Without it, it is taken from the pictures.
  std::optional<int> threshold = std::nullopt;
};

/// Turns pictures of a laser stripe into points, exactly as `sheetlight scan` does.
///
/// One thread at a time may use a scanner; make one for each camera. It keeps no pointer to the pixels after
/// a call. Every failure is a std::runtime_error with one line that names the cause, and leaves the scanner
/// usable.
class __attribute__((visibility("default"))) LineScanner {
 public:
  /// `rig_file` is a calibration with at least one laser. Without a motion, every position must be 0.
  explicit LineScanner(const std::filesystem::path& rig_file, const LineScannerOptions& options = {});
  LineScanner(LineScanner&& other) noexcept;
  LineScanner& operator=(LineScanner&& other) noexcept;
  ~LineScanner();

  /// The points of one frame, in the order of the columns; none when it shows no stripe.
  [[nodiscard]] std::vector<SurfacePoint> scan(const FrameView& frame);

  /// Appends the points of `count` frames, in their order; after a failure `points` is as it was. The
  /// frames are worked on together, which is much faster on a GPU and gives the same points.
  void scan(const FrameView* frames, std::size_t count, std::vector<SurfacePoint>& points);

  /// The same for long travel. `receive` is called on this thread for each frame in turn, and may not use the
  /// scanner. What it throws passes through.
  void scan_profiles(const FrameView* frames, std::size_t count,
                     const std::function<void(const SurfaceProfile&)>& receive);

  /// For people: "NVIDIA H100" or "2 cores, AVX2".
  [[nodiscard]] std::string device_name() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace sheetlight
