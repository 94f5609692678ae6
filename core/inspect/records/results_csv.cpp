#include "core/inspect/records/results_csv.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

using Row = std::vector<std::string>;

/// Holds the folder, since the file itself is replaced. Where locks are not supported it does nothing.
class FolderLock {
 public:
  explicit FolderLock(const Path& file)
      : descriptor_(
            open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ >= 0) flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() {
    if (descriptor_ >= 0) close(descriptor_);
  }

 private:
  int descriptor_;
};

std::vector<Row> parse_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  Row row(1);
  bool quoted = false;
  const auto end_row = [&] {
    if (row.size() > 1 || !row[0].empty()) rows.push_back(row);
    row.assign(1, "");
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && quoted && text.substr(i + 1).starts_with('"')) {
      row.back() += text[++i];
    } else if (c == '"' && (quoted || row.back().empty())) {
      quoted = !quoted;
    } else if (!quoted && c == separator) {
      row.emplace_back();
    } else if (!quoted && (c == '\n' || c == '\r')) {
      end_row();
    } else {
      row.back() += c;
    }
  }
  end_row();
  return rows;
}

void write_cell(std::string& out, const std::string& cell, char separator) {
  if (cell.find_first_of({separator, ';', '\t', '"', '\n', '\r'}) == std::string::npos) {
    out += cell;
    return;
  }
  out += '"';
  for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

/// An apostrophe keeps a spreadsheet from running it as a formula.
std::string as_text(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool risky = first != std::string::npos &&
                     std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
  return risky ? "'" + text : text;
}

std::vector<std::pair<std::string, std::string>> cells_of(const Inspection& inspection,
                                                          const Traceability& trace, char decimal_mark) {
  std::string failed = inspection.part_found() ? "" : "the part was not found";
  for (const std::string& name : inspection.part_found() ? inspection.failed_names() : Row()) {
    failed.append(failed.empty() ? "" : " | ").append(name);
  }
  std::vector<std::pair<std::string, std::string>> cells{{"date", trace.date},
                                                         {"serial", as_text(trace.serial)},
                                                         {"operator", as_text(trace.operator_name)},
                                                         {"result", inspection.passed() ? "pass" : "fail"},
                                                         {"failed", as_text(failed)},
                                                         {"source", as_text(trace.source)},
                                                         {"plan", as_text(inspection.plan_name)},
                                                         {"plan_hash", inspection.plan_hash},
                                                         {"rig_hash", trace.rig_hash},
                                                         {"rig_verified", as_text(trace.rig_verified)}};
  for (const ItemResult& result : inspection.items) {
    Row quantities;
    for (const Tolerance& check : result.item.checks) quantities.push_back(check.quantity);
    if (quantities.empty()) quantities.emplace_back(result.item.kind().quantities[0].key);
    for (const std::string& quantity : quantities) {
      const auto value = result.measurement.quantity(quantity);
      std::string text = value ? fmt::format("{:.{}f}", *value, quantity_unit(quantity).empty() ? 0 : 4) : "";
      std::ranges::replace(text, '.', decimal_mark);
      cells.emplace_back(as_text(result.item.name + ": " + quantity), text);
    }
  }
  return cells;
}

}  // namespace

void append_result(const Path& path, const Inspection& inspection, const Traceability& trace) {
  const FolderLock lock(path);
  std::error_code ignored;
  const std::string before = std::filesystem::is_regular_file(path, ignored) ? read_text_file(path) : "";
  const std::size_t first_separator = before.find_first_of(",;\t");
  const char separator = first_separator == std::string::npos ? ',' : before[first_separator];
  std::vector<Row> rows = parse_rows(before, separator);
  if (rows.empty()) {
    rows.emplace_back();
  } else if (std::ranges::count(rows[0], "result") == 0 || std::ranges::count(rows[0], "serial") == 0) {
    throw InputError(
        phrase("{} has no \"serial\" and \"result\" columns, so it is some other table; name a new file",
               path.string()));
  }

  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.size());
  Row& headings = rows[0];
  headings.resize(width);
  Row added;
  for (const auto& [heading, text] : cells_of(inspection, trace, separator == ';' ? ',' : '.')) {
    const auto column = static_cast<std::size_t>(std::ranges::find(headings, heading) - headings.begin());
    if (column == headings.size()) headings.push_back(heading);
    added.resize(headings.size());
    added[column] = text;
  }
  width = headings.size();
  rows.push_back(added);

  // Without the mark, Excel reads UTF-8 as the local code page.
  std::string out = "\xEF\xBB\xBF";
  for (Row& row : rows) {
    row.resize(width);
    for (std::size_t column = 0; column < width; ++column) {
      if (column > 0) out += separator;
      write_cell(out, row[column], separator);
    }
    out += "\r\n";
  }
  write_file(path, out);
}

}  // namespace sheetlight
