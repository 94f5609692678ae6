// The one file that knows CLI11.
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "app/cli/command.hpp"
#include "app/cli/manual.hpp"
#include "app/cli/own_files.hpp"

namespace sheetlight::cli {
namespace {

struct CommonOptions {
  bool json = false;
  BackendChoice backend = BackendChoice::Auto;
};

struct Declared {
  CLI::App* app;
  std::unique_ptr<Command> command;
};

std::vector<Declared> declare_commands(CLI::App& program, CommonOptions& common) {
  std::ranges::sort(registered_commands(), {}, &CommandEntry::name);
  std::map<std::string, CLI::App*> groups;
  std::vector<Declared> commands;
  for (const CommandEntry& entry : registered_commands()) {
    const std::size_t space = entry.name.find(' ');
    CLI::App* parent = &program;
    if (space != std::string::npos) {
      const std::string group = entry.name.substr(0, space);
      if (!groups.contains(group)) groups[group] = program.add_subcommand(group);
      parent = groups[group];
    }
    CLI::App* app = parent->add_subcommand(entry.name.substr(space + 1), entry.summary);
    groups[entry.name] = app;
    if (!entry.make) continue;
    Arguments arguments(*app);
    commands.push_back({app, entry.make()});
    commands.back().command->describe(arguments);
    arguments.flag("--json", common.json, "Print one JSON object on stdout");
    arguments.add(Binding{setting::kBackend, common.backend});
  }
  return commands;
}

/// The innermost command or group that was named, and the words that name it.
std::pair<const CLI::App*, std::string> innermost(const CLI::App& program) {
  const CLI::App* app = &program;
  std::string words = program.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    words.append(" ").append(app->get_name());
  }
  return {app, words};
}

CommandHelp help_of(const CLI::App& app, const std::string& words) {
  CommandHelp help{words, app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) continue;  // hidden from --help
    OptionHelp& entry = help.options.emplace_back(
        OptionHelp{.value = option->get_expected_min() == 0 ? "" : option->get_type_name(),
                   .help = option->get_description(),
                   .heading = option->get_group(),
                   .required = option->get_required(),
                   .repeated = option->get_expected_max() > 1});
    for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
  }
  for (const CLI::App* inner : app.get_subcommands({}))
    help.commands.push_back(help_of(*inner, words + ' ' + inner->get_name()));
  return help;
}

ExitStatus run_command(Command& command, const CommonOptions& common, std::vector<GivenArgument> arguments) {
  Outcome outcome;
  {
    Context context(common.backend, std::move(arguments));
    if (common.backend == BackendChoice::Cuda) context.backend();
    outcome = command.run(context);
    if (!outcome.json.has("warnings")) outcome.json.set("warnings", Json::array_of(context.warnings()));
  }
  std::string printed = common.json ? outcome.json.dump() : outcome.text;
  if (!printed.empty() && printed.back() != '\n') printed += '\n';
  if (std::fputs(printed.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
    throw FileError("cannot write to standard output; check where it leads");
  }
  return outcome.status;
}

std::vector<GivenArgument> given_arguments(const CLI::App& app) {
  std::vector<GivenArgument> given;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_expected_min() == 0) continue;
    for (const std::string& text : option->results())
      given.push_back({option->get_name(), option->get_type_name(), text});
  }
  return given;
}

/// Whether there is more to do than to print the help or the version, or to write the manual.
bool parse_words(CLI::App& program, int argc, char** argv) {
  program.set_version_flag("--version", program.get_name() + " " SHEETLIGHT_VERSION);
  const CLI::Option* manual =
      program.add_option("--write-manual")->group("");  // for the build, which installs it
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", error.what(), innermost(program).second));
  }
  require_own_files(given_arguments(*innermost(program).first));
  if (!manual->empty()) write_manual(help_of(program, program.get_name()), manual->as<std::string>());
  return manual->empty();
}

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App program("A real-time laser-line 3D scanner. Millimetres and degrees throughout.", "sheetlight");
  program.require_subcommand(0, 1);
  CommonOptions common;
  const std::vector<Declared> commands = declare_commands(program, common);
  if (!parse_words(program, argc, argv)) return ExitStatus::Done;
  const auto [named, words] = innermost(program);
  const auto found = std::ranges::find(commands, named, &Declared::app);
  if (found == commands.end()) throw UsageError(fmt::format("name a command; see {} --help", words));
  return run_command(*found->command, common, given_arguments(*named));
}

int report(ExitStatus status, std::string message) {
  std::ranges::replace(message, '\n', ' ');
  std::fputs(fmt::format("sheetlight: {}\n", message).c_str(), stderr);
  return static_cast<int>(status);
}

}  // namespace

std::vector<CommandEntry>& registered_commands() {
  static std::vector<CommandEntry> entries;
  return entries;
}

bool parse_arguments(const std::string& program, const std::string& summary,
                     const std::function<void(Arguments&)>& describe, int argc, char** argv) {
  CLI::App app(summary, program);
  // The last of an option's values holds, so that a launcher's own can be overridden.
  app.option_defaults()->take_last();
  Arguments arguments(app);
  describe(arguments);
  return parse_words(app, argc, argv);
}

int run_program(int argc, char** argv) {
  name_settings_by(SettingNames::Flags);
  // A closed pipe or a file size limit then fails the write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(parse_and_run(argc, argv));
  } catch (const UsageError& error) {
    return report(ExitStatus::WrongUsage, error.what());
  } catch (const std::bad_alloc&) {
    return report(ExitStatus::Failed, "out of memory; close other programs, or crop or thin the data");
  } catch (const std::exception& error) {
    return report(ExitStatus::Failed, error.what());
  }
}

}  // namespace sheetlight::cli
