#include <cmath>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

struct Property {
  std::string name;
  Scalar type = Scalar::Float32;
  std::optional<Scalar> length_type;  // of a list
};

struct Element {
  std::string name;
  std::size_t count = 0;
  std::vector<Property> properties;

  [[nodiscard]] bool has_lists() const {
    return std::ranges::any_of(properties, [](const Property& p) { return p.length_type.has_value(); });
  }
  /// Every list is taken as empty, and every value in text as one digit and a space.
  [[nodiscard]] std::size_t least_row_bytes(bool ascii) const {
    std::size_t bytes = 0;
    for (const Property& p : properties) bytes += ascii ? 2 : size_of(p.length_type.value_or(p.type));
    return bytes;
  }
};

struct PlyHeader {
  bool ascii = false;
  bool big_endian = false;
  std::vector<Element> elements;
};

std::optional<Scalar> scalar_named(std::string_view name) {
  constexpr std::array<std::array<std::string_view, 2>, 10> kNames{{{"char", "int8"},
                                                                    {"uchar", "uint8"},
                                                                    {"short", "int16"},
                                                                    {"ushort", "uint16"},
                                                                    {"int", "int32"},
                                                                    {"uint", "uint32"},
                                                                    {"int64", "int64"},
                                                                    {"uint64", "uint64"},
                                                                    {"float", "float32"},
                                                                    {"double", "float64"}}};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i][0] || name == kNames[i][1]) return static_cast<Scalar>(i);
  }
  return std::nullopt;
}

std::optional<Property> property_of(const std::vector<std::string_view>& words) {
  const bool list = words.size() >= 5 && words[1] == "list";
  if (words.size() < 3) return std::nullopt;
  const auto type = scalar_named(words[list ? 3 : 1]);
  const auto length_type = list ? scalar_named(words[2]) : std::nullopt;
  if (!type || (list && !length_type)) return std::nullopt;
  return Property{std::string(words[list ? 4 : 2]), *type, length_type};
}

PlyHeader read_ply_header(LineCursor& lines, CloudBuilder& builder) {
  PlyHeader header;
  bool has_format = false;
  lines.next();
  while (!lines.done()) {
    const std::string_view line = lines.next();
    const std::string lower = to_lower(line);
    const auto words = words_of(lower);
    const auto refuse = [&](std::string_view why) {
      builder.fail(phrase("line {} of the header, {}, {}; {}", lines.number(), excerpt(line), why, again()));
    };
    if (words.empty()) continue;
    if (words[0] == "end_header") {
      if (!has_format) refuse(phrase("comes before any format line"));
      return header;
    }
    if (words[0] == "format" && words.size() >= 2) {
      header.ascii = words[1] == "ascii";
      header.big_endian = words[1] == "binary_big_endian";
      has_format = header.ascii || header.big_endian || words[1] == "binary_little_endian";
      if (!has_format) refuse(phrase("names no known format"));
    } else if (words[0] == "element") {
      const std::int64_t count = words.size() == 3 ? parse_integer(words[2]).value_or(-1) : -1;
      if (count < 0) refuse(phrase("has no valid count"));
      header.elements.push_back({std::string(words[1]), static_cast<std::size_t>(count), {}});
    } else if (words[0] == "comment") {
      builder.comment(trim(line).substr(words[0].size()));
    } else if (words[0] == "property") {
      const auto property = property_of(words);
      if (!property || header.elements.empty()) refuse(phrase("is not a valid property"));
      header.elements.back().properties.push_back(*property);
    }
  }
  builder.fail(phrase("the header has no end_header line, so the file is cut short; {}", again()));
}

void check_claims(const PlyHeader& header, std::size_t body_bytes, const CloudBuilder& builder) {
  std::size_t left = body_bytes + (header.ascii ? 1 : 0);
  for (const Element& element : header.elements) {
    const std::size_t row = element.least_row_bytes(header.ascii);
    if (row > 0 && element.count > left / row) {
      builder.fail(
          phrase("the header claims {} {} entries, but the file is cut short and holds at most {}; {}",
                 element.count, excerpt(element.name), left / row, again()));
    }
    left -= element.count * row;
  }
}

/// The values after the header, one by one.
class Body {
 public:
  Body(const PlyHeader& header, const LineCursor& lines, std::string_view bytes, CloudBuilder& builder)
      : header_(header), lines_(lines), bytes_(bytes), builder_(builder) {}

  void read(const Element& element, bool as_points) {
    element_ = &element;
    std::vector<FileColumn> columns;
    for (const Property& p : element.properties) {
      columns.push_back({as_points && !p.length_type ? field_named(p.name) : std::nullopt, p.type});
    }
    if (as_points) builder_.allocate(columns, element.count);
    if (element.properties.empty()) return;
    if (header_.ascii || element.has_lists()) {
      read_rows(columns);
    } else {
      read_block(columns, as_points);
    }
  }

  [[nodiscard]] bool has_more() const {
    return (header_.ascii ? lines_.rest() : bytes_).find_first_not_of(std::string_view(" \t\r\n\0\x1A", 6)) !=
           std::string_view::npos;
  }

