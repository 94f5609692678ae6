#include "core/base/phrase.hpp"

#include <atomic>

#include <fmt/format.h>

namespace sheetlight {
namespace {

std::atomic<Translator> current_translator = nullptr;

}  // namespace

void set_translator(Translator translator) { current_translator = translator; }

std::string Words::text() const {
  const Translator translate = current_translator;
  return translate == nullptr || empty() ? std::string(english_) : translate(english_);
}

std::string fill_phrase(fmt::string_view english, fmt::format_args arguments) {
  const Translator translate = current_translator;
  if (translate == nullptr) return fmt::vformat(english, arguments);
  try {
    return fmt::vformat(translate({english.data(), english.size()}), arguments);
  } catch (const fmt::format_error&) {
    return fmt::vformat(english, arguments);
  }
}

}  // namespace sheetlight
