#pragma once

#include <cmath>

#include "acquisition/simulator/demo.hpp"
#include "acquisition/simulator/renderer.hpp"
#include "core/measure/kinds/kinds.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scanner.hpp"
#include "core/vision/vision.hpp"

namespace sheetlight::test {

/// A small plate with a slot and a hole, through the whole simulated chain: 0.1 mm a pixel and a step, at 30
/// degrees, with 20% speckle.
struct GaugePlate {
  static constexpr double kLengthMm = 24.03;
  static constexpr double kWidthMm = 15.07;
  static constexpr double kHeightMm = 3;
  static constexpr double kSlotLengthMm = 11.04;
  static constexpr double kSlotWidthMm = 4.06;
  static constexpr double kHoleMm = 5;
  /// From the plate's middle.
  static constexpr double kSlotX = -4;
  static constexpr double kSlotY = -2;
  static constexpr double kHoleX = 7;
  static constexpr double kHoleY = 2.5;

  double turn_deg = 0;
  Eigen::Vector2d shift_mm = Eigen::Vector2d::Zero();
  std::uint64_t seed = 1;
  double camera_deg = 30;
  double step_mm = 0.1;
  double defocus_px = 0;
  float table_albedo = 0.5F;
  double sheet_sigma_mm = 0.23;
  SpaceTime space_time = SpaceTime::Auto;

  [[nodiscard]] Eigen::Isometry3d pose() const {
    return Eigen::Translation3d(shift_mm.x(), shift_mm.y(), 0) *
           Eigen::AngleAxisd(to_radians(turn_deg), Eigen::Vector3d::UnitZ());
  }
  /// A place on its top.
  [[nodiscard]] Eigen::Vector3d at(double x_mm, double y_mm) const {
    return pose() * Eigen::Vector3d(x_mm, y_mm, kHeightMm);
  }

  [[nodiscard]] static sim::Scene scene() {
    constexpr double kHalfRun = (kSlotLengthMm - kSlotWidthMm) / 2;
    const auto drilled = [](double x, double y, double diameter) {
      return sim::Cylinder{{x, y, -1}, diameter, 9};
    };
    return sim::Scene().add(sim::Solid{
        .shape = sim::Box{{-kLengthMm / 2, -kWidthMm / 2, 0}, {kLengthMm / 2, kWidthMm / 2, kHeightMm}},
        .cuts = {drilled(kHoleX, kHoleY, kHoleMm), drilled(kSlotX - kHalfRun, kSlotY, kSlotWidthMm),
                 drilled(kSlotX + kHalfRun, kSlotY, kSlotWidthMm),
                 sim::Box{{kSlotX - kHalfRun, kSlotY - kSlotWidthMm / 2, -1},
                          {kSlotX + kHalfRun, kSlotY + kSlotWidthMm / 2, 9}}}});
  }

  [[nodiscard]] PointCloud scan(const sim::Scene& part = scene()) const {
    constexpr double kReachMm = 16;
    const Rig rig = sim::linear_rig(
        {.aim_height_mm = 3, .angle_deg = camera_deg, .lead_mm = kReachMm, .step_mm = step_mm});
    const sim::RenderOptions render{.region = {.x_px = 472, .y_px = 484},
                                    .width = 336,
                                    .height = 64,
                                    .sheet_sigma_mm = sheet_sigma_mm,
                                    .seed = seed,
                                    .defocus_px = defocus_px,
                                    .edge_samples = 8};
    const sim::Simulation simulation{part.placed(pose()).add(sim::table(table_albedo)),
                                     rig,
                                     {.render = render, .frame_count = std::llround(2 * kReachMm / step_mm)}};
    ScanOptions options;
    options.positioning.travel = *rig.motion->step;
    options.space_time = space_time;
    const auto cloud = std::make_shared<ScanCloud>();
    Scanner({make_cpu_backend(), {{simulation.source(), options}}, rig, cloud}).wait();
    return to_point_cloud(*cloud);
  }

  /// The frame of its top and the two edges at its lowest x and y.
  [[nodiscard]] Measurement frame(const PointCloud& cloud, Vision& vision) const {
    return measure(cloud, {&kinds::frame()}, vision, {},
                   {measure(cloud, {.kind = &kinds::plane(), .at_mm = {at(0, 4)}}, vision),
                    measure(cloud, {.kind = &kinds::line(), .at_mm = {at(5, 0.7 - kWidthMm / 2)}}, vision),
                    measure(cloud, {.kind = &kinds::line(), .at_mm = {at(0.7 - kLengthMm / 2, 3)}}, vision)});
  }

  /// Of a feature that is drawn at that place from the plate's middle.
  [[nodiscard]] static Measurement position(const Measurement& frame, const Measurement& feature, double x_mm,
                                            double y_mm, Vision& vision) {
    return measure({},
                   {.kind = &kinds::position(),
                    .drawing = {.nominal_mm = {{x_mm + kLengthMm / 2, y_mm + kWidthMm / 2}}}},
                   vision, {}, {frame, feature});
  }
};

}  // namespace sheetlight::test
