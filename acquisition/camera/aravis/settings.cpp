#include "acquisition/camera/aravis/settings.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "acquisition/camera/aravis/features.hpp"
#include "acquisition/camera/aravis/triggers.hpp"
#include "acquisition/camera/wire_format.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/image/image.hpp"

namespace sheetlight::aravis {
namespace {

/// A camera's real rate differs from the one that was set by its clock's steps, which are finer than this.
constexpr double kRateTolerance = 0.002;

/// A number with a range. Aravis's functions for these know each maker's names.
struct Quantity {
  std::string (*name)();
  const char* unit;
  const char* automatic;  ///< The feature with which the camera sets it by itself.
  gboolean (*available)(ArvCamera*, GError**);
  double (*get)(ArvCamera*, GError**);
  void (*set)(ArvCamera*, double, GError**);
  void (*bounds)(ArvCamera*, double*, double*, GError**);
};

const Quantity kExposure{
    [] { return phrase("exposure"); },
    "us",
    "ExposureAuto",
    arv_camera_is_exposure_time_available,
    arv_camera_get_exposure_time,
    arv_camera_set_exposure_time,
    arv_camera_get_exposure_time_bounds,
};
const Quantity kGain{
    [] { return phrase("gain"); },
    "dB",
    "GainAuto",
    arv_camera_is_gain_available,
    arv_camera_get_gain,
    arv_camera_set_gain,
    arv_camera_get_gain_bounds,
};
const Quantity kRate{
    [] { return phrase("frame rate"); }, "frames/s",
    "AcquisitionFrameRateAuto",          arv_camera_is_frame_rate_available,
    arv_camera_get_frame_rate,           arv_camera_set_frame_rate,
    arv_camera_get_frame_rate_bounds,
};

/// The features of one direction on the sensor.
struct Axis {
  const char* offset;
  const char* size;
  const char* largest;
  const char* sensor;
  const char* binning;
  const char* decimation;
  const char* centring;
};

constexpr Axis kX{"OffsetX", "Width", "WidthMax", "SensorWidth", "BinningHorizontal", "DecimationHorizontal",
                  "CenterX"};
constexpr Axis kY{"OffsetY", "Height", "HeightMax", "SensorHeight", "BinningVertical", "DecimationVertical",
                  "CenterY"};

int pixels(Connection& connection, const char* feature, int otherwise) {
  if (!connection.has(feature)) return otherwise;
  return static_cast<int>(
      std::clamp<std::int64_t>(connection.integer(feature), 0, limits::kPictureSidePx + 1));
}

int binning_of(Connection& connection, const Axis& axis) {
  return std::max(pixels(connection, axis.binning, 1), 1);
}

struct Steps {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t step = 1;

