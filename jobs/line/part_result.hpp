#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/inspect/records/records.hpp"

namespace sheetlight {

/// One of a plan's checks on one part, with the limits that held then.
struct CheckRecord {
  std::string name;  ///< Of its measurement.
  Tolerance limits;
  std::optional<double> value;  ///< Nothing when it was not measured.
  PartVerdict verdict = PartVerdict::Invalid;
};

/// A place on a part's cloud that is to blame for its verdict.
struct PartMark {
  std::string what;
  Eigen::Vector3d place_mm = Eigen::Vector3d::Zero();
  std::vector<Polyline> outlines_mm;
};

/// All that a line says of one part. It never changes once it is told.
struct PartResult {
  std::int64_t number = 0;  ///< From 1, or on from the history's last.
  PartVerdict verdict = PartVerdict::Invalid;
  std::string grounds;              ///< Why it did not pass.
  std::vector<CheckRecord> checks;  ///< In the plan's order.
  std::vector<PartMark> marks;
  Traceability trace;
  std::string job;
  std::string plan;
  std::string plan_hash;
  bool replay = false;  ///< Its frames came from a file or the simulator, and not from a camera.

  /// Its middle: the belt's travel since the start, and across the belt.
  double position_mm = 0;
  double across_mm = 0;
  double length_mm = 0;
  std::int64_t points = 0;
  /// From its last profile to when the verdict was stored. The history does not keep it.
  double latency_ms = 0;
};

/// The verdict, grounds, checks, marks and plan of one part; its other parts are not looked at.
PartResult result_of(const Inspection& part);

/// The keys are in docs/formats/history.md.
Json to_json(const PartResult& part);

Json marks_to_json(const std::vector<PartMark>& marks);
/// Throws InputError.
std::vector<PartMark> marks_from_json(const Json& json);

}  // namespace sheetlight
