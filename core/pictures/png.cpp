#include <cstring>
#include <new>

#include <png.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/pictures/decoders.hpp"
#include "core/pictures/png_note.hpp"

// Failures unwind through libpng, which holds nothing that its destroy functions do not free.
namespace sheetlight {
namespace {

/// Deflate cannot pack more than this many bytes into one.
constexpr std::size_t kBestCompression = 1032;
constexpr const char* kNoteKeyword = "Sheetlight";

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct PngReader {
  std::string_view rest;
  std::string_view origin;
  png_structp png = nullptr;
  png_infop info = nullptr;

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void fail(png_structp png, png_const_charp reason) {
    detail::reject_picture(static_cast<PngReader*>(png_get_error_ptr(png))->origin, "PNG", reason);
  }

  static void read(png_structp png, png_bytep data, std::size_t size) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest;
    if (size > rest.size()) fail(png, phrase("the file ends too early").c_str());
    std::memcpy(data, rest.data(), size);
    rest.remove_prefix(size);
  }
};

struct PngWriter {
  std::string bytes;
  png_structp png = nullptr;
  png_infop info = nullptr;

  ~PngWriter() { png_destroy_write_struct(&png, &info); }

  static void fail(png_structp /*png*/, png_const_charp reason) {
    throw InputError(phrase("the picture cannot be stored as PNG: {}", reason));
  }

  static void write(png_structp png, png_bytep data, std::size_t size) {
    static_cast<PngWriter*>(png_get_io_ptr(png))->bytes.append(reinterpret_cast<const char*>(data), size);
  }
};

PixelFormat stored_format(PixelFormat format) {
  if (is_colour(format)) return PixelFormat::Rgb8;
  return bit_depth(format) > 8 ? PixelFormat::Mono16 : PixelFormat::Mono8;
}

}  // namespace

ImageView detail::decode_png(std::string_view bytes, std::string_view origin, const PictureMemory& place) {
  PngReader reader{bytes, origin};
  png_structp png = reader.png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, PngReader::fail, ignore_warning);
  png_infop info = reader.info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &reader, PngReader::read);
  png_read_info(png, info);

  const png_uint_32 width = png_get_image_width(png, info);
  const png_uint_32 height = png_get_image_height(png, info);
  require_picture_size(width, height, origin);
  if (png_get_rowbytes(png, info) * height / kBestCompression > bytes.size()) {
    reject_picture(origin, "PNG", phrase("the file is too short for its size"));
  }

  PixelFormat format = png_get_bit_depth(png, info) == 16 ? PixelFormat::Mono16 : PixelFormat::Mono8;
  if ((png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0) format = PixelFormat::Rgb8;
  png_set_expand(png);
  png_set_strip_alpha(png);
  if (format == PixelFormat::Mono16) png_set_swap(png);
  if (format == PixelFormat::Rgb8) png_set_scale_16(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  const ImageLayout layout = ImageLayout::of(static_cast<int>(width), static_cast<int>(height), format);
  if (png_get_rowbytes(png, info) != layout.stride_bytes())
    reject_picture(origin, "PNG", phrase("unexpected rows"));
  std::uint8_t* data = place(layout);
  for (int pass = 0; pass < passes; ++pass) {
    for (png_uint_32 y = 0; y < height; ++y) png_read_row(png, data + y * layout.stride_bytes(), nullptr);
  }
  png_read_end(png, nullptr);
  return {layout, data};
}

namespace {

std::string encode_noted_png(const ImageView& image, std::string note) {
  const PixelFormat format = stored_format(image.format);
  const Image converted = format == image.format ? Image() : convert(image, format);
  const ImageView stored = format == image.format ? image : converted.view();

  PngWriter writer;
  png_structp png = writer.png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, PngWriter::fail, ignore_warning);
  png_infop info = writer.info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_write_fn(png, &writer, PngWriter::write, [](png_structp) {});
  png_set_IHDR(png, info, image.width, image.height, bit_depth(format),
               is_colour(format) ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Sensor noise leaves little for slower settings to gain.
  png_set_compression_level(png, 1);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  std::string keyword = kNoteKeyword;
  const png_text text{.compression = PNG_ITXT_COMPRESSION_NONE, .key = keyword.data(), .text = note.data()};
  if (!note.empty()) png_set_text(png, info, &text, 1);
  png_write_info(png, info);
  if (format == PixelFormat::Mono16) png_set_swap(png);
  for (int y = 0; y < stored.height; ++y) png_write_row(png, stored.row(y));
  png_write_end(png, nullptr);
  return std::move(writer.bytes);
}

}  // namespace

std::string encode_png(const ImageView& image) { return encode_noted_png(image, {}); }

void write_noted_png(const Path& path, const ImageView& image, const std::string& note) {
  write_file(path, encode_noted_png(image, note));
}

std::string read_png_note(const Path& path) {
  const std::string bytes = read_file(path);
  PngReader reader{bytes, path.native()};
  reader.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, PngReader::fail, ignore_warning);
  reader.info = png_create_info_struct(reader.png);
  if (reader.info == nullptr) throw std::bad_alloc();
  png_set_read_fn(reader.png, &reader, PngReader::read);
  try {
    png_read_info(reader.png, reader.info);
  } catch (const InputError&) {
    return {};
  }
  png_textp texts = nullptr;
  const int count = png_get_text(reader.png, reader.info, &texts, nullptr);
  for (int i = 0; i < count; ++i) {
    if (std::strcmp(texts[i].key, kNoteKeyword) == 0) return texts[i].text;
  }
  return {};
}

}  // namespace sheetlight
