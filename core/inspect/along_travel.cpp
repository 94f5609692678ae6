#include "core/inspect/along_travel.hpp"

#include "core/measure/kinds/profile_kinds.hpp"

namespace sheetlight {

void judge_along_travel(ItemResult& result) {
  Measurement& measured = result.measurement;
  if (!measured.trace) return;
  std::vector<ProfileLimit> limits;
  for (const Tolerance& check : result.item.checks) {
    if (const ProfileQuantity* quantity = described(measured.trace->shape).find(check.quantity))
      limits.push_back({quantity, check.min, check.max});
  }
  kinds::locate_failures(measured, limits);
  // No check is added for this, since a PLC counts on the plan's own.
  const std::size_t count = measured.trace->profiles.size();
  const std::size_t missing = count - measured.trace->found();
  if (missing > 0 && !limits.empty() && limits.size() == result.item.checks.size())
    measured.failure = phrase("it is missing in {} of {} sections", missing, count);
}

void tell_where_failed(const ItemResult& result, std::vector<std::string>& lines) {
  if (result.verdict() != PartVerdict::Fail) return;
  for (const std::string& place : kinds::failure_places(result.measurement))
    lines.push_back(result.item.name + ": " + place);
}

}  // namespace sheetlight
