#include <cstdint>
#include <cstdlib>
#include <tuple>

#include <fmt/core.h>

#include "tests/fuzz/parsers.hpp"

namespace {
const sheetlight::fuzz::Parser* chosen = nullptr;
}

/// libFuzzer leaves arguments with two dashes alone, so --parser=NAME is ours.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const sheetlight::fuzz::Parser& parser : sheetlight::fuzz::parsers()) {
    for (int i = 1; i < *count; ++i) {
      if ((*arguments)[i] == fmt::format("--parser={}", parser.name)) chosen = &parser;
    }
  }
  if (chosen != nullptr) return 0;
  fmt::print(stderr, "give --parser=NAME, with the name of a folder in tests/fuzz/inputs\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::ignore = chosen->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}
