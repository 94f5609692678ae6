#include "acquisition/simulator/demo.hpp"

namespace sheetlight::sim {

Simulation demo_simulation(const DemoPart& part) {
  const RenderOptions render{
      .region = {.y_px = 384}, .height = 320, .laser_level = 210, .sheet_sigma_mm = 0.16, .speckle = 0.12};
  return {demo_part(part).add(table()), demo_rig(), {.name = "demo", .render = render, .frames_per_s = 64}};
}

Simulation accuracy_simulation() {
  return {two_balls(), accuracy_rig(), {.render = {.region = {.y_px = 412}, .height = 200}}};
}

Simulation turntable_simulation() {
  Scene scene;
  scene.add(Solid{.shape = Ball{{18, 0, 12.7}, 25.4}}).add(Solid{.shape = Box{{-26, -10, 0}, {-6, 10, 30}}});
  return {scene, turntable_rig(), {.frame_count = 360}};
}

std::shared_ptr<FrameSource> make_demo_source(bool paced) {
  Simulation demo = demo_simulation();
  demo.options.paced = paced;
  return demo.source();
}

}  // namespace sheetlight::sim
