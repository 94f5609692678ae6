#include "acquisition/simulator/demo.hpp"

#include "acquisition/simulator/render/random.hpp"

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

Scene made_demo_part(std::int64_t number, bool bad) {
  Random random(static_cast<std::uint64_t>(number));
  const auto within = [&](double most) { return number == 0 ? 0 : random.between(-most, most); };
  DemoPart part;
  for (Hole& hole : part.holes) hole.diameter_mm += within(0.02);
  part.bore.diameter_mm += within(0.02);
  part.step_height_mm += within(0.01);
  part.boss_height_mm += within(0.01);
  part.ball_diameter_mm += within(0.01);
  if (bad && number % 3 == 0) part.holes[0].diameter_mm += 0.3;
  if (bad && number % 3 == 1) part.step_height_mm += 0.2;
  if (bad && number % 3 == 2) part.ball_diameter_mm -= 0.2;
  Eigen::Isometry3d table_from_part(Eigen::AngleAxisd(to_radians(within(2)), Eigen::Vector3d::UnitZ()));
  table_from_part.translation().x() = within(2);
  table_from_part.translation().y() = within(1);
  return demo_part(part).placed(table_from_part).add(table());
}

Simulation demo_belt(int bad_every) {
  Simulation belt = demo_simulation();
  belt.options.name = "demo:belt";
  belt.options.endless = true;
  belt.options.scene_of_pass = [bad_every](std::int64_t number) {
    return made_demo_part(number, is_bad_on_belt(number, bad_every));
  };
  return belt;
}

std::shared_ptr<FrameSource> make_demo_source(bool paced, Demo demo) {
  Simulation simulation = demo_belt(demo == Demo::Belt ? 5 : demo == Demo::BadPart ? 1 : 0);
  simulation.options.paced = paced;
  if (demo != Demo::Belt) {
    simulation.options.name = demo == Demo::Part ? "demo" : "demo:bad";
    simulation.options.endless = false;
  }
  return simulation.source();
}

}  // namespace sheetlight::sim
