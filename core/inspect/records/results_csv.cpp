#include "core/inspect/records/results_csv.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/csv.hpp"
#include "core/base/phrase.hpp"
#include "core/inspect/records/log_file.hpp"

namespace sheetlight {
namespace {

std::vector<std::pair<std::string, std::string>> cells_of(const Inspection& inspection,
                                                          const Traceability& trace, char decimal_mark) {
  std::vector<std::pair<std::string, std::string>> cells{
      {"date", trace.date},
      {"serial", csv_text(trace.serial)},
      {"operator", csv_text(trace.operator_name)},
      {"result", std::string(name_of(inspection.verdict()))},
      {"failed", csv_text(grounds_text(inspection, " | "))},
      {"source", csv_text(trace.source)},
      {"plan", csv_text(inspection.plan_name)},
      {"plan_hash", inspection.plan_hash},
      {"rig_hash", trace.rig_hash},
      {"rig_verified", csv_text(trace.rig_verified)}};
  if (inspection.part_number > 0) cells.emplace_back("part", std::to_string(inspection.part_number));
  for (const ItemResult& result : inspection.items) {
    std::vector<std::pair<std::string, std::optional<double>>> values;
    for (const CheckResult& judged : result.checks) values.emplace_back(judged.check.quantity, judged.value);
    const std::string_view main = result.item.kind().quantities[0].key;
    if (values.empty()) values.emplace_back(main, result.measurement.quantity(main));
    for (const auto& [quantity, value] : values) {
      std::string text = value ? fmt::format("{:.{}f}", *value, quantity_unit(quantity).empty() ? 0 : 4) : "";
      std::ranges::replace(text, '.', decimal_mark);
      cells.emplace_back(csv_text(result.item.name + ": " + quantity), text);
    }
  }
  return cells;
}

}  // namespace

void append_result(const Path& path, const Inspection& inspection, const Traceability& trace) {
  append_to_log(path, [&](char decimal_mark) {
    std::vector<LogRow> rows;
    for (const Inspection* part : inspection.parts()) rows.push_back(cells_of(*part, trace, decimal_mark));
    return rows;
  });
}

}  // namespace sheetlight
