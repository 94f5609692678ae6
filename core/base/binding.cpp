#include "core/base/binding.hpp"

#include <cmath>

#include "core/base/text.hpp"

namespace sheetlight {

namespace {

std::string range_in_words(const SettingRange& range) {
  const bool above = range.lowest == 0 && !range.zero_allowed;
  if (std::isfinite(range.lowest) && std::isfinite(range.highest)) {
    return above ? phrase("above 0 and at most {}", range.highest)
                 : phrase("from {} to {}", range.lowest, range.highest);
  }
  if (std::isfinite(range.lowest)) return above ? phrase("above 0") : phrase("{} or more", range.lowest);
  if (std::isfinite(range.highest)) return phrase("{} at most", range.highest);
  return range.zero_allowed ? phrase("a number") : phrase("a number other than 0");
}

}  // namespace

Binding::Binding(const Setting& setting, bool repeated, const Print& print, const Parse& parse)
    : setting_(&setting), optional_(true), repeated_(repeated) {
  get_ = [print, repeated] {
    const std::vector<std::string> texts = print();
    if (texts.empty()) return Json();
    return repeated ? Json::array_of(texts) : Json(texts.front());
  };
  set_ = [parse, repeated](const Json& json) {
    std::vector<std::string> texts;
    if (!json.is_null()) {
      for (const Json& item : repeated ? json.items() : std::vector{json}) texts.push_back(item.text());
    }
    parse(texts);
  };
}

Binding Binding::text(const Setting& setting, const Print& print, const Parse& parse) {
  return {setting, false, print, parse};
}

Binding Binding::texts(const Setting& setting, const Print& print, const Parse& parse) {
  return {setting, true, print, parse};
}

std::string Binding::fault_of(const Json& value) const {
  if (value.is_null() && optional_) return {};
  if (type_ == Type::Choice) {
    std::string words;
    for (const SettingChoice& choice : setting_->choices) {
      if (value == Json(choice.word)) return {};
      words.append(words.empty() ? "" : "|").append(choice.word);
    }
    return phrase("one of {}", words);
  }
  if (type_ != Type::Whole && type_ != Type::Number) return {};
  if (count_ > 0 && !(value.is_array() && value.size() == count_)) return phrase("{} numbers", count_);
  const SettingRange& range = setting_->range;
  for (const Json& item : count_ > 0 ? value.items() : std::vector{value}) {
    if (!item.is_number()) return phrase("a number");
    const double number = item.number();
    if (number < range.lowest || number > range.highest || (number == 0 && !range.zero_allowed))
      return range_in_words(range);
    if (type_ == Type::Whole && number != std::floor(number)) return phrase("a whole number");
    if (type_ == Type::Whole && std::abs(number) > whole_limit_) return phrase("within {}", whole_limit_);
  }
  return {};
}

void Binding::set(const Json& value) const {
  if (const std::string fault = fault_of(value); !fault.empty()) value.reject(fault);
  set_(value);
}

Json Binding::parse(const std::string& text) const {
  Json value = text;
  if (type_ == Type::Path && text.empty()) throw UsageError(phrase("must be a path"));
  for (const SettingChoice& choice : setting_->choices) {
    if (to_lower(choice.word) == to_lower(text)) value = choice.word;
  }
  if (count_ > 0) {
    value = Json::array_of(parse_numbers(text, count_));
  } else if (type_ == Type::Whole || type_ == Type::Number) {
    const std::optional<double> number = parse_number(text);
    if (!number) {
      throw UsageError(type_ == Type::Whole ? phrase("must be a whole number")
                                            : phrase("must be a number, written with a decimal point"));
    }
    value = *number;
  }
  if (const std::string fault = fault_of(value); !fault.empty())
    throw UsageError(phrase("must be {}", fault));
  return value;
}

void Binding::validate() const {
  const Json value = get();
  if (const std::string fault = fault_of(value); !fault.empty())
    throw UsageError(remedy("{} is {}, but must be {}", *setting_, value.dump(), fault));
}

Bindings operator+(Bindings first, const Bindings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Json save_settings(const Bindings& bindings) {
  Json json = Json::object();
  for (const Binding& binding : bindings) {
    if (Json value = binding.get(); !value.is_null()) json.set(binding.setting().key(), std::move(value));
  }
  return json;
}

void load_settings(const Json& json, const Bindings& bindings) {
  for (const Binding& binding : bindings) {
    const std::string key = binding.setting().key();
    if (!json.has(key)) continue;
    try {
      binding.set(json[key]);
    } catch (const UsageError&) {
      json[key].reject(phrase("written as {}", binding.setting().shape));
    }
  }
}

void validate_settings(const Bindings& bindings) {
  for (const Binding& binding : bindings) binding.validate();
}

std::vector<double> parse_numbers(const std::string& text, std::size_t count, char separator) {
  const std::vector<std::string_view> parts = split(text, separator);
  std::vector<double> numbers;
  for (const std::string_view part : parts) {
    if (const auto number = parse_number(part)) numbers.push_back(*number);
  }
  if (parts.size() != count || numbers.size() != count)
    throw UsageError(phrase("must be {} numbers separated by '{}'", count, separator));
  return numbers;
}

}  // namespace sheetlight
