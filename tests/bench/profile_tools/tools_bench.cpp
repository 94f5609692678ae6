#include <ctime>

#include <malloc.h>

#include "acquisition/simulator/rigs.hpp"
#include "core/base/quantile.hpp"
#include "core/profile_tools/descriptions.hpp"
#include "jobs/profile/live_tools.hpp"
#include "tests/bench/bench.hpp"
#include "tests/profile_tools/drawn.hpp"

namespace sheetlight::bench {
namespace {

std::size_t heap_bytes_in_use() { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; }

/// A ball, a groove, a bead and a gap on one tilted plate, with noise and strays.
void profile_tools(Session& session) {
  using namespace test;
  constexpr unsigned kProfiles = 500;
  constexpr double kTargetPerS = 5000;
  const Heights part = cap(20, 2, -42) + v_groove(8, 3, -14) + cap(16, 1.5, 12) + panels(2, 0.4, 0, NAN, 36) +
                       cap(12, 1.9, 52);
  const Rig rig = sim::accuracy_rig();
  for (const int width_px : {1280, 2048}) {
    std::vector<std::vector<ScanPoint>> profiles(kProfiles);
    for (unsigned seed = 0; seed < kProfiles; ++seed) {
      for (const ProfilePoint& point : drawn(part, {64, 128.0 / width_px, 0.015, 2, 0.005, 0, 0, seed}))
        profiles[seed].push_back(
            {static_cast<float>(point.x_mm), 0, static_cast<float>(point.z_mm), 0, 100, 255, {}});
    }
    const auto time_tools = [&](const std::string& work, const std::vector<ProfileTool>& tools, bool judged) {
      LiveTools live(rig, false, tools);
      Profile profile{.pose = {rig.motion->cloud_from_camera(0)}};
      std::size_t found = 0;
      std::size_t grown_bytes = 0;
      profile.points = profiles[0];
      live.measure(profile);
      // By the processor's clock, so that other work on the machine does not count.
      std::vector<double> runs_s;
      for (int run = 0; run < 7; ++run) {
        const std::clock_t start = std::clock();
        const std::size_t before = heap_bytes_in_use();
        found = 0;
        for (const std::vector<ScanPoint>& points : profiles) {
          profile.points = points;
          found += std::ranges::all_of(live.measure(profile), &ProfileReading::valid) ? 1 : 0;
        }
        grown_bytes = heap_bytes_in_use() - before;
        runs_s.push_back(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
      }
      const double seconds = median(runs_s);
      require(found == kProfiles && grown_bytes == 0, "every shape is found, and the heap does not grow");
      Row row{fmt::format("{}, {} points, one core", work, width_px), kProfiles / seconds, "profiles/s"};
      if (judged) row.target = ">= 5000", row.met = row.value >= kTargetPerS;
      session.add(row);
    };
    time_tools("circle, groove, bead and gap with no ranges",
               {{ProfileShape::Circle}, {ProfileShape::Groove}, {ProfileShape::Bead}, {ProfileShape::Gap}},
               width_px == 1280);
    time_tools("the same, each in its range",
               {{ProfileShape::Circle, {{-60, -26}}},
                {ProfileShape::Groove, {{-28, 0}}},
                {ProfileShape::Bead, {{-6, 30}}},
                {ProfileShape::Gap, {{24, 45}}}},
               width_px == 1280);
  }
}

const Registration kProfileTools("profile-tools", profile_tools);

}  // namespace
}  // namespace sheetlight::bench
