#include <cstdlib>

#include "core/profile_tools/sections.hpp"
#include "core/profile_tools/trace.hpp"
#include "jobs/profile/live_tools.hpp"
#include "tests/drawing/gauge_plate.hpp"
#include "tests/profile_tools/drawn.hpp"
#include "tests/support/bench_scan.hpp"
#include "tests/support/files.hpp"

namespace {
/// Counts this thread's allocations.
thread_local std::int64_t tool_allocations = 0;
}  // namespace

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++tool_allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace sheetlight::test {
namespace {

TEST(LiveProfiles, NoToolAllocates) {
  const std::int64_t at_start = tool_allocations;
  std::vector<ProfileTool> tools;
  const Heights part = cap(10, 3, -15) + v_groove(8, 2, 0) + panels(2, 0.5, 0, NAN, 15);
  const auto master = std::make_shared<const std::vector<ProfilePoint>>(drawn(part));
  if (tool_allocations == at_start) GTEST_SKIP() << "a sanitizer has the allocator";
  for (const ProfileShapeInfo& shape : profile_shapes_described()) {
    tools.push_back({.shape = shape.shape, .master = master, .align = true});
    tools.push_back(
        {.shape = shape.shape, .range_mm = {{-26, 26}}, .anchor = ProfileShape::Groove, .master = master});
  }
  const Rig rig = sim::accuracy_rig();
  LiveTools live(rig, false, tools);
  for (unsigned seed = 1; seed <= 10; ++seed) {
    std::vector<ScanPoint> points;
    for (const ProfilePoint& point : drawn(part, {.stray_share = 0.01, .seed = seed}))
      points.push_back({static_cast<float>(point.x_mm), 0, static_cast<float>(point.z_mm), 0, 100, 255, {}});
    if (seed == 10) std::ranges::shuffle(points, std::mt19937(seed));
    const Profile profile{.pose = {rig.motion->cloud_from_camera(seed)}, .points = points};
    const std::int64_t before = tool_allocations;
    const std::span<const ProfileReading> readings = live.measure(profile);
    EXPECT_EQ(tool_allocations, before);
    EXPECT_TRUE(std::ranges::all_of(readings, &ProfileReading::valid));
    EXPECT_NEAR(readings[0][ProfileValue::Z].value_or(0), 43, 0.02) << "x and z are the cloud's";
  }
}

/// Two plates with a gap along y, turned about z.
sim::Simulation gap_simulation(double gap_mm, double flush_mm, double turn_deg, bool table, double reach_mm) {
  sim::Scene scene;
  scene.add({sim::Box{{-30, -30, 0}, {-gap_mm / 2, 30, 4}}})
      .add({sim::Box{{gap_mm / 2, -30, 0}, {30, 30, 4 + flush_mm}}});
  if (table) scene.add(sim::table());
  return bench_simulation(
      scene.placed(Eigen::Isometry3d(Eigen::AngleAxisd(to_radians(turn_deg), Eigen::Vector3d::UnitZ()))),
      reach_mm);
}

TEST(LiveProfiles, GapAndFlushHoldThroughTheSimulatedChain) {
  for (const auto& [gap_mm, table] :
       {std::pair(2.0, false), {2.03, true}, {2.06, false}, {1.27, true}, {3.55, true}}) {
    const sim::Simulation simulation = gap_simulation(gap_mm, 0.35, 0, table, 5);
    LiveTools tools(simulation.rig, false, {{ProfileShape::Gap}});
    ProfileTrace trace{ProfileShape::Gap};
    ScanSetup setup{
        make_cpu_backend(), {{simulation.source(), {.positioning = {.travel = 0.1}}}}, simulation.rig};
    setup.on_profile = [&](const Profile& profile) {
      trace.profiles.push_back({profile.frame, profile.pose.position, tools.measure(profile)[0]});
    };
    Scanner(setup).wait();
    ASSERT_EQ(trace.found(), 100U) << trace.usual_failure();
    const Json summary = summary_json(trace);
    EXPECT_NEAR(summary["gap_mm"].number(), gap_mm, 0.03);
    EXPECT_NEAR(summary["flush_mm"].number(), 0.35, 0.01);
    RecordProperty(fmt::format("gap_{}", gap_mm), summary.dump());
  }
}

TEST(LiveProfiles, EverySectionAcrossTheStripeShowsBothTheTableAndThePart) {
  // Under the camera's middle, the columns of each level fall into rows of their own.
  const PointCloud cloud = GaugePlate().scan(sim::Scene().add({sim::Box{{-12, -3, 0}, {12, 3, 3}}}));
  const Sections sections(cloud, {Eigen::Vector3d::UnitX(), ProfileRange{-7, 7}}, Eigen::Vector3d::Zero());
  ASSERT_GT(sections.size(), 60U);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const auto high =
        std::ranges::count_if(sections.points(i), [](const ProfilePoint& point) { return point.z_mm > 2; });
    EXPECT_GT(high, 40) << i;
    EXPECT_GT(std::ssize(sections.points(i)) - high, 40) << i;
  }
}

TEST(LiveProfiles, AGapAtAnyAngleIsCutSquare) {
  for (const double turn_deg : {20.0, 45.0, 65.0, 90.0}) {
    const PointCloud cloud =
        scan_bench(make_cpu_backend(), gap_simulation(2.03, -0.2, turn_deg, true, 8)).cloud;
    const Eigen::Vector3d along(-std::sin(to_radians(turn_deg)), std::cos(to_radians(turn_deg)), 0);
    const double middle_mm = along.x() * kBenchAsideMm;
    const ProfileTrace trace =
        trace_sections(Sections(cloud, {along, {{middle_mm - 3, middle_mm + 3}}}), {ProfileShape::Gap});
    ASSERT_GT(trace.found(), 20U) << turn_deg;
    EXPECT_EQ(trace.found(), trace.profiles.size()) << turn_deg;
    const Json summary = summary_json(trace);
    EXPECT_NEAR(summary["gap_mm"].number(), 2.03, 0.03) << turn_deg;
    EXPECT_NEAR(std::abs(summary["flush_mm"].number()), 0.2, 0.01) << turn_deg;
    RecordProperty(fmt::format("turn_{}", turn_deg), summary.dump());
    if (turn_deg == 20) {
      EXPECT_NEAR(trace_sections(Sections(cloud, {}), {ProfileShape::Gap}).skew_deg().value_or(0), -20, 1);
    }
  }
}

}  // namespace
}  // namespace sheetlight::test
