#include "core/pictures/pictures.hpp"

#include <cstdio>
#include <cstdlib>
#include <random>

#include <jpeglib.h>

#include "acquisition/sources/folder_source.hpp"
#include "tests/sources/frames.hpp"

namespace sheetlight::test {
namespace {

using namespace std::string_literals;

Image noise_picture(int width, int height, PixelFormat format) {
  Image picture(width, height, format);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < picture.bytes().size(); ++i) picture.data()[i] = random() & 0xFF;
  return picture;
}

std::string encode_jpeg(Image picture) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &data, &size);
  jpeg.image_width = picture.width();
  jpeg.image_height = picture.height();
  jpeg.input_components = is_colour(picture.format()) ? 3 : 1;
  jpeg.in_color_space = is_colour(picture.format()) ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  jpeg_start_compress(&jpeg, TRUE);
  for (int y = 0; y < picture.height(); ++y) {
    JSAMPROW row = picture.row(y);
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string bytes(reinterpret_cast<const char*>(data), size);
  std::free(data);
  return bytes;
}

std::string little_endian(std::initializer_list<int> values, int size) {
  std::string bytes;
  for (const int value : values) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  }
  return bytes;
}

/// A page of 2x1 grey pixels of 16 bits for each pair. `side`, unless it is 0, is the size that they claim.
std::string tiff_of(const std::vector<std::pair<int, int>>& pages, int side = 0) {
  std::string bytes = "II*\0"s + little_endian({8}, 4);
  for (const auto& page : pages) {
    const int pixels_at = static_cast<int>(bytes.size()) + 90;
    bytes += little_endian({7}, 2);
    for (const auto& [tag, value] : {std::pair{256, side > 0 ? side : 2},
                                     {257, side > 0 ? side : 1},
                                     {258, 16},
                                     {259, 1},
                                     {262, 1},
                                     {273, pixels_at},
                                     {279, 4}}) {
      bytes += little_endian({tag, 3}, 2) + little_endian({1, value}, 4);
    }
    bytes += little_endian({&page == &pages.back() ? 0 : pixels_at + 4}, 4) +
             little_endian({page.first, page.second}, 2);
  }
  return bytes;
}

std::string decoding_error(const std::string& bytes) {
  return error_of([&] { decode_picture(bytes, "shot 7.img"); });
}

TEST(Pictures, PngKeepsEveryBit) {
  for (const PixelFormat format : {PixelFormat::Mono8, PixelFormat::Mono16, PixelFormat::Rgb8}) {
    const Image picture = noise_picture(37, 11, format);
    const Image read = decode_picture(encode_png(picture.view()), "a.png");
    EXPECT_EQ(read.format(), format);
    EXPECT_EQ(read.bytes(), picture.bytes());
  }
}

TEST(Pictures, PngOfAPackedPictureKeepsFullScale) {
  const Image read = decode_picture(encode_png(even_picture(5, 3, 4095, PixelFormat::Mono12p).view()), "a");
  EXPECT_EQ(read.bytes(), even_picture(5, 3, 65535, PixelFormat::Mono16).bytes());
}

TEST(Pictures, JpegKeepsGreyAndTheOrderOfColours) {
  const Image grey = decode_picture(encode_jpeg(even_picture(19, 35, 90)), "a.jpg");
  EXPECT_EQ(grey.bytes(), even_picture(19, 35, 90).bytes());

  Image red(19, 35, PixelFormat::Rgb8);
  for (std::size_t i = 0; i < red.bytes().size(); i += 3) red.data()[i] = 200;
  const Image read = decode_picture(encode_jpeg(red), "a.jpg");
  EXPECT_NEAR(colour_at(read.view(), 18, 34).r, 200, 2);
  EXPECT_NEAR(colour_at(read.view(), 18, 34).b, 0, 2);
}

TEST(Pictures, NetpbmIsPlainOrBinaryAndScaledToItsWhite) {
  const std::vector<std::uint8_t> expected{0, 128, 255};
  EXPECT_EQ(decode_picture("P5\n# note\n3 1\n255\n\0\x80\xFF"s, "a").bytes(), expected);
  EXPECT_EQ(decode_picture("P5\r\n3 1\r\n255\r\n\0\x80\xFF"s, "a").bytes(), expected);
  EXPECT_EQ(decode_picture("P2 3 1 100\n0 50 100", "a").bytes(), expected);
  EXPECT_EQ(decode_picture("P6 1 1 255\n\0\x80\xFF"s, "a").format(), PixelFormat::Rgb8);
  const Image deep = decode_picture("P5 2 1 4095\n\x0F\xFF\x01\x00"s, "a");
  EXPECT_EQ(sample_at(deep.view(), 0, 0), 65535);
  EXPECT_EQ(sample_at(deep.view(), 1, 0), 4097);
}