 private:
  [[noreturn]] void cut_short() const {
    builder_.fail(phrase("the file is cut short at {} entry {} of the {} that the header claims; {}",
                         excerpt(element_->name), row_ + 1, element_->count, again()));
  }

  void read_block(std::span<const FileColumn> columns, bool as_points) {
    const std::size_t stride = element_->least_row_bytes(false);
    row_ = bytes_.size() / stride;
    if (row_ < element_->count) cut_short();
    if (as_points && element_->count > 0) {
      std::vector<Source> sources;
      const char* data = bytes_.data();
      for (const FileColumn& column : columns) {
        sources.push_back({data, stride, column.type});
        data += size_of(column.type);
      }
      builder_.copy(columns, sources, header_.big_endian);
    }
    bytes_.remove_prefix(stride * element_->count);
  }

  void read_rows(std::span<const FileColumn> columns) {
    const bool strips = element_->name == "tristrips";
    const auto corners = std::ranges::find_if(element_->properties, [&](const Property& p) {
      return p.length_type && (strips || element_->name == "face") && p.name.starts_with("vertex_ind");
    });
    for (row_ = 0; row_ < element_->count; ++row_) {
      if (row_ % 65536 == 0) builder_.report(row_, element_->count);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Property& property = element_->properties[i];
        if (!property.length_type) {
          const double value = next(property.type);
          if (columns[i].field) builder_.set(*columns[i].field, row_, value);
        } else if (&property == std::to_address(corners)) {
          read_list(property, true);
          strips ? add_strips() : builder_.add_polygon(list_);
        } else {
          read_list(property, false);
        }
      }
      if (!take_word(line_).empty()) {
        builder_.fail(phrase("line {} does not have the values that the header lists for a {}; {}",
                             lines_.number(), excerpt(element_->name), again()));
      }
    }
  }

  void read_list(const Property& property, bool keep) {
    list_.clear();
    const std::int64_t length = next_integer(*property.length_type);
    if (length < 0) builder_.fail(phrase("a list has the length {}; {}", length, again()));
    for (std::int64_t i = 0; i < length; ++i) {
      if (keep) {
        list_.push_back(next_integer(property.type));
      } else {
        next(property.type);
      }
    }
  }

  void add_strips() {
    std::size_t run = 0;
    for (std::size_t i = 0; i < list_.size(); ++i) {
      run = list_[i] < 0 ? 0 : run + 1;
      if (run < 3) continue;
      std::array corners{list_[i - 2], list_[i - 1], list_[i]};
      if (run % 2 == 0) std::swap(corners[0], corners[1]);
      const bool joint = corners[0] == corners[1] || corners[1] == corners[2] || corners[0] == corners[2];
      if (!joint) builder_.add_polygon(corners);
    }
  }

  double next(Scalar type) {
    if (!header_.ascii) {
      const std::size_t size = size_of(type);
      if (bytes_.size() < size) cut_short();
      const double value = load(&bytes_.front(), type, header_.big_endian);
      bytes_.remove_prefix(size);
      return value;
    }
    std::string_view word = take_word(line_);
    while (word.empty()) {
      if (lines_.done()) cut_short();
      line_ = lines_.next();
      word = take_word(line_);
    }
    if (const auto value = exported_number(word)) return *value;
    builder_.fail(
        phrase("line {} has {} where a number belongs; {}", lines_.number(), excerpt(word), again()));
  }

  std::int64_t next_integer(Scalar type) {
    const double value = next(type);
    if (std::abs(value) < 1e15 && value == std::trunc(value)) return static_cast<std::int64_t>(value);
    builder_.fail(phrase("{} entry {} has {} where a whole number belongs; {}", excerpt(element_->name),
                         row_ + 1, value, again()));
  }

  const PlyHeader& header_;
  LineCursor lines_;
  std::string_view line_;
  std::string_view bytes_;
  CloudBuilder& builder_;
  const Element* element_ = nullptr;
  std::size_t row_ = 0;
  std::vector<std::int64_t> list_;
};

}  // namespace

bool looks_like_ply(std::string_view bytes) {
  return to_lower(trim(LineCursor(bytes.substr(0, 16)).next())) == "ply";
}

void read_ply(std::string_view bytes, CloudBuilder& builder) {
  if (!looks_like_ply(bytes)) {
    builder.fail(phrase("it starts with {} instead of \"ply\"; check that it is a PLY file",
                        excerpt(LineCursor(bytes).next())));
  }
  LineCursor lines(bytes);
  const PlyHeader header = read_ply_header(lines, builder);
  // Where lines end in a lone CR, a first byte of data that happens to be LF is not part of the header.
  const bool lone_cr = bytes[3] == '\r' && bytes[4] != '\n';
  const std::string_view data =
      bytes.substr(lines.offset() - (lone_cr && bytes[lines.offset() - 1] == '\n' ? 1 : 0));
  check_claims(header, data.size(), builder);

  const auto points = std::ranges::find(header.elements, "vertex", &Element::name);
  if (points == header.elements.end())
    builder.fail(phrase("it has no vertex element; export it with its points"));
  Body body(header, lines, data, builder);
  for (const Element& element : header.elements) body.read(element, &element == &*points);
  if (body.has_more()) builder.warn(phrase("it holds more than its header lists, and the rest was not read"));
}

}  // namespace sheetlight::formats
