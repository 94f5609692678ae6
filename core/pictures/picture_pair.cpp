#include "core/pictures/picture_pair.hpp"

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/image/own_depth.hpp"
#include "core/pictures/pictures.hpp"

namespace sheetlight {

PicturePair read_picture_pair(const Path& first, const Path& second) {
  Image a = read_picture(first);
  Image b = read_picture(second);
  if (a.width() != b.width() || a.height() != b.height()) {
    throw InputError(phrase("{} is {}x{}, but {} is {}x{}; use pictures of one size", second.string(),
                            b.width(), b.height(), first.string(), a.width(), a.height()));
  }
  std::vector<std::string> warnings;
  if (a.format() != b.format()) {
    const PixelFormat richer =
        bits_per_pixel(a.format()) > bits_per_pixel(b.format()) ? a.format() : b.format();
    warnings.push_back(phrase("{} is {} and {} is {}, so both were read as {}", first.string(),
                              name_of(a.format()), second.string(), name_of(b.format()), name_of(richer)));
    a = convert(a.view(), richer);
    b = convert(b.view(), richer);
  }
  const PixelFormat one = at_own_depth(a.view()).format;
  const PixelFormat other = at_own_depth(b.view()).format;
  const PixelFormat own = bit_depth(one) > bit_depth(other) ? one : other;
  return {std::move(a), std::move(b), own, std::move(warnings)};
}

}  // namespace sheetlight
