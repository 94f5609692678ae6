#include "calibration/exchange/document.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <sstream>
#include <utility>

#include <expat.h>
#include <fmt/core.h>
#include <opencv2/core.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/limits.hpp"
#include "core/base/phrase.hpp"
#include "core/base/text.hpp"

namespace sheetlight::calibration {
namespace {

// YAML's aliases let a small file unfold without end.
constexpr int kMostFields = 1'000'000;

[[noreturn]] void reject_syntax(const std::string& origin, std::string_view syntax, long line,
                                std::string_view problem) {
  throw InputError(
      phrase("{}: line {} is not valid {} ({}); save the calibration again", origin, line, syntax, problem));
}

Field from_json(const Json& json) {
  Field field;
  if (json.is_object()) {
    for (const std::string& key : json.keys()) {
      if (json.has(key)) field.children.emplace_back(from_json(json[key])).name = key;
    }
  } else if (json.is_array()) {
    for (const Json& item : json.items()) field.children.push_back(from_json(item));
  } else {
    field.text = json.is_text() ? json.text() : json.dump();
  }
  return field;
}

Field from_yaml(const YAML::Node& node, int depth, int& budget) {
  if (depth > limits::kJsonDepth || --budget < 0)
    throw YAML::Exception(node.Mark(), phrase("it nests too much"));
  Field field;
  if (node.IsScalar()) field.text = node.Scalar();
  if (!node.IsMap() && !node.IsSequence()) return field;
  for (const auto& item : node) {
    if (node.IsSequence()) {
      field.children.push_back(from_yaml(item, depth + 1, budget));
    } else {
      field.children.emplace_back(from_yaml(item.second, depth + 1, budget)).name = item.first.Scalar();
    }
  }
  return field;
}

/// YAML forbids what editors and web pages put in place of spaces and line ends.
std::string with_plain_spaces(std::string_view text) {
  const auto lines = split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
  const auto indented =
      std::ranges::find_if(lines, [](auto line) { return line.starts_with(' ') && !trim(line).empty(); });
  const std::size_t indent = indented == lines.end() ? 2 : indented->find_first_not_of(' ');
  std::string plain;
  for (std::string_view line : lines) {
    for (; line.starts_with('\t'); line.remove_prefix(1)) plain.append(std::min<std::size_t>(indent, 8), ' ');
    for (; !line.empty(); line.remove_prefix(1)) {
      const bool no_break_space = line.starts_with("\u00A0");
      if (no_break_space) line.remove_prefix(1);
      plain += no_break_space ? ' ' : line.front();
    }
    plain += '\n';
  }
  return plain;
}

Field from_storage(const cv::FileNode& node) {
  Field field{.name = node.isNamed() ? node.name() : std::string()};
  if (node.isString()) field.text = node.string();
  if (node.isInt() || node.isReal()) field.text = fmt::format("{}", node.real());
  if (!node.isMap() && !node.isSeq()) return field;
  for (const cv::FileNode& child : node) field.children.push_back(from_storage(child));
  return field;
}

/// OpenCV's own parser takes more than YAML allows, such as "PointSize:2". Nothing when it refuses too.
std::optional<Field> parse_opencv_storage(const std::string& text) {
  // It recurses at each of these without a limit. A settings file has a few hundred.
  constexpr std::ptrdiff_t kMostOpenings = 3000;
  const auto opens = [](char c) { return c == '[' || c == '{' || c == ':' || c == '-'; };
  if (!text.starts_with("%YAML") || std::ranges::count_if(text, opens) > kMostOpenings) return std::nullopt;
  try {
    const cv::FileStorage storage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    return from_storage(storage.root());
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

/// At a comma outside all brackets, yaml-cpp gives empty documents without end.
class YamlProgress final : public YAML::EventHandler {
 public:
  /// Throws YAML::Exception for a text that does so.
  static void check(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    YamlProgress progress;
    while (parser.HandleNextDocument(progress)) continue;
  }

 private:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma stands outside all brackets");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

  int start_ = -1;
};

Field parse_yaml(std::string_view text, const std::string& origin) {
  const std::string plain = with_plain_spaces(text);
  try {
    YamlProgress::check(plain);
    // OpenCV starts a document for each part that it appends, and ROS one for each message.
    Field all;
    int budget = kMostFields;
    for (const YAML::Node& document : YAML::LoadAll(plain)) {
      for (Field& field : from_yaml(document, 0, budget).children) all.children.push_back(std::move(field));
    }
    return all.children.empty() ? parse_opencv_storage(plain).value_or(all) : all;
  } catch (const YAML::Exception& error) {
    if (std::optional<Field> stored = parse_opencv_storage(plain)) return std::move(*stored);
    reject_syntax(origin, "YAML", error.mark.line + 1, error.msg);
  }
}

struct XmlReader {
  XML_Parser parser = nullptr;
  std::vector<Field> open = std::vector<Field>(1);

  static void begin(void* self, const XML_Char* name, const XML_Char** /*attributes*/) {
    auto& reader = *static_cast<XmlReader*>(self);
    reader.open.emplace_back().name = std::string_view(name) == "_" ? "" : name;
    if (reader.open.size() > limits::kJsonDepth) XML_StopParser(reader.parser, XML_FALSE);
  }
  static void end(void* self, const XML_Char* /*name*/) {
    auto& open = static_cast<XmlReader*>(self)->open;
    Field done = std::move(open.back());
    open.pop_back();
    done.text = std::string(trim(done.text));
    open.back().children.push_back(std::move(done));
  }
  static void characters(void* self, const XML_Char* text, int length) {
    static_cast<XmlReader*>(self)->open.back().text.append(text, static_cast<std::size_t>(length));
  }
};

Field parse_xml(std::string_view text, const std::string& origin) {
  // Only ASCII matters here, and Latin-1 accepts every byte whatever the file declares.
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate("ISO-8859-1"),
                                                                            XML_ParserFree);
  XmlReader reader{.parser = parser.get()};
  XML_SetUserData(parser.get(), &reader);
  XML_SetElementHandler(parser.get(), XmlReader::begin, XmlReader::end);
  XML_SetCharacterDataHandler(parser.get(), XmlReader::characters);
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK) {
    reject_syntax(origin, "XML", static_cast<long>(XML_GetCurrentLineNumber(parser.get())),
                  XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
  return std::move(reader.open.front().children.front());
}

std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

void gather_numbers(const Field& field, const std::string& label, std::vector<double>& numbers) {
  for (const Field& child : field.children) gather_numbers(child, label, numbers);
  std::string text = field.text;
  // Between spaces a comma inside a word may be a decimal comma, which must not pass as two numbers.
  const bool commas_separate = text.find('.') != std::string::npos || text.find('[') != std::string::npos;
  const std::string_view separators = commas_separate ? "[]();\t\r\n," : "[]();\t\r\n";
  std::ranges::replace_if(text, [&](char c) { return separators.find(c) != std::string_view::npos; }, ' ');
  for (std::string_view word : split(text, ' ')) {
    if (word.ends_with(',')) word.remove_suffix(1);
    if (word.empty()) continue;
    const auto number = parse_number(word);
    if (!number) {
      throw InputError(
          phrase("{} holds \"{}\", but must hold only numbers with a decimal point", label, excerpt(word)));
    }
    numbers.push_back(*number);
  }
}

}  // namespace

std::string Field::key() const {
  std::string result = to_lower(name);
  std::erase_if(result, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return result;
}

const Field* Field::child(std::initializer_list<std::string_view> keys) const {
  for (const Field& field : children) {
    if (std::ranges::find(keys, field.key()) != keys.end()) return &field;
  }
  return nullptr;
}

std::vector<const Field*> Field::descendants() const {
  std::vector<const Field*> all{this};
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const Field& field : all[i]->children) {
      if (!field.name.empty() || !field.children.empty()) all.push_back(&field);
    }
  }
  return all;
}

Field parse_document(std::string_view text, const std::string& origin) {
  const std::string_view content = trim(text);
  if (content.empty()) throw InputError(phrase("{} is empty; name a camera calibration file", origin));
  if (content.find('\0') != std::string_view::npos) {
    throw InputError(phrase("{} is not a text file; save the calibration as YAML, XML or JSON", origin));
  }
  if (content.starts_with('<')) return parse_xml(content, origin);
  if (!content.starts_with('{') && !content.starts_with('/')) return parse_yaml(text, origin);
  try {
    return from_json(Json::parse(text, origin));
  } catch (const InputError& not_json) {
    try {
      return parse_yaml(text, origin);
    } catch (const InputError&) {
      throw not_json;
    }
  }
}

std::vector<double> numbers_of(const Field& field, const std::string& origin) {
  const Field* data = field.child({"data"});
  std::vector<double> numbers;
  gather_numbers(data ? *data : field, fmt::format("{}: {}", origin, excerpt(field.name)), numbers);
  const Field* rows = field.child({"rows"});
  const Field* columns = field.child({"cols", "columns"});
  if (!rows || !columns) return numbers;
  const double stated = number_of(*rows, origin) * number_of(*columns, origin);
  const std::size_t count = data ? numbers.size() : 0;
  if (stated != static_cast<double>(count)) {
    throw InputError(phrase("{}: {} holds {} numbers, but its rows and cols say {}; save it again", origin,
                            excerpt(field.name), count, stated));
  }
  numbers.resize(count);
  return numbers;
}

double number_of(const Field& field, const std::string& origin) {
  const std::vector<double> numbers = numbers_of(field, origin);
  if (numbers.size() != 1) {
    throw InputError(
        phrase("{}: {} holds {} numbers, but must hold one", origin, excerpt(field.name), numbers.size()));
  }
  return numbers.front();
}

}  // namespace sheetlight::calibration
