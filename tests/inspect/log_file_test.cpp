#include "core/inspect/records/log_file.hpp"

#include <algorithm>
#include <thread>

#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/files.hpp"
#include "tests/support/small_disk.hpp"

namespace sheetlight::test {
namespace {

void log_part(const Path& log, const std::string& serial, const LogRow& more = {}) {
  LogRow row{{"serial", serial}, {"result", "pass"}};
  row.insert(row.end(), more.begin(), more.end());
  append_to_log(log, [&](char) { return std::vector<LogRow>{row}; });
}

std::string as_utf16(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST(LogFile, LosesNoRowOfFourWritersThroughLinks) {
  const TemporaryFolder folder;
  {
    std::vector<std::jthread> writers;
    for (int writer = 0; writer < 4; ++writer) {
      const Path link = folder / std::to_string(writer) / "log.csv";
      std::filesystem::create_directory(link.parent_path());
      std::filesystem::create_symlink(folder / "log.csv", link);
      writers.emplace_back([=] {
        for (int part = 0; part < 25; ++part) log_part(link, "A", {{"check " + std::to_string(writer), "1"}});
      });
    }
  }
  EXPECT_EQ(std::ranges::count(read_file(folder / "log.csv"), '\n'), 101);
  EXPECT_TRUE(is_symlink(folder / "0/log.csv"));
}

TEST(LogFile, KeepsItsOwnerAndItsHardLinkAlsoWhenAColumnIsAdded) {
  const TemporaryFolder folder;
  log_part(folder / "log.csv", "1");
  std::filesystem::create_hard_link(folder / "log.csv", folder / "link.csv");
  const uid_t owner = ::chown((folder / "log.csv").c_str(), 4321, 4321) == 0 ? 4321 : ::getuid();
  log_part(folder / "log.csv", "2");
  log_part(folder / "log.csv", "3", {{"new", "x"}});
  EXPECT_EQ(read_text_file(folder / "link.csv"), "serial,result,new\r\n1,pass,\r\n2,pass,\r\n3,pass,x\r\n");
  struct stat status{};
  ASSERT_EQ(::stat((folder / "log.csv").c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, owner);
  EXPECT_FALSE(exists(folder / "log.csv.before"));
}

TEST(LogFile, KeepsItsEncodingWhileThatHasTheLetters) {
  const TemporaryFolder folder;
  const Path log = folder / "log.csv";
  write_file(log, as_utf16(u"\uFEFFserial\tresult\r\n"));
  log_part(log, "Zoë");
  log_part(log, "2", {{"Ø", "5"}});
  EXPECT_EQ(read_file(log), as_utf16(u"\uFEFFserial\tresult\tØ\r\nZoë\tpass\t\r\n2\tpass\t5\r\n"));

  write_file(log, "serial;result;\xD8\r\n");
  log_part(log, "Zoë", {{"Ø", "5"}});
  EXPECT_EQ(read_file(log), "serial;result;\xD8\r\nZo\xEB;pass;5\r\n");
  log_part(log, "部品");
  EXPECT_EQ(read_file(log), "\xEF\xBB\xBFserial;result;Ø\r\nZoë;pass;5\r\n部品;pass;\r\n");
}

TEST(LogFile, IsLeftAsItWasByAnUnclosedQuoteOrAFullDisk) {
  const TemporaryFolder folder;
  const Path log = folder / "log.csv";
  const std::string damaged = "serial,result\n1,pass\n\"2,pass\n3,pass\n";
  write_file(log, damaged);
  EXPECT_CONTAINS(error_of([&] { log_part(log, "4"); }), "the quote in line 3 is never closed");
  EXPECT_EQ(read_file(log), damaged);

  const std::string whole = "serial,result\n1,pass\n";
  write_file(log, whole);
  const SmallDisk disk(whole.size() + 3);
  EXPECT_THROW(log_part(log, "2"), FileError);
  EXPECT_THROW(log_part(log, "2", {{"new", "x"}}), FileError);
  EXPECT_EQ(read_file(log), whole);
}

}  // namespace
}  // namespace sheetlight::test
