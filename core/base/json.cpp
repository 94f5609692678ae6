#include "core/base/json.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight {
namespace {

using Node = nlohmann::ordered_json;

std::string one_line(const Node& node) { return node.dump(-1, ' ', false, Node::error_handler_t::replace); }

void append_pretty(std::string& out, const Node& node, std::size_t depth) {
  const bool flat = node.is_array() && std::none_of(node.begin(), node.end(),
                                                    [](const Node& item) { return item.is_structured(); });
  if (!node.is_structured() || node.empty()) {
    out += one_line(node);
    return;
  }
  out += node.is_array() ? '[' : '{';
  for (auto item = node.begin(); item != node.end(); ++item) {
    if (item != node.begin()) out += flat ? ", " : ",";
    if (!flat) out.append("\n").append(2 * depth + 2, ' ');
    if (node.is_object()) out.append(one_line(Node(item.key()))).append(": ");
    append_pretty(out, *item, depth + 1);
  }
  if (!flat) out.append("\n").append(2 * depth, ' ');
  out += node.is_array() ? ']' : '}';
}

std::string prefix(const std::string& origin) { return origin.empty() ? "" : origin + ": "; }

}  // namespace

Json::Json() = default;
Json::Json(bool value) : node_(std::make_shared<Node>(value)) {}
Json::Json(double value) : node_(std::make_shared<Node>(value)) {}
Json::Json(std::int64_t value) : node_(std::make_shared<Node>(value)) {}
Json::Json(std::string_view value) : node_(std::make_shared<Node>(std::string(value))) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json::Json(const Json& parent, const Node& child, std::string path)
    : node_(parent.node_, const_cast<Node*>(&child)), origin_(parent.origin_), path_(std::move(path)) {}

const Node& Json::value() const {
  static const Node kNull;
  return node_ ? *node_ : kNull;
}

Node& Json::own() {
  if (node_.use_count() != 1) node_ = std::make_shared<Node>(value());
  return *node_;
}

Json Json::object(std::initializer_list<Member> members) {
  Json result;
  result.own() = Node::object();
  for (const auto& [key, member] : members) result.set(key, member);
  return result;
}

Json Json::array(std::initializer_list<Json> items) {
  Json result;
  result.own() = Node::array();
  for (const Json& item : items) result.push(item);
  return result;
}

Json Json::parse(std::string_view text, std::string origin) {
  Json result;
  result.origin_ = std::move(origin);
  if (trim(text).empty()) throw InputError(phrase("{} is empty, but must hold JSON", result.origin_));
  std::vector<std::set<std::string>> open_objects;
  std::optional<std::string> repeated;
  const auto watch = [&](int depth, Node::parse_event_t event, const Node& node) {
    if (event == Node::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Node::parse_event_t::object_end) open_objects.pop_back();
    if (event == Node::parse_event_t::key && !open_objects.back().insert(node.get<std::string>()).second)
      repeated = node.get<std::string>();
    const bool opens =
        event == Node::parse_event_t::object_start || event == Node::parse_event_t::array_start;
    if (depth + (opens ? 1 : 0) <= limits::kJsonDepth) return true;
    throw InputError(
        phrase("{} is nested deeper than the limit of {} levels; check that it is the right file",
               result.origin_, limits::kJsonDepth));
  };
  try {
    result.own() = Node::parse(text.begin(), text.end(), watch, true, true);
  } catch (const Node::exception& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    const bool cut_short = cause.find("end of input") != std::string_view::npos ||
                           cause.find("missing closing quote") != std::string_view::npos;
    cause = cause.substr(0, cause.find(';'));
    throw InputError(
        cut_short
            ? phrase("{} is truncated or incomplete JSON: {}; mend it or restore a whole copy",
                     result.origin_, cause)
            : phrase("{} is not valid JSON: {}; mend it or restore a whole copy", result.origin_, cause));
  }
  // Only the last would count, so a limit could be lost unseen. Other programs' files are read as they mean
  // them.
  if (repeated && result.has("format") && result["format"].is_text() &&
      result["format"].text().starts_with("sheetlight-"))
    throw InputError(
        phrase("{} has the key \"{}\" twice in one object; remove one of them", result.origin_, *repeated));
  return result;
}

Json Json::read(const Path& path) { return parse(read_text_file(path, limits::kJsonBytes), path.string()); }
void Json::write(const Path& path) const { write_file(path, pretty() + '\n'); }
std::string Json::dump() const { return one_line(value()); }

std::string Json::pretty() const {
  std::string out;
  append_pretty(out, value(), 0);
  return out;
}

Json& Json::set(std::string_view key, Json value) {
  if (!is_null() && !is_object()) reject(phrase("an object"));
  Node moved = std::move(value.own());
  own()[std::string(key)] = std::move(moved);
  return *this;
}

