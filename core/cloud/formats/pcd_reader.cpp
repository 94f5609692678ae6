#include <bit>
#include <cmath>
#include <map>

#include <liblzf/lzf.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/formats/text_cursor.hpp"

namespace sheetlight::formats {
namespace {

struct PcdField {
  std::optional<Field> field;
  bool packed_colour = false;
  Scalar type = Scalar::Float32;
  std::size_t count = 1;

  [[nodiscard]] std::size_t bytes() const { return count * size_of(type); }
};

struct PcdHeader {
  std::vector<PcdField> fields;
  std::size_t points = 0;
  std::string encoding;
};

std::optional<Scalar> scalar_of(std::string_view kind, std::string_view size) {
  constexpr std::array<std::string_view, 10> kCodes{"i1", "u1", "i2", "u2", "i4",
                                                    "u4", "i8", "u8", "f4", "f8"};
  const auto* found = std::ranges::find(kCodes, to_lower(kind).append(size));
  if (found == kCodes.end()) return std::nullopt;
  return static_cast<Scalar>(found - kCodes.begin());
}

PcdHeader read_pcd_header(LineCursor& lines, CloudBuilder& builder) {
  std::map<std::string, std::vector<std::string_view>> entries;
  while (!entries.contains("data")) {
    if (lines.done()) builder.fail(phrase("it has no DATA line; check that it is a whole PCD file"));
    std::string_view line = lines.next();
    const std::string key = to_lower(take_word(line));
    if (key == "#") builder.comment(line);
    entries[key == "columns" ? "fields" : key] = words_of(line);
  }
  const auto word = [&](const std::string& key, std::size_t i, std::string_view otherwise) {
    return i < entries[key].size() ? entries[key][i] : otherwise;
  };
  const auto count = [&](const std::string& key, std::size_t i, std::string_view otherwise) {
    const auto value = parse_integer(word(key, i, otherwise));
    if (value && *value >= 0 && *value <= UINT32_MAX) return static_cast<std::size_t>(*value);
    builder.fail(phrase("the header's {} is {}, which is no valid count; {}", key,
                        excerpt(word(key, i, otherwise)), again()));
  };

  PcdHeader header{.encoding = to_lower(word("data", 0, ""))};
  header.points =
      entries.contains("points") ? count("points", 0, "") : count("width", 0, "") * count("height", 0, "1");
  for (std::size_t i = 0; i < entries["fields"].size(); ++i) {
    const std::string name = to_lower(word("fields", i, ""));
    const auto type = scalar_of(word("type", i, "F"), word("size", i, "4"));
    if (!type || count("count", i, "1") == 0) {
      builder.fail(phrase("the field {} has no valid TYPE, SIZE and COUNT; {}", excerpt(name), again()));
    }
    header.fields.push_back({field_named(name), (name == "rgb" || name == "rgba") && size_of(*type) == 4,
                             *type, count("count", i, "1")});
  }
  if (header.fields.empty()) builder.fail(phrase("its header lists no FIELDS; {}", again()));
  return header;
}

/// A packed colour is three columns: its bytes, from the lowest.
std::vector<FileColumn> columns_of(const PcdHeader& header) {
  std::vector<FileColumn> columns;
  for (const PcdField& field : header.fields) {
    if (!field.packed_colour) columns.push_back({field.field, field.type});
    for (int i = 0; i < 3 && field.packed_colour; ++i) columns.push_back({Field::Blue + -i, Scalar::UInt8});
  }
  return columns;
}

[[noreturn]] void refuse_claim(const PcdHeader& header, std::size_t held, const CloudBuilder& builder) {
  builder.fail(phrase("the header claims {} points, but the file is cut short and holds at most {}; {}",
                      header.points, held, again()));
}

/// Writers print a packed colour either as the integer or as the float with the same bits.
std::uint32_t colour_bits(double value) {
  const bool integer = value >= 0 && value <= UINT32_MAX && value == std::trunc(value);
  return integer ? static_cast<std::uint32_t>(value)
                 : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

void read_text(const PcdHeader& header, LineCursor& lines, CloudBuilder& builder) {
  std::size_t values = 0;
  for (const PcdField& field : header.fields) values += field.count;
  const std::size_t most = (lines.rest().size() + 1) / (2 * values);
  if (header.points > most) refuse_claim(header, most, builder);
  std::vector<FileColumn> columns = columns_of(header);
  builder.allocate(columns, header.points);

  for (std::size_t row = 0; row < header.points; ++row) {
    if (row % 65536 == 0) builder.report(row, header.points);
    std::string_view line;
    while (line.empty()) {
      if (lines.done()) refuse_claim(header, row, builder);
      line = trim(lines.next());
    }
    const auto next = [&] {
      const std::string_view word = take_word(line);
      if (const auto value = exported_number(word)) return *value;
      builder.fail(
          phrase("line {} has {} where a number belongs; {}", lines.number(), excerpt(word), again()));
    };
    auto column = columns.begin();
    for (const PcdField& field : header.fields) {
      const double value = next();
      for (std::size_t i = 1; i < field.count; ++i) next();
      for (int i = 0; i < (field.packed_colour ? 3 : 1); ++i, ++column) {
        if (!column->field) continue;
        builder.set(*column->field, row, field.packed_colour ? colour_bits(value) >> (8 * i) & 0xFF : value);
      }
    }
  }
}

/// False when it does not give exactly `size` bytes. The file states both sizes in 32 bits.
bool expand_lzf(std::string_view packed, std::size_t size, std::string& out) {
  out.resize(size);
  return !packed.empty() && lzf_decompress(packed.data(), static_cast<unsigned>(packed.size()), out.data(),
                                           static_cast<unsigned>(size)) == size;
}

void read_binary(const PcdHeader& header, std::string_view data, bool compressed, CloudBuilder& builder) {
  constexpr std::size_t kMostExpansion = 88;
  std::size_t row_bytes = 0;
  for (const PcdField& field : header.fields) row_bytes += field.bytes();
  const std::size_t most = data.size() * (compressed ? kMostExpansion : 1) / row_bytes;
  if (header.points > most) refuse_claim(header, most, builder);

  std::string expanded;
  if (compressed && header.points > 0) {
    const auto stated = [&](std::size_t at) {
      return static_cast<std::size_t>(load(&data[at], Scalar::UInt32));
    };
    const std::size_t size = header.points * row_bytes;
    if (data.size() < 8 || stated(4) != size || !expand_lzf(data.substr(8, stated(0)), size, expanded)) {
      builder.fail(phrase("its compressed data do not hold the {} points that the header claims; {}",
                          header.points, again()));
    }
    data = expanded;
  }
  std::vector<FileColumn> columns = columns_of(header);
  builder.allocate(columns, header.points);
  if (header.points == 0) return;

  // Compressed files store one field after the other instead of one point after the other.
  std::vector<Source> sources;
  const char* start = data.data();
  for (const PcdField& field : header.fields) {
    const std::size_t stride = compressed ? field.bytes() : row_bytes;
    if (!field.packed_colour) sources.push_back({start, stride, field.type});
    for (int i = 0; i < 3 && field.packed_colour; ++i) sources.push_back({start + i, stride, Scalar::UInt8});
    start += field.bytes() * (compressed ? header.points : 1);
  }
  builder.copy(columns, sources, false);
}

}  // namespace

bool looks_like_pcd(std::string_view bytes) { return bytes.starts_with("# .PCD"); }

void read_pcd(std::string_view bytes, CloudBuilder& builder) {
  LineCursor lines(bytes);
  const PcdHeader header = read_pcd_header(lines, builder);
  if (header.encoding == "ascii") {
    read_text(header, lines, builder);
  } else if (header.encoding == "binary" || header.encoding == "binary_compressed") {
    read_binary(header, lines.rest(), header.encoding != "binary", builder);
  } else {
    builder.fail(phrase("its DATA is {}, but must be ascii, binary or binary_compressed; {}",
                        excerpt(header.encoding), again()));
  }
}

}  // namespace sheetlight::formats
