#include "acquisition/simulator/scenes.hpp"

#include <algorithm>
#include <utility>

#include "core/geometry/rig.hpp"

namespace sheetlight::sim {
namespace {

Cylinder drilled(const Hole& hole, double thickness_mm) {
  return {
      .base_mm = {hole.x_mm, hole.y_mm, -1}, .diameter_mm = hole.diameter_mm, .length_mm = thickness_mm + 2};
}

/// A 45 degree cone that meets the face at `top_mm` with a radius `width_mm` larger than the hole's.
Cylinder countersink(const Hole& hole, double top_mm, double width_mm) {
  return {.base_mm = {hole.x_mm, hole.y_mm, top_mm - width_mm},
          .diameter_mm = hole.diameter_mm,
          .length_mm = width_mm + 1,
          .taper = 1};
}

Solid demo_plate(const DemoPart& part) {
  const double x = part.length_mm / 2;
  const double y = part.width_mm / 2;
  Solid plate{.shape = Box{{-x, -y, 0}, {x, y, part.plate_height_mm}},
              .cuts = {HalfSpace{{x - part.corner_cut_mm, y, 0}, {-1, -1, 0}}}};
  for (const Hole& hole : {part.holes[0], part.holes[1], part.holes[2], part.step_hole, part.bore}) {
    plate.cuts.emplace_back(drilled(hole, part.plate_height_mm));
  }
  return plate;
}

Solid demo_step(const DemoPart& part) {
  const double left = -part.length_mm / 2;
  const double right = left + part.step_length_mm;
  const double y = part.width_mm / 2;
  const double top = part.step_height_mm;
  const double slot_x = part.step_hole.x_mm;
  const double slot_floor = top - part.slot_depth_mm;
  const auto slot_end = [&](double at_y) {
    return Cylinder{{slot_x, at_y, slot_floor}, part.slot_width_mm, part.slot_depth_mm + 1};
  };
  return {
      .shape = Box{{left, -y, part.plate_height_mm}, {right, y, top}},
      .cuts = {HalfSpace{{right - part.step_chamfer_mm, 0, top}, {-1, 0, -1}}, drilled(part.step_hole, top),
               countersink(part.step_hole, top, 2), slot_end(2), slot_end(15),
               Box{{slot_x - part.slot_width_mm / 2, 2, slot_floor},
                   {slot_x + part.slot_width_mm / 2, 15, top + 1}}}};
}

Solid demo_boss(const DemoPart& part) {
  return {.shape = Cylinder{{part.bore.x_mm, part.bore.y_mm, part.plate_height_mm},
                            part.boss_diameter_mm,
                            part.boss_height_mm - part.plate_height_mm},
          .cuts = {drilled(part.bore, part.boss_height_mm)}};
}

}  // namespace

Scene& Scene::add(Solid solid) {
  solids.push_back(std::move(solid));
  return *this;
}

Scene& Scene::add(const Scene& other) {
  solids.insert(solids.end(), other.solids.begin(), other.solids.end());
  return *this;
}

Scene Scene::placed(const Eigen::Isometry3d& new_from_old) const {
  Scene moved = *this;
  for (Solid& solid : moved.solids) solid.scene_from_solid = new_from_old * solid.scene_from_solid;
  return moved;
}

Solid table(float albedo) { return {.shape = HalfSpace{}, .surface = {.albedo = albedo}}; }

Solid belt(std::uint64_t seed, double patch_mm) {
  return {.shape = HalfSpace{}, .surface = {.texture = random_texture(seed, patch_mm)}};
}

Scene two_balls(double diameter_mm, double spacing_mm) {
  Scene scene;
  for (const double x : {-spacing_mm / 2, spacing_mm / 2}) {
    scene.add(Solid{.shape = Ball{{x, 0, diameter_mm / 2}, diameter_mm}});
  }
  return scene;
}

Scene gauge_block(double height_mm) {
  return Scene().add(Solid{.shape = Box{{-17.5, -10, 0}, {17.5, 10, height_mm}}});
}

Scene steps(int count, double rise_mm) {
  constexpr double kWidthMm = 15;
  Scene scene;
  for (int i = 0; i < count; ++i) {
    const double left = (i - count / 2.0) * kWidthMm;
    scene.add(Solid{.shape = Box{{left, -12, 0}, {left + kWidthMm, 12, (i + 1) * rise_mm}}});
  }
  return scene;
}

Scene printed_plate(double square_mm, double tilt_deg) {
  Solid plate = table(1);
  plate.surface.texture = checked_texture(square_mm, 0.2F);
  plate.scene_from_solid = Eigen::AngleAxisd(to_radians(tilt_deg), Eigen::Vector3d::UnitZ());
  return Scene().add(std::move(plate));
}

Scene dark_beside_white() {
  return Scene()
      .add({.shape = Box{{-100, -100, -1}, {0, 100, 0}}})
      .add({.shape = Box{{0, -100, -1}, {100, 100, 0}}, .surface = {.albedo = 0.036F}});
}

Scene groove() {
  Scene scene;
  for (const double side : {-1.0, 1.0}) {
    const auto [left, right] = std::minmax({0.0, 20 * side});
    scene.add({.shape = Box{{left, -12, 0}, {right, 12, 12}}, .cuts = {HalfSpace{{0, 0, 2}, {side, 0, -1}}}});
  }
  return scene;
}

Scene plate_with_holes(const std::vector<Hole>& holes, double thickness_mm) {
  Solid plate{.shape = Box{{-40, -13, 0}, {40, 13, thickness_mm}}};
  for (const Hole& hole : holes) plate.cuts.emplace_back(drilled(hole, thickness_mm));
  return Scene().add(std::move(plate));
}

Scene demo_part(const DemoPart& part) {
  Scene scene;
  scene.add(demo_plate(part)).add(demo_step(part)).add(demo_boss(part));
  for (Solid& solid : scene.solids) solid.surface = {.albedo = 0.8F, .tint = {0.55F, 0.75F, 1}};
  return scene.add(Solid{.shape = Ball{part.ball_centre_mm, part.ball_diameter_mm}});
}

}  // namespace sheetlight::sim