Json& Json::push(Json value) {
  if (!is_null() && !is_array()) reject(phrase("a list"));
  Node moved = std::move(value.own());
  own().push_back(std::move(moved));
  return *this;
}

Json& Json::erase(std::string_view key) {
  if (is_object()) own().erase(std::string(key));
  return *this;
}

Json Json::without(const std::vector<std::string_view>& keys) const {
  Json rest = object();
  for (const std::string& key : this->keys()) {
    if (std::ranges::count(keys, key) == 0) rest.set(key, (*this)[key]);
  }
  return rest;
}

Json& Json::add_missing(const Json& other) {
  if (!other.is_object()) return *this;
  for (const std::string& key : other.keys()) {
    if (!has(key)) set(key, other[key]);
  }
  return *this;
}

bool Json::is_null() const { return value().is_null(); }
bool Json::is_number() const { return value().is_number(); }
bool Json::is_text() const { return value().is_string(); }
bool Json::is_array() const { return value().is_array(); }
bool Json::is_object() const { return value().is_object(); }
std::size_t Json::size() const { return value().size(); }
bool Json::operator==(const Json& other) const { return value() == other.value(); }

bool Json::has(std::string_view key) const {
  const auto found = value().find(std::string(key));
  return found != value().end() && !found->is_null();
}

std::vector<std::string> Json::keys() const {
  if (!is_object()) reject(phrase("an object"));
  std::vector<std::string> result;
  for (auto item = value().begin(); item != value().end(); ++item) result.push_back(item.key());
  return result;
}

Json Json::operator[](std::string_view key) const {
  if (!is_object()) reject(phrase("an object"));
  std::string path = fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key);
  const auto found = value().find(std::string(key));
  if (found == value().end()) throw InputError(phrase("{}{} is missing; add it", prefix(origin_), path));
  return {*this, *found, std::move(path)};
}

Json Json::at(std::size_t index) const {
  if (!is_array() || index >= size()) reject(phrase("a list of at least {} items", index + 1));
  return {*this, value()[index], fmt::format("{}[{}]", path_, index)};
}

std::vector<Json> Json::items() const {
  if (!is_array()) reject(phrase("a list"));
  std::vector<Json> result;
  for (std::size_t i = 0; i < size(); ++i) result.push_back(at(i));
  return result;
}

double Json::number() const {
  if (!is_number()) reject(phrase("a number"));
  return value().get<double>();
}

std::optional<double> Json::number_if(std::string_view key) const {
  return has(key) ? std::optional((*this)[key].number()) : std::nullopt;
}

std::int64_t Json::integer() const {
  if (!is_number() || number() != std::floor(number()) || std::abs(number()) > 9e18)
    reject(phrase("a whole number"));
  return value().get<std::int64_t>();
}

int Json::integer_in(int lowest, int highest) const {
  const std::int64_t whole = integer();
  if (whole < lowest || whole > highest) reject(phrase("from {} to {}", lowest, highest));
  return static_cast<int>(whole);
}

bool Json::boolean() const {
  if (!value().is_boolean()) reject(phrase("true or false"));
  return value().get<bool>();
}

std::string Json::text() const {
  if (!is_text()) reject(phrase("text in quotes"));
  return value().get<std::string>();
}

std::vector<double> Json::numbers(std::size_t count) const {
  if (!is_array() || (count != 0 && size() != count)) {
    reject(count == 0 ? phrase("a list of numbers") : phrase("a list of {} numbers", count));
  }
  std::vector<double> result;
  for (const Node& item : value()) {
    result.push_back(item.is_number() ? item.get<double>() : at(result.size()).number());
  }
  return result;
}

int Json::require_format(std::string_view format, int newest) const {
  if (!has("format")) {
    throw InputError(
        phrase("{}\"format\": \"{}\" is missing; check that it is the right file", prefix(origin_), format));
  }
  if ((*this)["format"] != Json(format)) (*this)["format"].reject(fmt::format("\"{}\"", format));
  const std::int64_t version = (*this)["version"].integer();
  if (version < 1) (*this)["version"].reject(phrase("1 or more"));
  if (version > newest) {
    throw InputError(
        phrase("{}version {} is newer than version {}, the newest that this program reads; update Sheetlight",
               prefix(origin_), version, newest));
  }
  return static_cast<int>(version);
}

void Json::reject(std::string_view expected) const {
  constexpr std::size_t kShownBytes = 60;
  std::string shown = value().dump(-1, ' ', true, Node::error_handler_t::replace);
  if (shown.size() > kShownBytes) shown.replace(kShownBytes, std::string::npos, "...");
  throw InputError(phrase("{}{} is {}, but must be {}", prefix(origin_),
                          path_.empty() ? phrase("the content") : path_, shown, expected));
}

}  // namespace sheetlight
