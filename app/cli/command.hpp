#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/cli/arguments.hpp"
#include "app/cli/context.hpp"
#include "core/base/json.hpp"

namespace sheetlight::cli {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, OutOfTolerance = 3 };

/// What a command found. `json` is printed with --json, with the context's warnings added under
/// "warnings"; otherwise `text` is.
struct Outcome {
  Json json = Json::object();
  std::string text;
  ExitStatus status = ExitStatus::Done;
};

/// One `sheetlight` command. Every one also takes --json and --backend. It fails by throwing an Error.
class Command {
 public:
  virtual ~Command() = default;
  virtual void describe(Arguments& arguments) = 0;
  virtual Outcome run(Context& context) = 0;
};

struct CommandEntry {
  std::string name;  ///< "scan", or "calibrate laser" for a command in a group.
  std::string summary;
  std::function<std::unique_ptr<Command>()> make;  ///< Empty for a group.
};

std::vector<CommandEntry>& registered_commands();

/// A constant of this type adds a command:
///   const Registration<Info> kInfo("info", "Count a cloud's points and give its extent");
template <class C>
struct Registration {
  template <class... Settings>
  Registration(std::string name, std::string summary, Settings... settings) {
    registered_commands().push_back(
        {std::move(name), std::move(summary), [=] { return std::make_unique<C>(settings...); }});
  }
};

/// Gives a group such as "calibrate" its line in --help.
struct GroupRegistration {
  GroupRegistration(std::string name, std::string summary) {
    registered_commands().push_back({std::move(name), std::move(summary), {}});
  }
};

/// For a program without commands. Returns false when it has answered --help or --version, and the program
/// should end. Throws UsageError.
bool parse_arguments(const std::string& program, const std::string& summary,
                     const std::function<void(Arguments&)>& describe, int argc, char** argv);

/// Parses the command line, runs the command, prints its outcome or error, and returns the exit status.
int run_program(int argc, char** argv);

}  // namespace sheetlight::cli
