#include <random>

#include "acquisition/camera/wire_format.hpp"
#include "acquisition/sources/byte_order.hpp"
#include "core/pictures/pictures.hpp"
#include "tests/camera/loopback.hpp"

namespace sheetlight::test {
namespace {

using WireBytes = std::vector<std::uint8_t>;

class CameraFormats : public Loopback {};

/// One row of that format, once it is received.
WireBytes received(std::string_view format, int width, WireBytes bytes) {
  const ImageLayout layout =
      ImageLayout::of(width, 1, static_cast<PixelFormat>(receivable_code(format).value()));
  bytes.resize(std::max(bytes.size(), converted_layout(layout).size_bytes()));
  bytes.resize(convert_received(layout, bytes.data()).size_bytes());
  return bytes;
}

/// A stripe of 16 bits with a sensor's noise.
Image deep_stripe(double noise, int height = 96) {
  Image picture(200, height, PixelFormat::Mono16);
  std::mt19937 random(1);
  std::normal_distribution<double> gauss;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < 200; ++x) {
      const double level = 1000 + 40'000 * std::exp(-std::pow(y - 40 - 8 * std::sin(x / 40.0), 2) / 8);
      store_sample(picture.data(), picture.layout(), x, y, static_cast<int>(level + noise * gauss(random)));
    }
  }
  return picture;
}

Image with_words(Image picture, int (*change)(int)) {
  for (int y = 0; y < picture.height(); ++y) {
    for (int x = 0; x < picture.width(); ++x)
      store_sample(picture.data(), picture.layout(), x, y, change(sample_at(picture.view(), x, y)));
  }
  return picture;
}

int bytes_swapped(int level) { return (level & 0xFF) << 8 | level >> 8; }

TEST(WireFormats, BytesWrittenOutByHandBecomeTheirPixels) {
  EXPECT_EQ(received("Mono14", 2, {0xFF, 0x3F, 0x01, 0x01}), (WireBytes{0xFF, 0xFF, 0x04, 0x04}));
  EXPECT_EQ(received("BayerRG10", 2, {0xA5, 0x02, 0xFF, 0x03}), (WireBytes{0xA9, 0xFF}));
  EXPECT_EQ(received("BayerGB12", 2, {0xBC, 0x0A, 0x23, 0x01}), (WireBytes{0xAB, 0x12}));
  EXPECT_EQ(received("BayerBG16", 2, {0xCD, 0xAB, 0x34, 0x12}), (WireBytes{0xAB, 0x12}));
  EXPECT_EQ(received("BayerGR10p", 4, {0xA5, 0x6A, 0xF5, 0x7F, 0x00}), (WireBytes{0xA9, 0x56, 0xFF, 0x00}));
  EXPECT_EQ(received("BayerRG12p", 2, {0xBC, 0x3A, 0x12}), (WireBytes{0xAB, 0x12}));
  EXPECT_EQ(received("BayerRG12Packed", 2, {0xAB, 0x3C, 0x12}), (WireBytes{0xAB, 0x12}));
  // JPEG's pure red is Y 76, Cb 85, Cr 255.
  const WireBytes red_then_grey{254, 0, 0, 254, 0, 0, 90, 90, 90, 200, 200, 200};
  EXPECT_EQ(received("YUV422_8", 4, {76, 85, 76, 255, 90, 128, 200, 128}), red_then_grey);
  EXPECT_EQ(received("YUV422Packed", 4, {85, 76, 255, 76, 128, 90, 128, 200}), red_then_grey);
}

TEST_F(CameraFormats, EveryWireFormatScansTheTable) {
  const sim::Simulation table = flat_table();
  LoopbackOptions camera = loopback_options_for(table);
  camera.row_padding_bytes = 5;
  serve(camera, {.camera = {.region = CameraRegion{3, 41, 149, 47}}, .encoder_chunk = "EncoderValue"});
  for (const WireFormat& format : wire_formats()) {
    SCOPED_TRACE(format.name);
    EXPECT_TRUE(control().apply({.pixel_format = std::string(format.name)}).empty());
    LiveScan scan(source_, table.rig, {});
    scan.await_frames(2);
    scan.scanner.stop();
    const ScanStatus status = scan.finish();
    EXPECT_EQ(status.points, 149 * status.processed) << status.error;
    expect_on_table(scan.points());
  }
}

TEST_F(CameraFormats, BigEndianPixelsAreMendedForAKnownModelAndReportedForAnother) {
  const Image stripe = deep_stripe(100);
  serve({.pictures = {stripe}, .model = "Blackfly BFLY-PGE-31S4M", .big_endian = true});
  EXPECT_EQ(grab_pictures(*source_, 1).front().image.bytes(), stripe.bytes());
  EXPECT_EQ(warnings_of(*source_), "");
  grab_pictures(serve({.pictures = {stripe}, .big_endian = true}), 1);
  EXPECT_CONTAINS(warnings_of(*source_), "two bytes were swapped");
}

TEST(ByteOrder, SwappedPicturesAreToldFromSoundOnes) {
  for (const double noise : {0, 30, 200}) {
    for (const int height : {96, 1024}) {
      SCOPED_TRACE(testing::Message() << noise << " " << height);
      const Image sound = deep_stripe(noise, height);
      const Image twelve_high = with_words(sound, [](int level) { return level & 0xFFF0; });
      const Image twelve_low = with_words(sound, [](int level) { return level >> 4; });
      for (const Image* picture : {&sound, &twelve_high, &twelve_low}) {
        EXPECT_FALSE(looks_swapped(picture->view()));
        EXPECT_TRUE(looks_swapped(with_words(*picture, bytes_swapped).view()));
      }
      EXPECT_FALSE(looks_swapped(with_words(sound, [](int level) { return level & 0xFF00; }).view()));
    }
  }
  EXPECT_FALSE(looks_swapped(even_picture(8, 8, 300, PixelFormat::Mono16).view()));
}

TEST(ByteOrder, AFolderOfSwappedPicturesDrawsOneWarning) {
  const TemporaryFolder folder;
  write_png(folder / "0.png", even_picture(200, 96, 0, PixelFormat::Mono16).view());
  for (const char* name : {"1.png", "2.png", "3.png"})
    write_png(folder / name, with_words(deep_stripe(50), bytes_swapped).view());
  const auto source = open_source(folder.path().string());
  harvest(*source);
  const std::vector<std::string> warnings = source->take_warnings();
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_CONTAINS(warnings[0], "two bytes were swapped");
}

}  // namespace
}  // namespace sheetlight::test
