#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/image_view.hpp"
#include "core/pictures/value_picture.hpp"

/// The interface of the module that alone links OpenCV's codecs. No exception crosses it. Pictures are
/// Mono8, Mono16 or Bgr8.
namespace sheetlight {

struct DecodedPicture {
  ImageView image;  ///< Without data when the bytes could not be decoded.
  std::shared_ptr<const void> owner;
  bool too_large = false;  ///< Beyond the limits on pictures, and so not decoded.
};

/// A video file or a V4L2 device, for one thread at a time.
class VideoReader {
 public:
  enum class Property {
    FrameCount,
    FramesPerSecond,
    Width,
    Height,
    TimeMs,
    ExposureUs,
    Gain,
    Fourcc,        ///< The four letters of the pixel format, the first in the lowest byte.
    AutoExposure,  ///< V4L2's mode, in which 1 is manual.
    Autofocus,
    Focus,
  };

  virtual ~VideoReader() = default;
  /// The next picture, valid until the next call; without data at the end or after a failure.
  virtual ImageView read() = 0;
  /// Not positive when it is unknown, and negative for a control that the device lacks.
  virtual double get(Property property) = 0;
  virtual bool set(Property property, double value) = 0;
};

class CodecModule {
 public:
  virtual ~CodecModule() = default;
  [[nodiscard]] virtual DecodedPicture decode(std::string_view bytes) const = 0;
  /// Without values when it is not one channel of numbers.
  [[nodiscard]] virtual ValuePicture decode_values(std::string_view bytes) const = 0;
  /// Empty when it fails.
  [[nodiscard]] virtual std::string encode_float_tiff(const ValuePicture& picture) const = 0;

  /// Of a TIFF; 0 when it cannot be read.
  [[nodiscard]] virtual int count_pages(const std::string& path) const = 0;
  /// Up to `count` of them, as far as they can be decoded.
  [[nodiscard]] virtual std::vector<DecodedPicture> decode_pages(const std::string& path, int first,
                                                                 int count) const = 0;

  /// Null when it cannot be opened.
  [[nodiscard]] virtual std::unique_ptr<VideoReader> open_video(const std::string& path) const = 0;
  [[nodiscard]] virtual std::unique_ptr<VideoReader> open_v4l2(const std::string& device) const = 0;
};

/// Loads the module on first use, from lib/sheetlight beside the program's folder. Throws FileError.
const CodecModule& codec_module();

}  // namespace sheetlight
