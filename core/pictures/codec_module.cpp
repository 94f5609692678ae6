#include "core/pictures/codec_module.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace sheetlight {
namespace {

constexpr const char* kModuleName = "libsheetlight_codecs.so";

Path find_module() {
  std::error_code ignored;
  const Path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  // The second place serves the tests, which lie one folder deeper.
  for (const Path& root : {folder.parent_path(), folder.parent_path().parent_path()}) {
    Path candidate = root / "lib/sheetlight" / kModuleName;
    if (root.is_absolute() && std::filesystem::exists(candidate, ignored)) return candidate;
  }
  return kModuleName;
}

const CodecModule& load_module() {
  void* library = ::dlopen(find_module().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, "sheetlight_codec_module") : nullptr;
  if (entry == nullptr) {
    throw FileError(
        fmt::format("the module that reads videos, TIFF and BMP cannot be loaded ({}); reinstall Sheetlight",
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
