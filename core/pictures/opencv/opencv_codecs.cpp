#include <cstdlib>
#include <iostream>
#include <limits>
#include <mutex>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "core/pictures/codec_module.hpp"

namespace sheetlight {
namespace {

ImageView view_of(const cv::Mat& picture) {
  const int type = picture.type();
  if (picture.empty() || (type != CV_8UC1 && type != CV_16UC1 && type != CV_8UC3)) return {};
  PixelFormat format = PixelFormat::Bgr8;
  if (type != CV_8UC3) format = type == CV_8UC1 ? PixelFormat::Mono8 : PixelFormat::Mono16;
  return {{picture.cols, picture.rows, format, static_cast<std::int64_t>(picture.step[0]) * 8}, picture.data};
}

/// imdecode reports a broken picture on std::cerr, where the program's one line about it belongs.
class QuietErrors {
 public:
  QuietErrors() {
    const std::scoped_lock lock(mutex_);
    if (users_++ == 0) std::cerr.setstate(std::ios::failbit);
  }
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors() {
    const std::scoped_lock lock(mutex_);
    if (--users_ == 0) std::cerr.clear();
  }

 private:
  static inline std::mutex mutex_;
  static inline int users_ = 0;
};

constexpr int kAsStored = cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR | cv::IMREAD_IGNORE_ORIENTATION;

cv::Mat decode_matrix(std::string_view bytes) {
  if (bytes.size() > static_cast<std::size_t>(std::numeric_limits<int>::max())) return {};
  const QuietErrors quiet;
  return cv::imdecode(
      cv::_InputArray(reinterpret_cast<const uchar*>(bytes.data()), static_cast<int>(bytes.size())),
      kAsStored);
}

DecodedPicture as_decoded(const cv::Mat& matrix) {
  auto picture = std::make_shared<cv::Mat>(matrix);
  if (picture->type() == CV_16UC3) picture->convertTo(*picture, CV_8U, 1.0 / 257);
  return {view_of(*picture), picture};
}

class OpenCvReader final : public VideoReader {
 public:
  static std::unique_ptr<VideoReader> open(const std::string& name, cv::VideoCaptureAPIs api) {
    auto reader = std::make_unique<OpenCvReader>();
    try {
      if (!reader->capture_.open(name, api)) return nullptr;
      if (api != cv::CAP_FFMPEG) return reader;
      // FFmpeg would draw a text file as the pages of a terminal.
      if (reader->capture_.get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('a', 'n', 's', 'i'))
        return nullptr;
      // As with pictures, the calibration describes the sensor, however the phone was held.
      reader->capture_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
      return reader;
    } catch (const std::exception&) {
      return nullptr;
    }
  }

  ImageView read() override {
    try {
      return capture_.read(picture_) ? view_of(picture_) : ImageView{};
    } catch (const std::exception&) {
      return {};
    }
  }

  double get(Property property) override { return capture_.get(id_of(property)) * unit_of(property); }

  bool set(Property property, double value) override {
    return capture_.set(id_of(property), value / unit_of(property));
  }

 private:
  /// V4L2 counts exposure in steps of 100 us.
  static double unit_of(Property property) { return property == Property::ExposureUs ? 100 : 1; }

  static int id_of(Property property) {
    switch (property) {
      case Property::FrameCount: return cv::CAP_PROP_FRAME_COUNT;
      case Property::FramesPerSecond: return cv::CAP_PROP_FPS;
      case Property::Width: return cv::CAP_PROP_FRAME_WIDTH;
      case Property::Height: return cv::CAP_PROP_FRAME_HEIGHT;
      case Property::TimeMs: return cv::CAP_PROP_POS_MSEC;
      case Property::ExposureUs: return cv::CAP_PROP_EXPOSURE;
      case Property::Fourcc: return cv::CAP_PROP_FOURCC;
      case Property::AutoExposure: return cv::CAP_PROP_AUTO_EXPOSURE;
      case Property::Autofocus: return cv::CAP_PROP_AUTOFOCUS;
      case Property::Focus: return cv::CAP_PROP_FOCUS;
      case Property::Gain: break;
    }
    return cv::CAP_PROP_GAIN;
  }

  cv::VideoCapture capture_;
  cv::Mat picture_;
};

class OpenCvCodecs final : public CodecModule {
 public:
  OpenCvCodecs() {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    // FFmpeg's own log has no other switch. -8 is AV_LOG_QUIET.
    ::setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
  }

  [[nodiscard]] DecodedPicture decode(std::string_view bytes) const override {
    try {
      return as_decoded(decode_matrix(bytes));
    } catch (const cv::Exception& error) {
      return {.too_large = error.func == "validateInputImageSize"};
    } catch (const std::exception&) {
      return {};
    }
  }

  [[nodiscard]] ValuePicture decode_values(std::string_view bytes) const override {
    try {
      const cv::Mat matrix = decode_matrix(bytes);
      if (matrix.empty() || matrix.channels() != 1) return {};
      const int depth = matrix.depth();
      return {.width = static_cast<std::size_t>(matrix.cols),
              .height = static_cast<std::size_t>(matrix.rows),
              .values = cv::Mat_<float>(matrix).reshape(1, 1),
              .whole_numbers = depth != CV_32F && depth != CV_64F,
              .has_sign = depth != CV_8U && depth != CV_16U};
    } catch (const std::exception&) {
      return {};
    }
  }

  [[nodiscard]] std::string encode_float_tiff(const ValuePicture& picture) const override {
    try {
      std::vector<uchar> bytes;
      cv::imencode(".tif", cv::Mat(picture.values).reshape(1, static_cast<int>(picture.height)), bytes);
      return {bytes.begin(), bytes.end()};
    } catch (const std::exception&) {
      return {};
    }
  }

  [[nodiscard]] int count_pages(const std::string& path) const override {
    try {
      const QuietErrors quiet;
      return static_cast<int>(cv::imcount(path, kAsStored));
    } catch (const std::exception&) {
      return 0;
    }
  }

  [[nodiscard]] std::vector<DecodedPicture> decode_pages(const std::string& path, int first,
                                                         int count) const override {
    try {
      const QuietErrors quiet;
      std::vector<cv::Mat> matrices;
      cv::imreadmulti(path, matrices, first, count, kAsStored);
      std::vector<DecodedPicture> pages;
      for (const cv::Mat& matrix : matrices) pages.push_back(as_decoded(matrix));
      return pages;
    } catch (const std::exception&) {
      return {};
    }
  }

  [[nodiscard]] std::unique_ptr<VideoReader> open_video(const std::string& path) const override {
    return OpenCvReader::open(path, cv::CAP_FFMPEG);
  }

  [[nodiscard]] std::unique_ptr<VideoReader> open_v4l2(const std::string& device) const override {
    return OpenCvReader::open(device, cv::CAP_V4L2);
  }
};

}  // namespace
}  // namespace sheetlight

extern "C" __attribute__((visibility("default"))) const sheetlight::CodecModule* sheetlight_codec_module() {
  static const sheetlight::OpenCvCodecs codecs;
  return &codecs;
}
