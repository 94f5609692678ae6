#include "tests/support/files.hpp"

#include <cstdlib>

#include "core/base/setting.hpp"

namespace sheetlight::test {

namespace {

/// Tests of the library read its messages as the commands word them.
[[maybe_unused]] const bool kNamedByFlags = (name_settings_by(SettingNames::Flags), true);

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string pattern = (std::filesystem::temp_directory_path() / "sheetlight-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw FileError("cannot make the folder " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path source_path(const Path& relative) { return Path(SHEETLIGHT_SOURCE_DIR) / relative; }

Path data_path(const Path& relative) {
  const char* folder = std::getenv("SHEETLIGHT_TEST_DATA");
  return folder != nullptr ? source_path(folder) / relative : Path();
}

}  // namespace sheetlight::test
