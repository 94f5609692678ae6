#pragma once

#include <string>
#include <vector>

#include "core/base/files.hpp"

namespace sheetlight::cli {

struct OptionHelp {
  std::vector<std::string> names;  ///< Such as "-o" and "--output"; none for a positional.
  std::string value;               ///< "MM", "auto|cpu|cuda", or empty for a flag.
  std::string help;
  std::string heading;
  bool required = false;
  bool repeated = false;
};

/// What --help says about the program, a group or a command.
struct CommandHelp {
  std::string words;  ///< "sheetlight calibrate laser".
  std::string summary;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

/// Writes man1/*.1 into `folder`, which it makes, and for a program with commands sheetlight.bash and
/// sheetlight.zsh.
void write_manual(const CommandHelp& program, const Path& folder);

}  // namespace sheetlight::cli
