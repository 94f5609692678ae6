#pragma once

#include <string>
#include <vector>

namespace sheetlight::cli {

/// An argument as the user gave it.
struct GivenArgument {
  std::string name;   ///< Such as "--report", or a positional's word.
  std::string shape;  ///< What --help shows for its value, such as "RIG".
  std::string text;
};

/// Throws UsageError when an output would replace another of the command's files. Only --output may name an
/// input, and only one of its own kind.
void require_own_files(const std::vector<GivenArgument>& arguments);

}  // namespace sheetlight::cli
