#pragma once

#include <algorithm>

#include <gtest/gtest.h>

#include "core/measure/kinds/kinds.hpp"
#include "core/vision/vision.hpp"
#include "tests/measure/surfaces.hpp"

namespace sheetlight::test {

/// Negative inside a rectangle about the origin, whose corners have that radius.
inline double off_box(double x, double y, double length, double width, double radius = 0) {
  const double u = std::abs(x) - length / 2 + radius;
  const double v = std::abs(y) - width / 2 + radius;
  return std::hypot(std::max(u, 0.0), std::max(v, 0.0)) + std::min(std::max(u, v), 0.0) - radius;
}

/// A part given by its heights, turned on the table and sampled on a grid that owes nothing to the simulator.
class DrawnPart {
 public:
  DrawnPart(double turn_deg, const std::function<double(double, double)>& height, double side_mm = 40,
            double spacing_mm = 0.2, unsigned seed = 1)
      : pose_(pose_of({0.33, -0.21, 0}, turn_deg, Eigen::Vector3d::UnitZ())) {
    const Eigen::Isometry3d back = pose_.inverse();
    cloud.points_mm = Surfaces(0.01, seed)
                          .relief(side_mm, side_mm, spacing_mm,
                                  [&](double x, double y) {
                                    const Eigen::Vector3d own = back * Eigen::Vector3d(x, y, 0);
                                    return height(own.x(), own.y());
                                  })
                          .points;
  }

  [[nodiscard]] Eigen::Vector3d place(const Eigen::Vector3d& own_mm) const { return pose_ * own_mm; }
  [[nodiscard]] Measurement at(const MeasureKind& kind, const Eigen::Vector3d& own_mm,
                               const DrawingOptions& drawing = {}) const {
    return measure(cloud, {.kind = &kind, .at_mm = {place(own_mm)}, .drawing = drawing}, *vision_);
  }
  [[nodiscard]] Measurement from(const MeasureKind& kind, std::vector<Measurement> ends,
                                 const DrawingOptions& drawing = {}) const {
    return measure(cloud, {.kind = &kind, .drawing = drawing}, *vision_, {}, std::move(ends));
  }

  PointCloud cloud;

 private:
  Eigen::Isometry3d pose_;
  std::shared_ptr<Vision> vision_ = make_cpu_vision();
};

/// It must be near the truth, and state an uncertainty.
inline void expect_value(const Measurement& result, std::string_view key, double truth, double allowed) {
  SCOPED_TRACE(std::string(key));
  EXPECT_NEAR(result.quantity(key).value_or(NAN), truth, allowed) << result.failure << result.values.dump();
  EXPECT_NE(result.uncertainty(key), nullptr);
}

}  // namespace sheetlight::test
