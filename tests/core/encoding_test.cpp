#include "core/base/encoding.hpp"

#include <algorithm>

#include "core/base/dates.hpp"
#include "core/base/text.hpp"
#include "tests/support/files.hpp"

namespace sheetlight {
namespace {

using namespace std::string_literals;

TEST(Encoding, GivesThePublishedValues) {
  // From RFC 4648, and from the FNV authors' test suite.
  EXPECT_EQ(to_base64(""), "");
  EXPECT_EQ(to_base64("foob"), "Zm9vYg==");
  EXPECT_EQ(to_base64("foobar"), "Zm9vYmFy");
  EXPECT_EQ(to_hex("foobar"), "666f6f626172");
  EXPECT_EQ(fingerprint("foobar"), "85944171f73967e8");
}

TEST(Encoding, ReadsOnlyWholePairsOfHexDigits) {
  EXPECT_EQ(from_hex("00fF7a"), "\0\xFFz"s);
  EXPECT_EQ(from_hex(""), "");
  for (const char* bad : {"0", "abc", "0g", "00 1", "-1"}) EXPECT_FALSE(from_hex(bad)) << bad;
}

TEST(Text, KeepsBytesThatAreNotUtf8) {
  EXPECT_EQ(decode_text("Pr\xFC-\0\xFF"s), "Pr\xFC-\0\xFF"s);
  EXPECT_EQ(decode_text("\xEF\xBB\xBFPr\xFC"), "Pr\xFC");
  EXPECT_EQ(decode_text(""), "");
}

TEST(Text, DecodesBigEndianAndPassesOverAnOddLastByte) {
  EXPECT_EQ(decode_text("\xFE\xFF\0x\0\xE9\n"s), "xé");
  EXPECT_EQ(decode_text("\xFF\xFE"), "");
}

TEST(Dates, AreIso8601WithTheirZone) {
  const auto shape = [](std::string date) {
    std::ranges::replace_if(date, [](char c) { return c >= '0' && c <= '9'; }, '9');
    std::ranges::replace(date, '+', '-');
    return date;
  };
  EXPECT_EQ(shape(utc_now()), "9999-99-99T99:99:99Z");
  EXPECT_EQ(shape(local_now()), "9999-99-99T99:99:99-99:99");
}

}  // namespace
}  // namespace sheetlight
