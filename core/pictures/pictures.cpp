#include "core/pictures/pictures.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/image/own_depth.hpp"
#include "core/pictures/codec_module.hpp"
#include "core/pictures/decoders.hpp"

namespace sheetlight {
namespace {

bool is_netpbm(std::string_view bytes) {
  return bytes.starts_with("P2") || bytes.starts_with("P3") || bytes.starts_with("P5") ||
         bytes.starts_with("P6");
}

}  // namespace

ImageView detail::place_decoded(const DecodedPicture& decoded, std::string_view origin,
                                const PictureMemory& place) {
  if (decoded.too_large) {
    throw InputError(
        phrase("{}: the picture is outside the limits of 1 to {} pixels a side and {} megapixels", origin,
               limits::kPictureSidePx, limits::kPicturePixels / 1'000'000));
  }
  const ImageView& source = decoded.image;
  if (source.data == nullptr) {
    throw InputError(phrase(
        "{} is broken, or not a JPEG, PNG, PGM, PPM, TIFF, BMP or WebP picture of 8 or 16 bits; replace or remove it",
        origin));
  }
  require_picture_size(source.width, source.height, origin);
  const ImageLayout layout = ImageLayout::of(source.width, source.height,
                                             is_colour(source.format) ? PixelFormat::Rgb8 : source.format);
  std::uint8_t* data = place(layout);
  convert(source, layout, data);
  return {layout, data};
}

void detail::reject_picture(std::string_view origin, std::string_view kind, std::string_view reason) {
  throw InputError(phrase("{} is a broken {} picture ({}); replace or remove it", origin, kind, reason));
}

ImageView decode_picture(std::string_view bytes, std::string_view origin, const PictureMemory& place) {
  if (bytes.empty()) throw InputError(phrase("{} is empty, not a picture; replace or remove it", origin));
  if (bytes.starts_with("\xFF\xD8")) return detail::decode_jpeg(bytes, origin, place);
  if (bytes.starts_with("\x89PNG")) return detail::decode_png(bytes, origin, place);
  if (is_netpbm(bytes)) return detail::decode_netpbm(bytes, origin, place);
  return detail::place_decoded(codec_module().decode(bytes), origin, place);
}

Image decode_picture(std::string_view bytes, std::string_view origin) {
  Image image;
  decode_picture(bytes, origin, [&](const ImageLayout& layout) {
    image = Image(layout);
    return image.data();
  });
  return image;
}

Image read_picture(const Path& path) { return decode_picture(read_file(path), path.string()); }

Image read_at_own_depth(const Path& path) { return Image(at_own_depth(read_picture(path).view())); }

void write_png(const Path& path, const ImageView& image) { write_file(path, encode_png(image)); }

bool has_picture_extension(const Path& path) {
  constexpr std::array kExtensions = {".jpg", ".jpeg", ".jpe",  ".jfif", ".png", ".pgm",  ".ppm",
                                      ".pnm", ".tif",  ".tiff", ".bmp",  ".dib", ".webp", ".jp2"};
  return std::ranges::find(kExtensions, lower_extension(path)) != kExtensions.end();
}

std::vector<Path> list_pictures(const Path& folder_or_file) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(folder_or_file, error);
  if (!error && !fs::is_directory(status)) return {folder_or_file};

  std::vector<Path> pictures;
  fs::directory_iterator entry;
  if (!error) entry = fs::directory_iterator(folder_or_file, error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const Path& path = entry->path();
    if (path.filename().native().starts_with('.') || !has_picture_extension(path)) continue;
    // A dangling link stays in the list and fails by name: skipping it would shift every later frame.
    std::error_code dangling;
    if (entry->is_regular_file(dangling) || dangling) pictures.push_back(path);
  }
  if (error) {
    throw FileError(phrase("cannot read {}: {}; check the path", folder_or_file.string(), error.message()));
  }
  if (pictures.empty()) {
    throw InputError(
        phrase("the folder {} holds no pictures; give one with JPEG, PNG, PGM, TIFF or BMP files",
               folder_or_file.string()));
  }
  std::ranges::sort(pictures,
                    [](const Path& a, const Path& b) { return natural_less(a.native(), b.native()); });
  return pictures;
}

}  // namespace sheetlight
