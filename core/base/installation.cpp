#include "core/base/installation.hpp"

#include <dlfcn.h>
#include <link.h>

namespace sheetlight {
namespace {

/// The program, or the shared library, that holds this code.
Path own_binary() {
  static const char anchor = 0;
  Dl_info info{};
  void* map = nullptr;
  const bool known = ::dladdr1(&anchor, &info, &map, RTLD_DL_LINKMAP) != 0;
  const std::string_view name = known ? static_cast<const link_map*>(map)->l_name : "";
  std::error_code ignored;
  return std::filesystem::canonical(name.empty() ? "/proc/self/exe" : name, ignored);
}

}  // namespace

Path installed_helper(std::string_view name) {
  // Programs lie one folder below the prefix, and the Python module, in lib/python3/dist-packages, four.
  constexpr int kDeepestFolder = 4;
  Path root = own_binary().parent_path();
  for (int depth = 1; depth <= kDeepestFolder; ++depth) {
    root = root.parent_path();
    Path candidate = root / "lib/sheetlight" / name;
    std::error_code ignored;
    if (root.is_absolute() && std::filesystem::exists(candidate, ignored)) return candidate;
  }
  return name;
}

}  // namespace sheetlight
