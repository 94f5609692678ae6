#include "tests/fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::fuzz {
namespace {

class FuzzInputs : public testing::TestWithParam<Parser> {};

/// An input whose name begins with "refused-" must be refused, and any other must be accepted.
TEST_P(FuzzInputs, AreAcceptedOrRefusedAsNamed) {
  int accepted = 0;
  for (const Path& input :
       std::filesystem::directory_iterator(test::source_path("tests/fuzz/inputs") / GetParam().name)) {
    SCOPED_TRACE(input.string());
    const bool good = !input.filename().string().starts_with("refused-");
    EXPECT_EQ(GetParam().accepts(read_file(input)), good);
    if (good) ++accepted;
  }
  EXPECT_GT(accepted, 0);
}

INSTANTIATE_TEST_SUITE_P(Parsers, FuzzInputs, testing::ValuesIn(parsers().begin(), parsers().end()),
                         [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace sheetlight::fuzz
