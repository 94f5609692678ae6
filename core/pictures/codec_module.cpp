#include "core/pictures/codec_module.hpp"

#include <dlfcn.h>

#include "core/base/error.hpp"
#include "core/base/installation.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

const CodecModule& load_module() {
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
