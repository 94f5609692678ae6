#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/setting.hpp"

namespace sheetlight {

/// A Setting and the variable that holds its value, which must outlive this. Options list theirs in a
/// `bind_settings(options)` function, from which each front makes its flags or controls.
///
/// Values pass as JSON: null when unset, a choice as its word, several numbers as an array, and anything
/// with a syntax of its own as the text that its flag takes.
class Binding {
 public:
  enum class Type { Switch, Whole, Number, Choice, Text, Path };
  using Print = std::function<std::vector<std::string>()>;
  /// Replaces the value with what the texts say. Throws UsageError("must be ...").
  using Parse = std::function<void(const std::vector<std::string>&)>;

  /// For bool, numbers, enumerations, strings, paths, arrays of numbers, and optional ones of those.
  template <class Value>
  Binding(const Setting& setting, Value& value) : setting_(&setting) {
    describe(value);
    get_ = [&value, &setting] { return stored(value, setting); };
    set_ = [&value, &setting](const Json& json) { restore(json, value, setting); };
  }
  /// For a variable of another type, which is read and written as a `Value`.
  template <class Value>
  static Binding through(const Setting& setting, const std::function<Value()>& read,
                         const std::function<void(const Value&)>& write) {
    Value sample{};
    Binding binding(setting, sample);
    binding.get_ = [read, &setting] { return stored(read(), setting); };
    binding.set_ = [write, &setting](const Json& json) {
      Value value{};
      restore(json, value, setting);
      write(value);
    };
    return binding;
  }
  /// For a value with a syntax of its own, which is one text or none.
  static Binding text(const Setting& setting, const Print& print, const Parse& parse);
  /// The same for a flag that may be repeated.
  static Binding texts(const Setting& setting, const Print& print, const Parse& parse);

  [[nodiscard]] const Setting& setting() const { return *setting_; }
  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool optional() const { return optional_; }
  [[nodiscard]] bool repeated() const { return repeated_; }
  /// How many numbers it holds when it is an array, or 0.
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] Json get() const { return get_(); }
  /// Throws InputError, which says where `value` came from, for one of another type or out of range.
  void set(const Json& value) const;
  /// What a flag's text stands for. Throws UsageError("must be ...").
  [[nodiscard]] Json parse(const std::string& text) const;
  /// Throws UsageError when the variable is out of range.
  void validate() const;

 private:
  Binding(const Setting& setting, bool repeated, const Print& print, const Parse& parse);
  /// Empty when `value` is within the range, and otherwise what it must be.
  [[nodiscard]] std::string fault_of(const Json& value) const;

  template <class Value>
  void describe(const Value& /*value*/) {
    if constexpr (std::is_same_v<Value, bool>)
      type_ = Type::Switch;
    else if constexpr (std::is_integral_v<Value>)
      type_ = Type::Whole;
    else if constexpr (std::is_floating_point_v<Value>)
      type_ = Type::Number;
    else if constexpr (std::is_enum_v<Value>)
      type_ = Type::Choice;
    else if constexpr (std::is_same_v<Value, Path>)
      type_ = Type::Path;
    if constexpr (std::is_same_v<Value, int>) whole_limit_ = std::numeric_limits<int>::max();
  }
  template <class Value>
  void describe(const std::optional<Value>& /*value*/) {
    optional_ = true;
    describe(Value{});
  }
  template <class Number, std::size_t N>
  void describe(const std::array<Number, N>& /*value*/) {
    count_ = N;
    describe(Number{});
  }

  template <class Value>
  static Json stored(const Value& value, [[maybe_unused]] const Setting& setting) {
    if constexpr (requires { value.has_value(); })
      return value ? stored(*value, setting) : Json();
    else if constexpr (std::is_enum_v<Value>)
      return setting.choices[static_cast<std::size_t>(value)].word;
    else if constexpr (std::is_same_v<Value, Path>)
      return value.string();
    else if constexpr (requires { std::tuple_size<Value>::value; })
      return Json::array_of(value);
    else
      return value;
  }

  /// `json` has passed fault_of().
  template <class Value>
  static void restore(const Json& json, Value& value, [[maybe_unused]] const Setting& setting) {
    if constexpr (requires { value.has_value(); }) {
      json.is_null() ? value.reset() : restore(json, value.emplace(), setting);
    } else if constexpr (requires { std::tuple_size<Value>::value; }) {
      for (std::size_t i = 0; i < value.size(); ++i) restore(json.at(i), value[i], setting);
    } else if constexpr (std::is_enum_v<Value>) {
      const auto choice = std::ranges::find(setting.choices, json.text(), &SettingChoice::word);
      value = static_cast<Value>(choice - setting.choices.begin());
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = json.boolean();
    } else if constexpr (std::is_arithmetic_v<Value>) {
      value = static_cast<Value>(json.number());
    } else {
      value = json.text();
    }
  }

  const Setting* setting_;
  Type type_ = Type::Text;
  bool optional_ = false;
  bool repeated_ = false;
  std::size_t count_ = 0;
  double whole_limit_ = 1e15;  // a double still counts by one
  std::function<Json()> get_;
  std::function<void(const Json&)> set_;
};

Bindings operator+(Bindings first, const Bindings& second);

/// The values that are set, under their keys.
Json save_settings(const Bindings& bindings);
/// Sets those that `json` has; the others stay. Throws InputError.
void load_settings(const Json& json, const Bindings& bindings);
/// Throws UsageError for the first that is out of range.
void validate_settings(const Bindings& bindings);

/// Exactly `count` numbers with `separator` between them. Throws UsageError("must be ...").
std::vector<double> parse_numbers(const std::string& text, std::size_t count, char separator = ',');

}  // namespace sheetlight
