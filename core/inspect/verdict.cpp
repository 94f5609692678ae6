#include <algorithm>
#include <cmath>

#include "core/base/phrase.hpp"
#include "core/inspect/along_travel.hpp"
#include "core/inspect/inspection.hpp"

namespace sheetlight {
namespace {

/// Of the quantity itself, not of its extremes.
CheckResult as_measured(const Tolerance& check, const Measurement& measured) {
  CheckResult result{check, measured.quantity(check.quantity)};
  result.doubted = std::ranges::any_of(measured.doubts,
                                       [&](const Doubt& doubt) { return doubt.bears_on(check.quantity); });
  if (const ValueUncertainty* known = measured.uncertainty(check.quantity)) result.uncertainty = *known;
  return result;
}

}  // namespace

std::string_view name_of(PartVerdict verdict) {
  return verdict == PartVerdict::Pass ? "pass" : verdict == PartVerdict::Fail ? "fail" : "invalid";
}

bool CheckResult::in_guard_band() const {
  if (!check.guarded || !value || quantity_unit(check.quantity).empty()) return false;
  const auto near = [&](const std::optional<double>& limit) {
    return limit && std::abs(*value - *limit) < uncertainty->expanded();
  };
  return !uncertainty || near(check.min) || near(check.max);
}

PartVerdict CheckResult::verdict() const {
  if (in_guard_band()) return PartVerdict::Invalid;
  if (value && !check.accepts(*value)) return PartVerdict::Fail;
  return value && !doubted ? PartVerdict::Pass : PartVerdict::Invalid;
}

PartVerdict ItemResult::verdict() const {
  // An item without limits is only told, unless it is missing.
  if (measurement.doubted_wholly() && (!checks.empty() || !measurement.ok())) return PartVerdict::Invalid;
  PartVerdict worst = measurement.ok() ? PartVerdict::Pass : PartVerdict::Fail;
  for (const CheckResult& check : checks) worst = std::max(worst, check.verdict());
  return worst;
}

std::string ItemResult::doubt() const {
  if (verdict() != PartVerdict::Invalid) return {};
  for (const Doubt& each : measurement.doubts) {
    if (each.quantities.empty() || std::ranges::any_of(item.checks, [&](const Tolerance& check) {
          return each.bears_on(check.quantity);
        }))
      return each.why;
  }
  if (const auto near = std::ranges::find_if(checks, &CheckResult::in_guard_band); near != checks.end()) {
    const std::string label = item.kind().quantity(near->check.quantity).label.text();
    return near->uncertainty ? phrase("{} lies within its uncertainty of a limit", label)
                             : phrase("{} is guarded, but its uncertainty is not known", label);
  }
  const auto unseen = std::ranges::find_if(checks, [](const CheckResult& check) { return !check.value; });
  return phrase("{} was not seen", item.kind().quantity(unseen->check.quantity).label.text());
}

CheckResult ItemResult::reading(std::string_view quantity) const {
  const auto judged =
      std::ranges::find_if(checks, [&](const CheckResult& each) { return each.check.quantity == quantity; });
  return judged != checks.end() ? *judged : as_measured({.quantity = std::string(quantity)}, measurement);
}

ItemResult judge(PlanItem item, Measurement measurement) {
  ItemResult result{std::move(item), std::move(measurement), {}};
  const Measurement& measured = result.measurement;
  for (const Tolerance& check : result.item.checks) {
    CheckResult& judged = result.checks.emplace_back(as_measured(check, measured));
    for (const std::string_view key : result.item.kind().quantity(check.quantity).extremes) {
      CheckResult extreme = judged;
      extreme.value = measured.quantity(key);
      if (const ValueUncertainty* own = measured.uncertainty(key); own != nullptr && judged.uncertainty)
        extreme.uncertainty = {own->key, own->scan, own->bias, judged.uncertainty->calibration};
      if (judged.value && extreme.value && extreme.verdict() > judged.verdict()) judged = extreme;
    }
  }
  judge_along_travel(result);
  return result;
}

PartVerdict Inspection::verdict() const {
  if (!doubts.empty()) return PartVerdict::Invalid;
  PartVerdict worst = part_found() && faults.empty() ? PartVerdict::Pass : PartVerdict::Fail;
  for (const ItemResult& result : items) worst = std::max(worst, result.verdict());
  return worst;
}

std::vector<std::string> Inspection::failed_names() const {
  std::vector<std::string> names;
  if (!doubts.empty()) return names;
  for (const ItemResult& result : items) {
    if (result.verdict() == PartVerdict::Fail) names.push_back(result.item.name);
  }
  if (names.empty() && !faults.empty()) names.push_back(phrase("Whole part"));
  return names;
}

std::vector<std::string> Inspection::reasons() const {
  std::vector<std::string> lines;
  for (const Finding& finding : doubts.empty() ? faults : doubts) lines.push_back(finding.what);
  if (!doubts.empty()) return lines;
  if (!part_found()) {
    return {phrase("the part was not found; only {:.0f}% of its surface matches the plan's",
                   100 * pose->matched_share)};
  }
  for (const ItemResult& result : items) {
    if (result.verdict() == PartVerdict::Invalid) lines.push_back(result.item.name + ": " + result.doubt());
    tell_where_failed(result, lines);
  }
  return lines;
}

std::vector<const Inspection*> Inspection::parts() const {
  std::vector<const Inspection*> all{this};
  for (const Inspection& other : other_parts) all.push_back(&other);
  std::ranges::sort(all, {}, &Inspection::part_number);
  return all;
}

const ItemResult* Inspection::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(items, [&](const ItemResult& result) { return result.item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

void Inspection::doubt_scan(const std::string& why) {
  doubts.insert(doubts.begin(), {why, std::nullopt});
  for (Inspection& other : other_parts) other.doubts.insert(other.doubts.begin(), {why, std::nullopt});
}

}  // namespace sheetlight
