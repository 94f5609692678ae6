#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.hpp"
#include "core/inspect/anchor.hpp"
#include "core/measure/measure_kind.hpp"

/// What to measure on each part, and what to accept. docs/formats/plan.md describes the file.
namespace sheetlight {

/// The newest. A plan that the first release can read is still written as version 1.
inline constexpr int kPlanVersion = 2;

/// Limits on one quantity, which count as within. At least one is set.
struct Tolerance {
  std::string quantity;  ///< The key of one that its measurement's kind gives.
  std::optional<double> nominal;
  std::optional<double> min;
  std::optional<double> max;
  /// After ISO 14253-1: a value that lies nearer to a limit than its expanded uncertainty proves nothing.
  bool guarded = false;

  [[nodiscard]] bool accepts(double value) const {
    return (!min || value >= *min) && (!max || value <= *max);
  }
  /// How far the limits lie from the nominal, when that is the same to both sides.
  [[nodiscard]] std::optional<double> even_tolerance() const;
};

struct PlanItem {
  std::string name;                  ///< Unique in its plan.
  MeasureRequest request;            ///< In the frame of the scan on which the plan was made.
  std::vector<std::string> between;  ///< The names of earlier items, one for each of its kind's ends.
  std::vector<Tolerance> checks;
  std::string note;

  [[nodiscard]] const MeasureKind& kind() const { return *request.kind; }
};

/// Which part a plan is for, as its drawing names it. Either may be empty.
struct PartDrawing {
  std::string part_number;
  std::string revision;

  bool operator==(const PartDrawing&) const = default;
};

struct Plan {
  std::string name;
  std::string note;
  std::optional<PartAnchor> anchor;  ///< Without one, every part must lie in the same place.
  std::vector<PlanItem> items;
  std::shared_ptr<const Master> master;  ///< May be null, and counts only beside an anchor.
  PartDrawing drawing;

  [[nodiscard]] bool has_checks() const;
  /// Null when there is none.
  [[nodiscard]] const PlanItem* find(std::string_view item_name) const;
};

/// Relative references are taken from `folder`. Throws InputError, also for an unknown key, since a
/// misspelt limit would otherwise pass every part.
Plan plan_from_json(const Json& json, const Path& folder = {});
Plan read_plan(const Path& path);

/// References in or under `folder` are written relative to it.
Json to_json(const Plan& plan, const Path& folder = {});
Json to_json(const PlanItem& item, const Path& folder = {});
void write_plan(const Path& path, const Plan& plan);

/// Sixteen hex digits that change with anything in the plan.
std::string plan_hash(const Plan& plan);

}  // namespace sheetlight