TEST(Pictures, TiffAndBmpComeThroughTheCodecModule) {
  const Image tiff = decode_picture(tiff_of({{1000, 65000}}), "a.tif");
  ASSERT_EQ(tiff.format(), PixelFormat::Mono16);
  EXPECT_EQ(sample_at(tiff.view(), 0, 0), 1000);
  EXPECT_EQ(sample_at(tiff.view(), 1, 0), 65000);

  const std::string bmp = "BM" + little_endian({58, 0, 54, 40, 1, 1}, 4) + little_endian({1, 24}, 2) +
                          little_endian({0, 4, 0, 0, 0, 0}, 4) + little_endian({10, 20, 30, 0}, 1);
  EXPECT_EQ(decode_picture(bmp, "a.bmp").bytes(), (std::vector<std::uint8_t>{30, 20, 10}));

  EXPECT_CONTAINS(decoding_error(tiff_of({{1, 2}}).substr(0, 40)), "shot 7.img is broken");
  EXPECT_CONTAINS(decoding_error("<html>not found</html>"), "shot 7.img is broken");
}

TEST(Pictures, AHugeTiffIsRefusedBeforeItIsDecoded) {
  EXPECT_CONTAINS(decoding_error(tiff_of({{1, 2}}, 30'000)), "outside the limits");
}

TEST(Pictures, EveryPageOfATiffStackIsAFrame) {
  const TemporaryFolder folder;
  std::vector<std::pair<int, int>> pages;
  for (int page = 0; page < 70; ++page) pages.emplace_back(page, 0);
  write_file(folder / "a1.tif", tiff_of(pages));
  write_file(folder / "a2.tif", tiff_of({{70, 0}, {71, 0}}));
  EXPECT_EQ(harvest(*open_folder(folder / "a1.tif")).pictures.size(), 70U);
  const Harvest frames = harvest(*open_folder(folder.path()));
  ASSERT_EQ(frames.pictures.size(), 72U);
  for (const auto& [image, info] : frames.pictures) EXPECT_EQ(sample_at(image.view(), 0, 0), info.index);
}

TEST(Pictures, AFileCutAnywhereIsRefusedByName) {
  const Image picture = noise_picture(24, 16, PixelFormat::Mono8);
  for (const std::string& whole :
       {encode_png(picture.view()), encode_jpeg(picture), "P5 24 16 255\n" + std::string(384, 'x')}) {
    for (std::size_t size = 4; size < whole.size(); ++size) {
      ASSERT_TRUE(decoding_error(whole.substr(0, size)).starts_with("shot 7.img")) << size;
    }
  }
  EXPECT_CONTAINS(decoding_error(""), "shot 7.img is empty");
}

TEST(Pictures, DamageInsideAPngIsNoticed) {
  std::string bytes = encode_png(noise_picture(24, 16, PixelFormat::Mono8).view());
  bytes[bytes.size() / 2] ^= 1;
  EXPECT_CONTAINS(decoding_error(bytes), "broken PNG");
}

TEST(Pictures, AHugeSizeIsRefusedBeforeMemoryIsReserved) {
  const auto refusal = [](const std::string& bytes) {
    return error_of([&] {
      decode_picture(bytes, "a", [](const ImageLayout&) -> std::uint8_t* { throw Error("reserved"); });
    });
  };
  EXPECT_CONTAINS(refusal("P5 100000 100000 255\n"), "outside the limits");
  EXPECT_CONTAINS(refusal("P5 16000 16000 255\nabc"), "ends too early");
  std::string jpeg = encode_jpeg(even_picture(8, 8, 1));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x3E\x80\x3E\x80");
  EXPECT_CONTAINS(refusal(jpeg), "too short for its size");
}

TEST(Pictures, RealPhotographsOpen) {
  SKIP_WITHOUT_DATA("bust");
  const std::vector<Path> files = list_pictures(data_path("bust/laser0"));
  ASSERT_EQ(files.size(), 100);
  const Image picture = read_picture(files.back());
  EXPECT_EQ(picture.width(), 1640);
  EXPECT_EQ(picture.height(), 1232);
}

}  // namespace
}  // namespace sheetlight::test
