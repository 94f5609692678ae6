#include "core/base/files.hpp"

#include <algorithm>

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

namespace fs = std::filesystem;

TEST(AtomicFile, LeavesTheOldFileUntilCommit) {
  const test::TemporaryFolder folder;
  write_file(folder / "a", "old");
  {
    AtomicFile abandoned(folder / "a");
    abandoned.write(std::string(3 << 20, 'x'));
  }
  EXPECT_EQ(read_file(folder / "a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  write_file(folder / "a", "new");
  EXPECT_EQ(read_file(folder / "a"), "new");
}

TEST(AtomicFile, KeepsLinksAndPermissions) {
  const test::TemporaryFolder folder;
  write_file(folder / "real", "old");
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "real", owner_only);
  fs::create_symlink("real", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), owner_only);
}

TEST(AtomicFile, NamesWhatCannotBeWritten) {
  const test::TemporaryFolder folder;
  EXPECT_CONTAINS(test::error_of([&] { require_writable(folder / "no" / "a.ply"); }),
                  "no/a.ply: No such file");
  EXPECT_CONTAINS(test::error_of([&] { require_writable(folder.path()); }), "Is a directory");
  EXPECT_CONTAINS(test::error_of([&] { write_file("/dev/full", "x"); }), "No space left");
}

TEST(Text, SortsNaturally) {
  std::vector<std::string> names{"f10", "F3", "f2", "f02b", "a"};
  std::ranges::sort(names, natural_less);
  EXPECT_EQ(names, (std::vector<std::string>{"a", "f2", "f02b", "F3", "f10"}));
}

TEST(Text, ParsesOnlyWholeFiniteNumbers) {
  EXPECT_EQ(parse_number(" +1.5e1 "), 15.0);
  for (const char* bad : {"", "1,5", "nan", "inf", "1.5mm", "+-1"}) EXPECT_FALSE(parse_number(bad)) << bad;
}

TEST(Text, DecodesByteOrderMarks) {
  EXPECT_EQ(decode_text("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(decode_text(std::string("\xFF\xFEx\0\xE9\0\xAC\x20\x3D\xD8\x00\xDE", 12)), "xé€😀");
}

TEST(Json, IsNestedNoDeeperThanTheLimit) {
  const auto nested = [](std::size_t depth, const std::string& inside) {
    return test::error_of(
        [&] { Json::parse(std::string(depth, '[') + inside + std::string(depth, ']'), "a.json"); });
  };
  EXPECT_EQ(nested(64, "1"), "");
  EXPECT_CONTAINS(nested(65, ""), "nested deeper");
  EXPECT_CONTAINS(nested(64, "{}"), "nested deeper");
}

}  // namespace
}  // namespace sheetlight
