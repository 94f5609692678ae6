#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "core/base/files.hpp"

namespace sheetlight {

/// A JSON value that keeps its keys in order and knows where it came from, so that a wrong one throws
/// an InputError such as "rig.json: camera.fx is "a", but must be a number". Copies are independent.
///
///   Json report = Json::object({{"points", 12}, {"min_mm", Json::array_of(box.min())}});
///   const double fx = Json::read(path)["camera"]["fx"].number();
class Json {
 public:
  using Member = std::pair<std::string_view, Json>;

  Json();  ///< null
  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  Json(std::string_view value);
  Json(const char* value) : Json(std::string_view(value)) {}
  Json(const std::string& value) : Json(std::string_view(value)) {}
  template <class Integer>
    requires std::is_integral_v<Integer>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json object(std::initializer_list<Member> members = {});
  static Json array(std::initializer_list<Json> items = {});
  /// From any range of numbers, strings or Json values; an Eigen vector is one.
  template <class Range>
  static Json array_of(const Range& range) {
    Json result = array();
    for (const auto& item : range) result.push(item);
    return result;
  }

  /// Accepts a byte-order mark and comments, and refuses nesting beyond limits::kJsonDepth.
  /// `origin` starts each error message.
  static Json parse(std::string_view text, std::string origin);
  static Json read(const Path& path);
  /// Replaces the file atomically.
  void write(const Path& path) const;
  /// One line, or indented with arrays of numbers kept on one line. Invalid UTF-8 is replaced.
  [[nodiscard]] std::string dump() const;
  [[nodiscard]] std::string pretty() const;

  /// Adds or replaces a key. A null value becomes an object or an array first.
  Json& set(std::string_view key, Json value);
  Json& push(Json value);
  Json& erase(std::string_view key);
  /// Sets the key only when there is a value.
  template <class Value>
  Json& set_if(std::string_view key, const std::optional<Value>& value) {
    return value ? set(key, *value) : *this;
  }
  /// These two carry the keys that a reader does not know through a rewrite. The first copies an object
  /// less the known keys; the second adds those keys of `other`, which may be null, that this one lacks.
  [[nodiscard]] Json without(const std::vector<std::string_view>& keys) const;
  Json& add_missing(const Json& other);

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_object() const;
  /// Whether this is an object with `key`, and its value is not null.
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// Each of these throws InputError when the value is missing or of another kind.
  [[nodiscard]] Json operator[](std::string_view key) const;
  [[nodiscard]] Json at(std::size_t index) const;
  [[nodiscard]] std::vector<Json> items() const;
  [[nodiscard]] double number() const;
  /// The number under `key`, or nothing when the key is absent or null.
  [[nodiscard]] std::optional<double> number_if(std::string_view key) const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] int integer_in(int lowest, int highest) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string text() const;
  /// Exactly `count` numbers, or any number of them when it is 0.
  [[nodiscard]] std::vector<double> numbers(std::size_t count = 0) const;

  /// Checks the "format" key, refuses a "version" above `newest` by number, and returns the version.
  int require_format(std::string_view format, int newest) const;

  /// Throws "ORIGIN: PATH is VALUE, but must be `expected`".
  [[noreturn]] void reject(std::string_view expected) const;

  bool operator==(const Json& other) const;

 private:
  Json(const Json& parent, const nlohmann::ordered_json& child, std::string path);
  [[nodiscard]] const nlohmann::ordered_json& value() const;
  nlohmann::ordered_json& own();

  std::shared_ptr<nlohmann::ordered_json> node_;  // shared with copies and parents until it is changed
  std::string origin_;
  std::string path_;
};

}  // namespace sheetlight
