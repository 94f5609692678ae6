#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"
#include "core/image/image.hpp"

namespace sheetlight {

/// Two pictures of one size and format, which can be subtracted.
struct PicturePair {
  Image first;
  Image second;
  PixelFormat own_format = PixelFormat::Mono8;  ///< The deeper that at_own_depth() gives them.
  std::vector<std::string> warnings;

  /// Either picture, for comparing it with levels out of 255.
  [[nodiscard]] ImageView at_own_depth(const Image& picture) const {
    ImageView view = picture.view();
    view.format = own_format;
    return view;
  }
};

/// Reads both in the richer of their formats. Throws FileError, or InputError also when
/// their sizes differ.
PicturePair read_picture_pair(const Path& first, const Path& second);

}  // namespace sheetlight
