#include "core/pictures/codec_module.hpp"

#include <cstdlib>

#include <dlfcn.h>

#include "core/base/error.hpp"
#include "core/base/installation.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

const CodecModule& load_module() {
  // OpenCV reads these as it is loaded, and then refuses a larger picture before it reserves memory.
  ::setenv("OPENCV_IO_MAX_IMAGE_WIDTH", std::to_string(limits::kPictureSidePx).c_str(), 1);
  ::setenv("OPENCV_IO_MAX_IMAGE_HEIGHT", std::to_string(limits::kPictureSidePx).c_str(), 1);
  ::setenv("OPENCV_IO_MAX_IMAGE_PIXELS", std::to_string(limits::kPicturePixels).c_str(), 1);
  void* library = ::dlopen(installed_helper("libsheetlight_codecs.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, "sheetlight_codec_module") : nullptr;
  if (entry == nullptr) {
    throw FileError(
        phrase("the module that reads videos, TIFF and BMP cannot be loaded ({}); reinstall Sheetlight",
               ::dlerror()));
  }
  return *reinterpret_cast<const CodecModule* (*)()>(entry)();
}

}  // namespace

const CodecModule& codec_module() {
  static const CodecModule& loaded = load_module();
  return loaded;
}

}  // namespace sheetlight
