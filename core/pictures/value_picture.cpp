#include "core/pictures/value_picture.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/image/pixel_access.hpp"
#include "core/pictures/codec_module.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight {

ValuePicture read_value_picture(const Path& path) {
  const std::string bytes = read_file(path);
  if (!bytes.starts_with("\x89PNG")) {
    if (ValuePicture decoded = codec_module().decode_values(bytes); !decoded.values.empty()) return decoded;
  }
  // This also says what is wrong with any other picture.
  const Image image = decode_picture(bytes, path.string());
  if (is_colour(image.format())) {
    throw InputError(
        phrase("{} is a colour picture, but heights are grey; export them as 16-bit grey or as floats",
               path.string()));
  }
  ValuePicture picture{static_cast<std::size_t>(image.width()), static_cast<std::size_t>(image.height())};
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x)
      picture.values.push_back(static_cast<float>(sample_at(image.view(), x, y)));
  }
  return picture;
}

void write_float_tiff(const Path& path, const ValuePicture& picture) {
  const std::string bytes = codec_module().encode_float_tiff(picture);
  if (bytes.empty())
    throw FileError(phrase("cannot write {}: the picture could not be encoded", path.string()));
  write_file(path, bytes);
}

}  // namespace sheetlight
