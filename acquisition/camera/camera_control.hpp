#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/json.hpp"
#include "core/base/setting.hpp"
#include "core/base/text.hpp"

namespace sheetlight {

struct CameraIdentity {
  std::string source;  ///< What open_source() takes: "gige:ADDRESS" or "genicam:ID".
  std::string vendor;
  std::string model;
  std::string serial;
  std::string protocol;  ///< "GigEVision" or "USB3Vision".
  std::string address;
};

/// The part of the sensor that is read out, in unbinned pixels.
struct CameraRegion {
  int x_px = 0;
  int y_px = 0;
  int width_px = 0;  ///< 0 reaches to the sensor's edge, so `CameraRegion{}` is the full sensor.
  int height_px = 0;

  bool operator==(const CameraRegion&) const = default;
};

/// "X,Y,WIDTH,HEIGHT", as its setting takes it.
std::string to_string(const CameraRegion& region);

/// What a region that is fitted to the stripe keeps on each side of it.
inline constexpr int kUsualFitMarginPx = 48;

/// The trigger that lets the camera run at its frame rate, and the one that software_trigger() fires.
inline constexpr const char* kTriggerOff = "off";
inline constexpr const char* kTriggerSoftware = "Software";

inline bool is_software_trigger(std::string_view trigger) {
  return to_lower(trigger) == to_lower(kTriggerSoftware);
}

/// What is empty is left as it is; in settings that were read back, the camera lacks it.
struct CameraSettings {
  std::optional<double> exposure_us;
  std::optional<double> gain_db;
  std::optional<double> frames_per_s;
  /// kTriggerOff, or a source such as "Software" or "Line1", in any case.
  std::optional<std::string> trigger;
  std::optional<CameraRegion> region;
  std::optional<int> binning;
  std::optional<std::string> pixel_format;  ///< GenICam's name.
  /// Any GenICam features by name, set last and in this order.
  std::vector<std::pair<std::string, std::string>> features;
  /// In place of `gain_db` when it is read from a camera that counts its gain in steps of its own.
  std::optional<double> gain_raw;

  bool operator==(const CameraSettings&) const = default;
};

struct ValueRange {
  double lowest = 0;
  double highest = 0;
};

/// The camera as it is now.
struct CameraState {
  CameraSettings settings;
  int sensor_width = 0;
  int sensor_height = 0;
  std::optional<ValueRange> exposure_us;
  std::optional<ValueRange> gain_db;
  std::optional<ValueRange> frames_per_s;
  std::optional<ValueRange> binning;
  std::vector<std::string> triggers;       ///< kTriggerOff first.
  std::vector<std::string> pixel_formats;  ///< Those that both the camera and Sheetlight know.
  /// The rate that it keeps with the trigger off, which the exposure or the readout may hold below the one
  /// that was set. Empty when it does not tell.
  std::optional<double> real_frames_per_s;
  /// Otherwise it runs as fast as it can, and that is the rate in `settings`.
  bool limits_rate = true;
  std::optional<bool> reverse_x;  ///< Whether it mirrors its pictures; empty when it cannot.
  std::optional<bool> reverse_y;
};

enum class FeatureType { Category, Integer, Float, Boolean, Enumeration, Text, Command };

/// A node of the camera's GenICam description.
struct CameraFeature {
  std::string name;
  std::string label;  ///< For people.
  std::string description;
  FeatureType type = FeatureType::Text;
  bool readable = false;
  bool writable = false;
  std::string value;  ///< As set_feature() takes it; empty unless it is readable.
  std::string unit;
  std::optional<ValueRange> range;
  std::optional<double> increment;
  std::vector<std::string> choices;     ///< Of an enumeration.
  std::vector<CameraFeature> children;  ///< Of a category.
};

/// The controls of the camera behind a FrameSource, valid as long as that source. Thread safe, and usable
/// while frames flow: a change of region, binning or format restarts the stream, and the frames' indices
/// carry on. Each call talks to the camera and, when that has vanished, blocks for up to a few seconds.
/// A value that the camera cannot take throws UsageError; a camera that fails throws DeviceError.
class CameraControl {
 public:
  virtual ~CameraControl() = default;

  [[nodiscard]] virtual CameraIdentity identity() const = 0;
  virtual CameraState state() = 0;

  /// Sets, reads back, and returns a line for each value that the camera rounded or limited.
  virtual std::vector<std::string> apply(const CameraSettings& settings) = 0;

  /// Takes one picture while the trigger is kTriggerSoftware.
  virtual void software_trigger() = 0;

  /// The top categories, with all that is available in them.
  virtual std::vector<CameraFeature> features() = 0;
  virtual CameraFeature feature(const std::string& name) = 0;
  /// Returns the feature as read back. A command is executed, whatever the value.
  virtual CameraFeature set_feature(const std::string& name, const std::string& value) = 0;
};

/// Asks every network interface and the USB bus for cameras. That broadcasts, and takes a second, so call
/// it only when the user asks.
std::vector<CameraIdentity> list_cameras();

Json to_json(const CameraIdentity& identity);
Json to_json(const CameraSettings& settings);
Json to_json(const CameraFeature& feature);

namespace setting {
inline constexpr Setting kExposure{.name = "exposure",
                                   .label = Words("Time"),
                                   .help = Words("How long each picture is exposed"),
                                   .unit = "µs",
                                   .shape = "US",
                                   .range = kAboveZero,
                                   .decimals = 1,
                                   .stored_as = "exposure_us"};
inline constexpr Setting kGain{.name = "gain",
                               .label = Words("Gain"),
                               .help = Words("Amplification, which raises the noise too"),
                               .unit = "dB",
                               .decimals = 1,
                               .stored_as = "gain_db"};
inline constexpr Setting kFrameRate{.name = "fps",
                                    .label = Words("Rate"),
                                    .help = Words("Frames a second while the camera runs freely"),
                                    .unit = "frames/s",
                                    .shape = "N",
                                    .range = kAboveZero,
                                    .decimals = 1,
                                    .stored_as = "frames_per_s"};
inline constexpr Setting kTrigger{
    .name = "trigger",
    .label = Words("Trigger"),
    .help = Words("What makes the camera take a picture: off, software, or an input such as Line1"),
    .shape = "SOURCE"};
inline constexpr Setting kRegion{.name = "region",
                                 .label = Words("Region"),
                                 .help = Words("The part of the sensor to read, in unbinned pixels, or full"),
                                 .shape = "X,Y,W,H",
                                 .stored_as = "camera_region"};
inline constexpr Setting kPixelFormat{
    .name = "pixel-format",
    .label = Words("Format"),
    .help = Words("The pixel format, such as Mono8, Mono12p or BayerRG8. More bits cost frame rate"),
    .shape = "NAME"};
inline constexpr Setting kFeatures{.name = "set",
                                   .label = Words("Features"),
                                   .help = Words("Any GenICam feature"),
                                   .shape = "NAME=VALUE",
                                   .stored_as = "features"};
inline constexpr Setting kEncoderChunk{
    .name = "encoder-chunk",
    .label = Words("Encoder chunk"),
    .help = Words("The chunk with the encoder's count, such as CounterValue or Triggerinputcounter"),
    .shape = "NAME"};
inline constexpr Setting kEncoderBits{.name = "encoder-bits",
                                      .label = Words("Encoder bits"),
                                      .help = Words("The width at which that count wraps around"),
                                      .range = {2, 64}};
}  // namespace setting

Bindings bind_settings(CameraSettings& camera);

}  // namespace sheetlight
