#pragma once

#include <filesystem>
#include <string>

#include <gtest/gtest.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace sheetlight::test {

/// A fresh folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

/// A file of the checkout, such as "tests/fixtures/rig-v1.json".
Path source_path(const Path& relative);

/// A file or folder of real pictures, under SHEETLIGHT_TEST_DATA (docs/test-data.md). Empty when that is not
/// set.
Path data_path(const Path& relative);

/// The message of the Error that `action` throws; empty when it throws none.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace sheetlight::test

#define SKIP_WITHOUT_DATA(relative)                                      \
  if (!std::filesystem::exists(::sheetlight::test::data_path(relative))) \
  GTEST_SKIP() << "set SHEETLIGHT_TEST_DATA to a folder that holds " << (relative)

#define EXPECT_CONTAINS(text, part) \
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, std::string(part), std::string(text))
