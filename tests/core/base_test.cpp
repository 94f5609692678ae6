#include <gtest/gtest.h>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight {
namespace {

TEST(Quantile, IsOneOfTheValuesAndZeroForNone) {
  const std::vector<int> values{40, 10, 30, 20};
  EXPECT_EQ(quantile(values, 0), 10);
  EXPECT_EQ(quantile(values, 0.25), 20);
  EXPECT_EQ(quantile(values, 1), 40);
  EXPECT_EQ(median(values), 30);
  EXPECT_EQ(median(std::vector{2.5, -1.0, 9.0}), 2.5);
  EXPECT_EQ(median(std::vector<double>{}), 0);
}

class Phrase : public testing::Test {
 protected:
  void TearDown() override { set_translator(nullptr); }

  static std::string lost_frames() { return phrase("{} lost {:d} frames", "left", 3); }
};

TEST_F(Phrase, UsesATranslationUntilEnglishIsRestored) {
  set_translator([](std::string_view english) {
    return std::string(english == "{} lost {:d} frames" ? "{1} Bilder fehlen bei {0}" : english);
  });
  EXPECT_EQ(lost_frames(), "3 Bilder fehlen bei left");
  set_translator(nullptr);
  EXPECT_EQ(lost_frames(), "left lost 3 frames");
}

TEST_F(Phrase, PassesOverATranslationWhosePlaceholdersDoNotFit) {
  for (const Translator unfit :
       std::initializer_list<Translator>{[](std::string_view) { return std::string("{} {} {}"); },
                                         [](std::string_view) { return std::string("{:d} {}"); },
                                         [](std::string_view) { return std::string("{} {"); }}) {
    set_translator(unfit);
    EXPECT_EQ(lost_frames(), "left lost 3 frames");
  }
}

}  // namespace
}  // namespace sheetlight