  [[nodiscard]] std::int64_t below(std::int64_t value) const {
    return lowest + (std::clamp(value, lowest, highest) - lowest) / step * step;
  }
  [[nodiscard]] std::int64_t above(std::int64_t value) const { return below(value + step - 1); }
};

Steps steps_of(Connection& connection, const char* feature) {
  const std::string doing = phrase("tell the range of {}", feature);
  gint64 lowest = 0;
  gint64 highest = 0;
  connection.call(doing, arv_camera_get_integer_bounds, connection.camera(), feature, &lowest, &highest);
  lowest = std::clamp<gint64>(lowest, 0, limits::kPictureSidePx);
  const gint64 step = connection.call(doing, arv_camera_get_integer_increment, connection.camera(), feature);
  return {lowest, std::clamp<gint64>(highest, lowest, limits::kPictureSidePx), std::max<gint64>(step, 1)};
}

/// The size of a full frame, which is what a calibration describes. SensorWidth may count pixels that are
/// never read out, and WidthMax shrinks with binning and, on some cameras, with the offset.
int full_size(Connection& connection, const Axis& axis) {
  const int binning = binning_of(connection, axis);
  const int reach =
      pixels(connection, axis.offset, 0) + static_cast<int>(steps_of(connection, axis.size).highest);
  const int readable = std::max(pixels(connection, axis.largest, 0), reach) * binning;
  const int sensor = pixels(connection, axis.sensor, readable);
  return binning == 1 ? std::min(sensor, readable) : sensor;
}

CameraRegion read_region(Connection& connection) {
  const int across = binning_of(connection, kX);
  const int down = binning_of(connection, kY);
  return {pixels(connection, kX.offset, 0) * across, pixels(connection, kY.offset, 0) * down,
          pixels(connection, kX.size, 0) * across, pixels(connection, kY.size, 0) * down};
}

/// A Basler camera that centres its region refuses every offset.
void free_offset(Connection& connection, const Axis& axis) {
  if (connection.has(axis.centring) && !holds(read_feature(connection, axis.centring), "false"))
    write_feature(connection, axis.centring, "false");
  connection.set_integer(axis.offset, 0);
}

/// Rounds outward, so that all that was asked for is seen.
void write_extent(Connection& connection, const Axis& axis, int first_px, int size_px) {
  const int binning = binning_of(connection, axis);
  const bool movable = connection.has(axis.offset);
  if (movable) free_offset(connection, axis);
  const Steps sizes = steps_of(connection, axis.size);
  Steps offsets{0, movable ? sizes.highest : 0, movable ? steps_of(connection, axis.offset).step : 1};
  const std::int64_t first = offsets.below(first_px / binning);
  const std::int64_t size = sizes.above((first_px + size_px + binning - 1) / binning - first);
  connection.set_integer(axis.size, size);
  offsets.highest = sizes.highest - size;
  if (movable) connection.set_integer(axis.offset, offsets.below(first));
}

void write_region(Connection& connection, const CameraRegion& region) {
  write_extent(connection, kX, region.x_px, region.width_px);
  write_extent(connection, kY, region.y_px, region.height_px);
}

CameraRegion on_sensor(Connection& connection, CameraRegion region) {
  const int width = full_size(connection, kX);
  const int height = full_size(connection, kY);
  const auto fits = [](int first, int size, int full) {
    return first >= 0 && first < full && size >= 0 && size <= full - first;
  };
  if (!fits(region.x_px, region.width_px, width) || !fits(region.y_px, region.height_px, height)) {
    throw UsageError(
        phrase("the region {} does not lie on the {}x{} sensor of {}; give X,Y,WIDTH,HEIGHT within it",
               to_string(region), width, height, connection.name()));
  }
  if (region.width_px == 0) region.width_px = width - region.x_px;
  if (region.height_px == 0) region.height_px = height - region.y_px;
  return region;
}

void write_binning(Connection& connection, int binning) {
  const CameraRegion seen = read_region(connection);
  for (const Axis& axis : {kX, kY}) {
    if (!connection.has(axis.binning)) {
      if (binning == 1) continue;
      throw UsageError(
          phrase("{} cannot bin, so binning cannot be {}; leave it out", connection.name(), binning));
    }
    // On some cameras one direction follows the other, and cannot be written.
    if (binning_of(connection, axis) == binning) continue;
    if (connection.has(axis.offset)) free_offset(connection, axis);
    connection.set_integer(axis.binning, steps_of(connection, axis.binning).below(binning));
  }
  write_region(connection, seen);
}

std::optional<ValueRange> range_of(Connection& connection, const Quantity& quantity) {
  const std::string doing = phrase("tell the range of its {}", quantity.name());
  if (connection.call(doing, quantity.available, connection.camera()) == 0) return std::nullopt;
  ValueRange range;
  connection.call(doing, quantity.bounds, connection.camera(), &range.lowest, &range.highest);
  return ValueRange{range.lowest, std::max(range.lowest, range.highest)};
}

double value_of(Connection& connection, const Quantity& quantity) {
  return connection.call(phrase("tell its {}", quantity.name()), quantity.get, connection.camera());
}

void write_quantity(Connection& connection, const Quantity& quantity, double value) {
  if (connection.has(quantity.automatic) && connection.text(quantity.automatic) != "Off") {
    connection.set_text(quantity.automatic, "Off");
  }
  const std::optional<ValueRange> range = range_of(connection, quantity);
  if (!range) {
    throw UsageError(
        phrase("{} has no {} to set to {:g}; leave it out", connection.name(), quantity.name(), value));
  }
  connection.call(phrase("set its {} to {:g} {}", quantity.name(), value, quantity.unit), quantity.set,
                  connection.camera(), std::clamp(value, range->lowest, range->highest));
}

/// A classic Basler ace has only GainRaw, whose steps differ from model to model.
bool gain_is_raw(const Connection& connection) {
  const auto is_real = [&](const char* name) {
    return ARV_IS_GC_FLOAT(arv_device_get_feature(connection.device(), name)) != 0;
  };
  return !is_real("Gain") && !is_real("GainAbs");
}

std::vector<std::string> readable_formats(Connection& connection) {
  std::vector<std::string> names = connection.choices("PixelFormat");
  std::erase_if(names, [](const std::string& name) { return !receivable_code(name); });
  return names;
}

void write_format(Connection& connection, const std::string& name) {
  const std::vector<std::string> offered = readable_formats(connection);
  const std::optional<std::uint32_t> wanted = receivable_code(name);
  const auto found =
      std::ranges::find_if(offered, [&](const std::string& own) { return receivable_code(own) == wanted; });
  if (found == offered.end()) {
    throw UsageError(
        wanted ? phrase("{} does not offer the pixel format {}; choose from {}", connection.name(), name,
                        join(offered))
               : phrase("Sheetlight cannot read the pixel format {}; choose from {}", name, join(offered)));
  }
  connection.set_text("PixelFormat", *found);
}

void require_sensible(const CameraSettings& settings) {
  const auto require_positive = [](const std::string& name, double value) {
    if (!(value > 0)) throw UsageError(phrase("the {} cannot be {:g}; it must be above 0", name, value));
  };
  require_positive(kExposure.name(), settings.exposure_us.value_or(1));
  require_positive(kRate.name(), settings.frames_per_s.value_or(1));
  require_positive(phrase("binning"), settings.binning.value_or(1));
}

std::vector<std::string> differences(const std::string& camera, const CameraSettings& wanted,
                                     const CameraState& state) {
  const CameraSettings& actual = state.settings;
  std::vector<std::string> lines;
  const auto note = [&](std::string_view name, const std::string& is, const std::string& asked) {
    if (is != asked) lines.push_back(phrase("{} set the {} to {}, not {}", camera, name, is, asked));
  };
  const auto compare = [&](const Quantity& quantity, std::optional<double> is, std::optional<double> asked) {
    if (!asked || !is || std::abs(*is - *asked) <= 1e-4 * std::abs(*asked)) return;
    note(quantity.name(), fmt::format("{:g} {}", *is, quantity.unit),
         fmt::format("{:g} {}", *asked, quantity.unit));
  };
  compare(kExposure, actual.exposure_us, wanted.exposure_us);
  compare(kGain, actual.gain_db, wanted.gain_db);
  compare(kRate, actual.frames_per_s, wanted.frames_per_s);
  if (wanted.gain_db && actual.gain_raw) {
    lines.push_back(phrase("{} counts its gain in steps of its own, not in dB, and its GainRaw is now {:g}",
                           camera, *actual.gain_raw));
  }
  if (wanted.trigger && !runs_by_itself(*wanted.trigger))
    note(phrase("trigger"), *actual.trigger, *wanted.trigger);
  if (wanted.binning)
    note(phrase("binning"), std::to_string(actual.binning.value_or(1)), std::to_string(*wanted.binning));
  if (wanted.region) note(phrase("region"), to_string(*actual.region), to_string(*wanted.region));
  if (wanted.pixel_format && receivable_code(*wanted.pixel_format) != receivable_code(*actual.pixel_format)) {
    note(phrase("pixel format"), *actual.pixel_format, *wanted.pixel_format);
  }
  if ((wanted.exposure_us || wanted.frames_per_s) && actual.trigger == kTriggerOff &&
      actual.exposure_us.value_or(0) * actual.frames_per_s.value_or(0) > 1.001e6) {
    lines.push_back(phrase("an exposure of {:g} us slows {} to {:.4g} frames/s or less, from {:g}",
                           *actual.exposure_us, camera, 1e6 / *actual.exposure_us, *actual.frames_per_s));
  } else if (wanted != CameraSettings{} && state.real_frames_per_s &&
             *state.real_frames_per_s < (1 - kRateTolerance) * actual.frames_per_s.value_or(0)) {
    lines.push_back(phrase(
        "{} reaches only {:.4g} frames/s, not {:.4g}, so a step worked out from that rate would scale the scan wrongly; choose a smaller region or a shorter exposure",
        camera, *state.real_frames_per_s, *actual.frames_per_s));
  }
  return lines;
}

}  // namespace

CameraState read_state(Connection& connection) {
  CameraState state{.sensor_width = full_size(connection, kX), .sensor_height = full_size(connection, kY)};
  CameraSettings& settings = state.settings;
  const auto read = [&](const Quantity& quantity, std::optional<ValueRange>& range,
                        std::optional<double>& value) {
    try {
      range = range_of(connection, quantity);
      if (range) value = value_of(connection, quantity);
    } catch (const Refusal&) {
      range.reset();
    }
  };
  read(kExposure, state.exposure_us, settings.exposure_us);
  read(kGain, state.gain_db, settings.gain_db);
  if (gain_is_raw(connection)) {
    settings.gain_raw = std::exchange(settings.gain_db, std::nullopt);
    state.gain_db.reset();
  }
  read(kRate, state.frames_per_s, settings.frames_per_s);
  if (connection.has(kY.binning)) {
    const Steps steps = steps_of(connection, kY.binning);
    state.binning = {static_cast<double>(steps.lowest), static_cast<double>(steps.highest)};
    settings.binning = binning_of(connection, kY);
  }
  settings.trigger = read_trigger(connection);
  if (settings.trigger == kTriggerOff) {
    state.limits_rate = limits_rate(connection);
    state.real_frames_per_s =
        read_real_rate(connection, state.limits_rate ? settings.frames_per_s : std::nullopt);
    if (!state.limits_rate && state.real_frames_per_s && settings.frames_per_s)
      settings.frames_per_s = state.real_frames_per_s;
  }
  const auto flip = [&](const char* feature) {
    return connection.has(feature) ? std::optional(!holds(read_feature(connection, feature), "false"))
                                   : std::nullopt;
  };
  state.reverse_x = flip("ReverseX");
  state.reverse_y = flip("ReverseY");
  settings.region = read_region(connection);
  settings.pixel_format = connection.text("PixelFormat");
  state.triggers = triggers_of(connection);
  std::erase_if(state.triggers,
                [](const std::string& name) { return name != kTriggerOff && runs_by_itself(name); });
  state.pixel_formats = readable_formats(connection);
  return state;
}

std::vector<std::string> write_settings(Connection& connection, const CameraSettings& settings) {
  require_sensible(settings);
  CameraSettings wanted = settings;
  if (wanted.region) wanted.region = on_sensor(connection, *wanted.region);
  if (wanted.trigger)
    wanted.trigger = choose(connection, phrase("the trigger"), triggers_of(connection), *wanted.trigger);
  // Aravis switches the trigger off when it sets a frame rate.
  if (wanted.frames_per_s && !wanted.trigger) wanted.trigger = read_trigger(connection);

  if (wanted.pixel_format) write_format(connection, *wanted.pixel_format);
  if (wanted.binning) write_binning(connection, *wanted.binning);
  if (wanted.region) write_region(connection, *wanted.region);
  if (wanted.gain_db) write_quantity(connection, kGain, *wanted.gain_db);
  if (wanted.gain_raw && gain_is_raw(connection)) write_quantity(connection, kGain, *wanted.gain_raw);
  // The rate and the exposure limit each other, so either may have to give way first.
  if (wanted.frames_per_s && wanted.exposure_us) write_quantity(connection, kRate, *wanted.frames_per_s);
  if (wanted.exposure_us) write_quantity(connection, kExposure, *wanted.exposure_us);
  if (wanted.frames_per_s) write_quantity(connection, kRate, *wanted.frames_per_s);
  if (wanted.trigger) write_trigger(connection, *wanted.trigger);
  return differences(connection.name(), wanted, read_state(connection));
}

FrameGeometry read_geometry(Connection& connection) {
  const auto code = static_cast<std::uint32_t>(connection.integer("PixelFormat"));
  if (!is_receivable(code)) {
    throw InputError(
        phrase("{} sends the pixel format {}, which Sheetlight cannot read", connection.name(),
               connection.text("PixelFormat")),
        remedy("set {} to one of {}", setting::kPixelFormat, join(readable_formats(connection))));
  }
  for (const Axis& axis : {kX, kY}) {
    if (const int decimation = pixels(connection, axis.decimation, 1); decimation > 1) {
      throw InputError(phrase("{} has {}={}, for which no calibration holds", connection.name(),
                              axis.decimation, decimation),
                       remedy("use {}, and binning in its place",
                              SetTo{setting::kFeatures, fmt::format("{}=1", axis.decimation)}));
    }
  }
  const int width = pixels(connection, kX.size, 0);
  const int height = pixels(connection, kY.size, 0);
  require_picture_size(width, height, connection.name());
  const CameraRegion region = read_region(connection);
  return {ImageLayout::of(width, height, static_cast<PixelFormat>(code)),
          {region.x_px, region.y_px, binning_of(connection, kX), binning_of(connection, kY)}};
}

}  // namespace sheetlight::aravis
