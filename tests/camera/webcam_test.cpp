#include <map>

#include "acquisition/sources/video_source.hpp"
#include "tests/sources/frames.hpp"

namespace sheetlight::test {
namespace {

using WebcamProperty = VideoReader::Property;

constexpr double kYuyvCode = 0x56595559;
constexpr double kMjpgCode = 0x47504A4D;

/// A UVC webcam on USB 2, as V4L2 presents it. Its controls outlast a program, and its stream's settings do
/// not.
class UvcWebcam : public testing::Test {
 protected:
  class Reader final : public VideoReader {
   public:
    explicit Reader(std::map<Property, double>& values) : values_(values) {
      values_[Property::Fourcc] = kYuyvCode;
      values_[Property::Width] = 640;
      values_[Property::Height] = 480;
      values_[Property::FramesPerSecond] = 30;
    }

    ImageView read() override { return {}; }

    double get(Property property) override {
      const bool slowed = values_[Property::Fourcc] == kYuyvCode && values_[Property::Width] > 640;
      if (property == Property::FramesPerSecond) return std::min(values_[property], slowed ? 5.0 : 30.0);
      return values_.contains(property) ? values_[property] : -1;
    }

    bool set(Property property, double value) override {
      if ((property == Property::Focus && values_[Property::Autofocus] != 0) ||
          (property == Property::ExposureUs && values_[Property::AutoExposure] != 1)) {
        return false;
      }
      if (property == Property::Width) value = std::min(value, 1920.0);
      if (property == Property::Height) value = std::min(value, 1080.0);
      values_[property] = value;
      return true;
    }

   private:
    std::map<Property, double>& values_;
  };

  std::shared_ptr<FrameSource> open(const CameraSettings& settings) {
    return open_webcam("v4l2:0", [this] { return std::make_unique<Reader>(values_); }, settings);
  }

  std::map<WebcamProperty, double> values_{{WebcamProperty::AutoExposure, 3},
                                           {WebcamProperty::ExposureUs, 15'600},
                                           {WebcamProperty::Autofocus, 1},
                                           {WebcamProperty::Focus, 40}};
};

TEST_F(UvcWebcam, GivesItsFullSizeAtFullRateAsMjpeg) {
  auto source = open({.frames_per_s = 30, .region = CameraRegion{}});
  EXPECT_EQ(values_[WebcamProperty::Width], 1920);
  EXPECT_EQ(values_[WebcamProperty::Fourcc], kMjpgCode);
  EXPECT_CONTAINS(warnings_of(*source), "only as MJPG");
  source.reset();
  source = open({.frames_per_s = 30, .region = CameraRegion{}, .pixel_format = "YUYV"});
  EXPECT_CONTAINS(warnings_of(*source), "set the frame rate to 5, not 30");
  source.reset();
  source = open({.pixel_format = "mjpeg"});
  EXPECT_EQ(values_[WebcamProperty::Fourcc], kMjpgCode);
  source.reset();
  source = open({.frames_per_s = 30, .pixel_format = "Mono12"});
  EXPECT_EQ(values_[WebcamProperty::Fourcc], kYuyvCode);
  EXPECT_CONTAINS(warnings_of(*source), "does not send Mono12");
}

TEST_F(UvcWebcam, HoldsItsFocusAndIsLeftAsItWasFound) {
  auto source = open({});
  const std::string warnings = warnings_of(*source);
  EXPECT_CONTAINS(warnings, "switched off at Focus=40");
  EXPECT_CONTAINS(warnings, "chooses its own exposure");
  EXPECT_EQ(values_[WebcamProperty::Autofocus], 0);
  source->stop();
  EXPECT_EQ(values_[WebcamProperty::Autofocus], 1);
  values_[WebcamProperty::Focus] = 90;
  source->start(make_heap_allocator());
  EXPECT_CONTAINS(error_of([&] { Harvest().until(*source); }), "stopped sending");
  EXPECT_EQ(values_[WebcamProperty::Focus], 40);
  source.reset();

  const auto found = values_;
  source = open({.exposure_us = 2000, .features = {{"Focus", "25"}}});
  EXPECT_EQ(warnings_of(*source), "");
  EXPECT_EQ(values_[WebcamProperty::Focus], 25);
  EXPECT_EQ(values_[WebcamProperty::ExposureUs], 2000);
  source.reset();
  EXPECT_EQ(values_, found);
}

}  // namespace
}  // namespace sheetlight::test
