#pragma once

#include "core/inspect/records/records.hpp"
#include "core/scan/backend.hpp"
#include "jobs/inspect/plan_run.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/files.hpp"

#define EXPECT_VERDICT(inspection, expected) \
  EXPECT_TRUE(::sheetlight::test::has_verdict(inspection, expected))

/// Small parts as heights over a table, and plans for them.
namespace sheetlight::test {

using Relief = std::function<double(double, double)>;

inline testing::AssertionResult has_verdict(const Inspection& inspection, PartVerdict expected) {
  return testing::AssertionResult(inspection.verdict() == expected) << to_text(inspection);
}

/// 20 mm wide and 4 mm high, with a hole off its centre.
inline Relief plate(double hole_mm = 5, double length_mm = 30) {
  return [=](double x, double y) {
    return std::abs(x) < length_mm / 2 && std::abs(y) < 10 && std::hypot(x - 8, y - 3) > hole_mm / 2 ? 4.0
                                                                                                     : 0.0;
  };
}

inline Relief disc(double at_x, double at_y, double radius_mm, double height_mm) {
  return [=](double x, double y) { return std::hypot(x - at_x, y - at_y) < radius_mm ? height_mm : 0; };
}

inline Relief with(const Relief& part, const Relief& change) {
  return [=](double x, double y) { return part(x, y) + change(x, y); };
}

inline PointCloud on_table(const Relief& part, double turn_deg = 0, unsigned seed = 1) {
  const Eigen::Isometry3d part_from_scan = pose_of({0, 0, 0}, -turn_deg, {0, 0, 1});
  const auto turned = [&](double x, double y) {
    const Eigen::Vector3d place = part_from_scan * Eigen::Vector3d(x, y, 0);
    return part(place.x(), place.y());
  };
  return {.points_mm = Surfaces(0.015, seed).relief(46, 42, 0.25, turned).points};
}

inline Plan plan_of(const std::string& items) {
  return plan_from_json(Json::parse(
      R"({"format": "sheetlight-plan", "version": 1, "measurements": [)" + items + "]}", "plan.json"));
}

/// As a file would give it back.
inline Plan taught(const std::string& items, const PointCloud& master) {
  Plan plan = plan_of(items);
  anchor_plan(plan, master, std::nullopt, false, *make_cpu_backend());
  return plan_from_json(to_json(plan));
}

inline Inspection judged(const PointCloud& cloud, const Plan& plan) {
  return inspect(cloud, plan, *make_cpu_backend()->make_vision());
}

}  // namespace sheetlight::test
