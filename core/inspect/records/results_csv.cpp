#include "core/inspect/records/results_csv.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/inspect/records/log_file.hpp"

namespace sheetlight {
namespace {

using Row = std::vector<std::string>;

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
  append_to_log(path, [&](char decimal_mark) {
    return std::vector<LogRow>{cells_of(inspection, trace, decimal_mark)};
  });
}

}  // namespace sheetlight
