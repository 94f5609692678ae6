#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/binding.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace sheetlight::cli {

/// Each throws UsageError("must be ..."), which Arguments completes with the option and its value.
void parse_value(const std::string& text, std::string& value);
void parse_value(const std::string& text, Path& value);
void parse_value(const std::string& text, double& value);
void parse_value(const std::string& text, int& value);
void parse_value(const std::string& text, std::int64_t& value);

template <std::size_t N>
void parse_value(const std::string& text, std::array<double, N>& values) {
  const std::vector<double> numbers = parse_numbers(text, N);
  std::copy(numbers.begin(), numbers.end(), values.begin());
}

template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}
  Option& required();
  /// It may be given several times; a positional takes all the words that are left.
  Option& repeated();
  /// It also takes all the words up to the next option.
  Option& list();
  /// The heading under which --help lists it.
  Option& group(const std::string& heading);
  /// Each value passes through `tidied` before it is read.
  Option& tidy(const std::function<std::string(std::string)>& tidied);

 private:
  CLI::Option* option_;
};

/// Declares a command's arguments, and keeps CLI11 out of the commands' files. `names` is "-o,--output"
/// for an option, or a bare word for a positional; `value` is the word that --help shows, such as "MM".
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(&app) {}

  /// Calls `take` with each value given. A UsageError("must be ...") from it is completed with the name.
  Option custom(const std::string& names, const std::string& value, const std::string& help,
                const std::function<void(const std::string&)>& take);

  template <class T>
  Option add(const std::string& names, const std::string& value, T& target, const std::string& help) {
    return custom(names, value, help, [&target](const std::string& text) { parse_value(text, target); });
  }

  template <class T>
  Option add(const std::string& names, const std::string& value, std::vector<T>& targets,
             const std::string& help) {
    return custom(names, value, help,
                  [&targets](const std::string& text) { parse_value(text, targets.emplace_back()); })
        .repeated();
  }

  /// One of a list of words. `target` is a T or an optional one.
  template <class T, class Target>
  Option choice(const std::string& names, Target& target, std::vector<std::pair<std::string, T>> choices,
                const std::string& help) {
    std::string words;
    for (const auto& [word, meaning] : choices) words.append(words.empty() ? "" : "|").append(word);
    return custom(names, words, help,
                  [&target, words, choices = std::move(choices)](const std::string& text) {
                    for (const auto& [word, meaning] : choices) {
                      if (word != text) continue;
                      target = meaning;
                      return;
                    }
                    throw UsageError("must be one of " + words);
                  });
  }

  Option flag(const std::string& names, bool& target, const std::string& help);

  /// A setting's flag; that of a switch which is on turns it off. What the user gives for it is also put into
  /// `given`, under its key.
  Option add(const Binding& binding, Json* given = nullptr);
  /// A flag for each, listed under `heading` when there is one.
  void add(const Bindings& bindings, const std::string& heading = {}, Json* given = nullptr);

 private:
  CLI::App* app_;
};

}  // namespace sheetlight::cli
