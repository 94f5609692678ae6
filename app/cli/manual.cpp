#include "app/cli/manual.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sheetlight::cli {
namespace {

constexpr std::string_view kProgramSections = R"(.SH "EXIT STATUS"
0 done, 1 failed, 2 wrong usage, 3 measured and out of tolerance.
An error is one line on standard error.
An output file is replaced only on success.
.SH EXAMPLES
.nf
sheetlight scan demo \-o demo.ply
sheetlight mesh demo.ply \-o demo.stl
.fi
.SH "SEE ALSO"
\fBsheetlight\-gui\fR(1), and the manual in \fI/usr/share/doc/sheetlight\fR.
)";

/// The tables hold, for the words of each command, what may follow them and the values of its options.
constexpr std::string_view kBashCompletion = R"(
  local word current=$2 previous=$3 command=sheetlight
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ ${options["$command $word"]-} ]] && command+=" $word"
  done
  if [[ $current == -* ]]; then
    word=${options[$command]}
  else
    word=${choices["$command $previous"]-${commands[$command]-}}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$word" -- "$current")
}
complete -o default -F _sheetlight sheetlight
)";

template <class Action>
void for_each_command(const CommandHelp& command, const Action& action) {
  action(command);
  for (const CommandHelp& inner : command.commands) for_each_command(inner, action);
}

std::string joined(std::string words, char joint) {
  std::ranges::replace(words, ' ', joint);
  return words;
}

std::string last_word(const CommandHelp& command) {
  return command.words.substr(command.words.rfind(' ') + 1);
}

std::string escaped(std::string_view text, std::string_view special, std::string_view escape = "\\") {
  std::string result;
  for (const char c : text) result.append(special.find(c) == std::string_view::npos ? "" : escape) += c;
  return result;
}

/// The words that an option takes, with spaces between them; empty when it takes any value.
std::string choices_of(const OptionHelp& option) {
  std::string words = option.value;
  if (words.find('|') == std::string::npos || words != to_lower(words)) return {};
  std::ranges::replace(words, '|', ' ');
  return words;
}

std::string roff(std::string_view text) {
  return (text.starts_with('.') || text.starts_with('\'') ? "\\&" : "") + escaped(text, "\\-");
}

std::string roff_of(const OptionHelp& option, std::span<const std::string> names) {
  std::string text =
      names.empty() ? "" : fmt::format("\\fB{}\\fR", roff(fmt::to_string(fmt::join(names, ", "))));
  if (!option.value.empty())
    text += fmt::format("{}\\fI{}\\fR", names.empty() ? "" : " ", roff(option.value));
  return option.repeated ? text + "..." : text;
}

std::string man_page(const CommandHelp& command) {
  const std::string name = roff(joined(command.words, '-'));
  std::string page = fmt::format(
      ".TH {} 1 \"\" \"Sheetlight {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n\\fB{}\\fR", name,
      SHEETLIGHT_VERSION, name, roff(command.summary), roff(command.words));
  std::vector<std::string> headings;
  for (const OptionHelp& option : command.options) {
    if (std::ranges::find(headings, option.heading) == headings.end()) headings.push_back(option.heading);
    if (!option.required && !option.names.empty()) continue;
    const std::string shown = roff_of(option, std::span(option.names).first(option.names.empty() ? 0 : 1));
    page += option.required ? " " + shown : " [" + shown + "]";
  }
  page += command.commands.empty() ? " [\\fIOPTIONS\\fR]\n" : " \\fICOMMAND\\fR ...\n.SH COMMANDS\n";
  for (const CommandHelp& inner : command.commands) {
    for_each_command(inner, [&](const CommandHelp& each) {
      page += fmt::format(".TP\n\\fB{}\\fR(1)\n{}\n", roff(joined(each.words, '-')), roff(each.summary));
    });
  }
  page += ".SH OPTIONS\n";
  for (const std::string& heading : headings) {
    if (heading != headings.front()) page += fmt::format(".SS {}\n", roff(heading));
    for (const OptionHelp& option : command.options) {
      if (option.heading == heading)
        page += fmt::format(".TP\n{}\n{}\n", roff_of(option, option.names), roff(option.help));
    }
  }
  return page.append(command.words == "sheetlight" ? kProgramSections
                                                   : ".SH \"SEE ALSO\"\n\\fBsheetlight\\fR(1)\n");
}

std::string bash_completion(const CommandHelp& program) {
  std::string tables =
      "# Bash completion for sheetlight.\n_sheetlight() {\n  local -A commands options choices\n";
  const auto add = [&](std::string_view table, std::string_view key, std::string_view words) {
    if (!words.empty()) tables += fmt::format("  {}['{}']='{}'\n", table, key, trim(words));
  };
  for_each_command(program, [&](const CommandHelp& command) {
    std::string commands;
    std::string options;
    for (const CommandHelp& inner : command.commands) commands += last_word(inner) + ' ';
    for (const OptionHelp& option : command.options) {
      for (const std::string& name : option.names) {
        options += name + ' ';
        add("choices", command.words + ' ' + name, choices_of(option));
      }
    }
    add("commands", command.words, commands);
    add("options", command.words, options);
  });
  return tables.append(kBashCompletion);
}

std::string zsh_completion(const CommandHelp& program) {
  const auto quoted = [](std::string_view text) { return escaped(escaped(text, "\\[]:"), "'", "'\\'"); };
  std::string script = "#compdef sheetlight\n";
  for_each_command(program, [&](const CommandHelp& command) {
    const std::string function = "_" + joined(command.words, '_');
    script += fmt::format("\n{}() {{\n  local line state\n  _arguments -C", function);
    for (const OptionHelp& option : command.options) {
      const std::string choices = choices_of(option);
      const std::string value =
          fmt::format(":{}:{}", quoted(option.value), choices.empty() ? "_files" : "(" + choices + ")");
      for (const std::string& name : option.names) {
        script += fmt::format(" \\\n    '{}{}{}[{}]{}'", option.repeated ? "*" : "", name,
                              !option.value.empty() && name.starts_with("--") ? "=" : "", quoted(option.help),
                              option.value.empty() ? "" : value);
      }
    }
    if (command.commands.empty()) {
      script += " \\\n    '*:file:_files'\n}\n";
      return;
    }
    script += " \\\n    '1: :->command' '*:: :->rest' && return\n  local commands=(\n";
    for (const CommandHelp& inner : command.commands)
      script += fmt::format("    '{}:{}'\n", last_word(inner), quoted(inner.summary));
    script += fmt::format(
        "  )\n  if [[ $state == command ]]; then\n    _describe command commands\n"
        "  elif (($+functions[{0}_$line[1]])); then\n    {0}_$line[1]\n  fi\n}}\n",
        function);
  });
  return script + "\n_sheetlight \"$@\"\n";
}

}  // namespace

void write_manual(const CommandHelp& program, const Path& folder) {
  std::filesystem::create_directories(folder / "man1");
  for_each_command(program, [&](const CommandHelp& command) {
    write_file(folder / "man1" / (joined(command.words, '-') + ".1"), man_page(command));
  });
  if (program.commands.empty()) return;
  write_file(folder / "sheetlight.bash", bash_completion(program));
  write_file(folder / "sheetlight.zsh", zsh_completion(program));
}

}  // namespace sheetlight::cli
