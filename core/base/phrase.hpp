#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

/// Words for the user: errors, warnings, reasons, advice and the stages of long work. The commands leave
/// them in English; the window gives them to Qt's translators. What a program reads again, such as a key
/// or a keyword in a file, is never a phrase.
namespace sheetlight {

/// Returns the pattern to use in place of an English one. Called from any thread.
using Translator = std::string (*)(std::string_view english);

/// For the whole process; null restores English.
void set_translator(Translator translator);

/// Words that are declared in one place and translated when they are shown.
class Words {
 public:
  constexpr Words() = default;
  /// `english` must be a literal, so that xgettext finds it.
  constexpr explicit Words(std::string_view english) : english_(english) {}

  [[nodiscard]] std::string text() const;
  [[nodiscard]] constexpr bool empty() const { return english_.empty(); }

 private:
  std::string_view english_;
};

/// A translation whose placeholders do not fit the arguments is passed over.
std::string fill_phrase(fmt::string_view english, fmt::format_args arguments);

/// fmt::format, of the pattern's translation. The pattern must be a literal, so that xgettext finds it.
template <class... Arguments>
std::string phrase(fmt::format_string<Arguments...> english, Arguments&&... arguments) {
  return fill_phrase(english, fmt::make_format_args(arguments...));
}

}  // namespace sheetlight
