#include "tests/rigs/kinds/ball_pass.hpp"

#include <array>

#include "acquisition/simulator/demo.hpp"
#include "core/measure/shapes.hpp"
#include "core/scan/placing/trajectory.hpp"
#include "core/scan/scan_to_end.hpp"
#include "tests/calibration/studio/props.hpp"

namespace sheetlight::test {

BallPass::BallPass(Rig truth, int frames)
    : truth_(std::move(truth)), step_((turns() ? 360.0 : 32.0) / frames) {
  const sim::Scene scene =
      turns() ? sim::Scene().add(sim::Solid{.shape = sim::Ball{{5, 0, kBallMm / 2}, kBallMm}})
              : sim::two_balls();
  sim::SourceOptions options{.frame_count = frames, .step = step_};
  if (!turns()) options.render = {.region = {.y_px = 300}, .height = 400};
  options.render = options.render.with_real_optics();
  const std::shared_ptr<FrameSource> source = sim::make_simulated_source(scene, truth_, options);
  take_ = Take::of(*source);
  info_ = source->info();
}

double BallPass::error_mm(const Rig& rig) const {
  ScanOptions options{.positioning = {.travel = step_, .overrides_source = true}};
  if (rig.robot) {
    PoseTable table{.flange_from_camera = rig.robot->flange_from_camera};
    for (int i = 0; i < std::ssize(take_.frames); ++i)
      table.base_from_flange.push_back(
          (true_flange_from_camera() * sim::camera_from_scene(truth_, step_ * i)).inverse());
    options.poses = std::make_shared<PoseTable>(std::move(table));
  }
  const auto source =
      std::make_shared<ScriptedSource>([this](std::int64_t call) { return take_.delivery(call); }, info_);
  const auto cloud = std::make_shared<ScanCloud>();
  scan_to_end({.backend = make_cpu_backend(), .passes = {{source, options}}, .rig = rig, .cloud = cloud}, {},
              {});
  std::array<std::vector<Eigen::Vector3f>, 2> balls;
  cloud->visit(0, [&](const Profile& profile) {
    for (const ScanPoint& point : profile.points)
      balls[turns() || point.x_mm < 0 ? 0 : 1].emplace_back(point.x_mm, point.y_mm, point.z_mm);
  });
  const double first_mm = fit_sphere(balls[0]).diameter_mm - kBallMm;
  const double second_mm = turns() ? 0 : fit_sphere(balls[1]).diameter_mm - kBallMm;
  return std::abs(first_mm) > std::abs(second_mm) ? first_mm : second_mm;
}

}  // namespace sheetlight::test
