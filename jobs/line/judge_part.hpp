#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/inspect/inspection.hpp"
#include "jobs/line/cutting/cut_part.hpp"

namespace sheetlight {

struct JudgedPart {
  Inspection inspection;                              ///< Without other parts.
  Eigen::Vector3d belt_mm = Eigen::Vector3d::Zero();  ///< Its place in the belt's coordinates.
};

struct Judgement {
  /// In the order in which they left the sheet: one, unless the plan found several that lie too close to cut.
  std::vector<JudgedPart> parts;
  std::shared_ptr<const PointCloud> cloud;  ///< Null when no points were kept.
};

/// The part is first moved to where the plan's anchor lies, or without one to 0 along and across the belt.
/// Any doubt about it, and anything that goes wrong, makes it invalid. Thread safe.
Judgement judge_part(const CutPart& part, const Plan& plan, Vision& vision);

/// How short the plan's part can be along the belt, however it is turned. Nothing without an anchor.
std::optional<double> least_length_mm(const Plan& plan);

}  // namespace sheetlight
