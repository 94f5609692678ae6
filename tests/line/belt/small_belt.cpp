#include "tests/line/belt/small_belt.hpp"

#include <random>
#include <utility>

#include "acquisition/recording/recorder.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/scan/scan_output.hpp"
#include "core/scan/scan_to_end.hpp"
#include "jobs/inspect/plan_run.hpp"

namespace sheetlight::test {
namespace {

constexpr double kBeltStepMm = kPitchMm / kFramesPerPart;

sim::Scene plate_of(double hole_mm, double boss_mm) {
  sim::Solid plate{.shape = sim::Box{{-15, -10, 0}, {15, 10, 3}}};
  if (hole_mm > 0) plate.cuts.emplace_back(sim::Cylinder{{7, 0, -1}, hole_mm, 5});
  return sim::Scene().add(plate).add(sim::Solid{.shape = sim::Box{{-13, -7, 3}, {-4, 5, 3 + boss_mm}}});
}

sim::Scene scene_at(const BeltLoad& load, std::int64_t part) {
  const std::optional<Flaw> flaw = load(part);
  return (flaw ? small_part(part, *flaw) : sim::Scene()).add(sim::table());
}

ScanSetup belt_scan(const sim::Simulation& belt, std::shared_ptr<FrameSource> source, std::int64_t parts) {
  return {.backend = make_cpu_backend(),
          .passes = {{std::move(source),
                      {.positioning = {.travel = kBeltStepMm}, .frame_limit = parts * kFramesPerPart}}},
          .rig = belt.rig,
          .cloud = std::make_shared<ScanCloud>()};
}

}  // namespace

BeltLoad load_of(std::vector<Flaw> flaws) {
  return [flaws = std::move(flaws)](std::int64_t part) {
    return part < std::ssize(flaws) ? std::optional(flaws[static_cast<std::size_t>(part)]) : std::nullopt;
  };
}

sim::Scene small_part(std::int64_t number, Flaw flaw) {
  std::mt19937_64 random(static_cast<std::uint64_t>(number));
  const auto within = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  const double hole_mm = (flaw == Flaw::WideHole ? 8.5 : 8) + within(0.03);
  const double boss_mm = (flaw == Flaw::LowBoss ? 2.8 : 3) + within(0.02);
  const double across_mm = within(6);
  const double along_mm = within(1);
  return plate_of(flaw == Flaw::NoHole ? 0 : hole_mm, boss_mm)
      .placed(Eigen::Translation3d(across_mm, along_mm, 0) *
              Eigen::AngleAxisd(to_radians(within(3)), Eigen::Vector3d::UnitZ()));
}

sim::Simulation small_belt(const BeltLoad& load) {
  sim::Simulation belt{
      .rig = sim::linear_rig({.width = 320,
                              .height = 64,
                              .focal_px = 1250,
                              .aim_height_mm = 3,
                              .lead_mm = kPitchMm / 2,
                              .step_mm = kBeltStepMm}),
      .options = {
          .render = {.sheet_sigma_mm = 0.3, .speckle = 0.1}, .frame_count = kFramesPerPart, .endless = true}};
  belt.options.scene_of_pass = [load](std::int64_t part) { return scene_at(load, part); };
  return belt;
}

LoopbackOptions belt_camera(const BeltLoad& load, double frames_per_s) {
  const sim::Simulation belt = small_belt(load);
  const auto picture_of = [belt, load,
                           renderer = sim::Renderer(belt.rig, belt.options.render)](std::int64_t frame) {
    return renderer.render(scene_at(load, frame / kFramesPerPart),
                           sim::shot_of(belt.rig, belt.options, frame));
  };
  LoopbackOptions camera{.pictures = {picture_of(0)}, .frames_per_s = frames_per_s};
  camera.picture_of = picture_of;
  return camera;
}

void record_belt(const Path& path, const BeltLoad& load, std::int64_t parts) {
  const sim::Simulation belt = small_belt(load);
  scan_to_end(belt_scan(belt, record(belt.source(), path, {.rig = to_json(belt.rig)}), parts), "recording",
              {});
}

Plan small_plan(bool anchored) {
  Plan plan = plan_from_json(
      Json::parse(R"({"format": "sheetlight-plan", "version": 1, "name": "Plate", "measurements": [
    {"name": "Hole", "type": "hole", "at_mm": [7, 0, 3],
     "checks": [{"quantity": "diameter_mm", "nominal": 8, "tolerance": 0.3}]},
    {"name": "Boss", "type": "step", "at_mm": [[0, -6, 3], [-8.5, -1, 6]],
     "checks": [{"quantity": "height_mm", "nominal": 3, "tolerance": 0.1}]}]})",
                  "the small plan"));
  if (!anchored) return plan;
  sim::Simulation belt = small_belt(load_of({}));
  belt.options.scene_of_pass = [](std::int64_t) { return plate_of(8, 3).add(sim::table()); };
  const ScanSetup setup = belt_scan(belt, belt.source(), 1);
  scan_to_end(setup, "scanning", {});
  anchor_plan(plan, to_point_cloud(*setup.cloud), std::nullopt, false, *setup.backend);
  return plan;
}

Job small_job(const std::string& source, bool anchored) {
  return {
      .name = "plate", .source = source, .rig = small_belt(load_of({})).rig, .plan = small_plan(anchored)};
}

}  // namespace sheetlight::test
