#include "app/cli/arguments.hpp"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sheetlight::cli {

namespace {

std::string value_word(const Setting& setting) {
  std::string word(setting.shape);
  if (!word.empty()) return word;
  for (const SettingChoice& choice : setting.choices)
    word.append(word.empty() ? "" : "|").append(choice.word);
  if (!word.empty()) return word;
  word = setting.unit.empty() ? "N" : setting.unit;
  std::ranges::transform(word, word.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  return word;
}

/// With the unit where the value's word does not give it, and the default.
std::string help_for(const Binding& binding) {
  const Setting& setting = binding.setting();
  std::vector<std::string> notes;
  if (!setting.unit.empty() && !setting.shape.empty()) notes.emplace_back(setting.unit);
  const Json usual = binding.get();
  if (usual.is_text() && !usual.text().empty()) notes.push_back("default " + usual.text());
  if (usual.is_number() && usual.number() != 0) notes.push_back(fmt::format("default {}", usual.number()));
  if (usual.is_null() && !setting.unset.empty())
    notes.push_back("default: " + to_lower(setting.unset.text()));
  if (binding.repeated()) notes.emplace_back("may be repeated");
  return notes.empty() ? setting.help.text()
                       : fmt::format("{} ({})", setting.help.text(), fmt::join(notes, "; "));
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::list() {
  repeated().option_->allow_extra_args();
  return *this;
}

Option& Option::repeated() {
  option_->expected(1, CLI::detail::expected_max_vector_size)
      ->allow_extra_args(option_->get_positional())
      ->take_all();
  return *this;
}

Option& Option::group(const std::string& heading) {
  option_->group(heading);
  return *this;
}

Option& Option::tidy(const std::function<std::string(std::string)>& tidied) {
  option_->transform(tidied);
  return *this;
}

Option Arguments::custom(const std::string& names, const std::string& value, const std::string& help,
                         const std::function<void(const std::string&)>& take) {
  const auto take_each = [take, name = names.starts_with("--")
                                           ? names.substr(0, names.find(','))
                                           : names.substr(names.find(',') + 1)](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      try {
        take(text);
      } catch (const UsageError& error) {
        if (!std::string_view(error.what()).starts_with("must ")) throw;
        throw UsageError(fmt::format("{} is \"{}\", but {}", name, text, error.what()));
      }
    }
    return true;
  };
  return Option(app_->add_option(names, take_each, help)->type_name(value));
}

Option Arguments::flag(const std::string& names, bool& target, const std::string& help) {
  return Option(app_->add_flag_callback(names, [&target] { target = true; }, help));
}

Option Arguments::add(const Binding& binding, Json* given) {
  const Setting& setting = binding.setting();
  const std::string names =
      fmt::format("--{}", setting.name) + (setting.alias.empty() ? "" : fmt::format(",--{}", setting.alias));
  const auto take = [binding, given](const Json& value) {
    binding.set(value);
    if (given != nullptr) given->set(binding.setting().key(), value);
  };
  if (binding.type() == Binding::Type::Switch)
    return Option(app_->add_flag_callback(
        names, [take, on = binding.get().boolean()] { take(!on); }, help_for(binding)));
  Option option = custom(names, value_word(setting), help_for(binding), [=](const std::string& text) {
    take(binding.repeated() ? binding.get().push(text) : binding.parse(text));
  });
  return binding.repeated() ? option.repeated() : option;
}

void Arguments::add(const Bindings& bindings, const std::string& heading, Json* given) {
  for (const Binding& binding : bindings) {
    Option option = add(binding, given);
    if (!heading.empty()) option.group(heading);
  }
}

}  // namespace sheetlight::cli
