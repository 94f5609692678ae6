#include "core/profile_tools/scatter.hpp"

#include <gtest/gtest.h>

#include "core/profile_tools/gauge.hpp"
#include "tests/profile_tools/drawn.hpp"

namespace sheetlight::test {
namespace {

struct ScatterCase {
  ProfileShape shape;
  ProfileValue value;
  Heights heights;
  double truth;
};

/// Each point shares its noise with the two before it, as after a sensor's own smoothing.
std::vector<ProfilePoint> grainy(const Heights& heights, unsigned seed) {
  std::vector<ProfilePoint> points = drawn(heights, {.half_width_mm = 15, .noise_mm = 0, .seed = seed});
  std::mt19937 random(seed + 1000);
  std::normal_distribution<double> noise(0, 0.006);
  for (std::size_t i = 0; i + 2 < points.size(); ++i) {
    const double draw_mm = noise(random);
    for (std::size_t k = 0; k < 3; ++k) points[i + k].z_mm += draw_mm;
  }
  return points;
}

TEST(ProfileScatter, IsBorneOutByRepeatedProfiles) {
  constexpr unsigned kRepeats = 120;
  constexpr unsigned kTried = 6;
  for (const ScatterCase& each : {ScatterCase{ProfileShape::Circle, ProfileValue::Radius, cap(16, 4), 10},
                                  {ProfileShape::Step, ProfileValue::Height, block(30, 2, 15), 2},
                                  {ProfileShape::Groove, ProfileValue::Depth, v_groove(8, 3), 3},
                                  {ProfileShape::Gap, ProfileValue::Flush, panels(2, 0.4), 0.4}}) {
    SCOPED_TRACE(described(each.shape).name);
    ProfileTrace trace{each.shape};
    ProfileGauge gauge;
    double tried_mm2 = 0;
    for (unsigned seed = 1; seed <= kRepeats; ++seed) {
      const std::vector<ProfilePoint> points = grainy(each.heights, seed);
      gauge.take(points);
      trace.profiles.push_back({seed, 0, gauge.measure({each.shape})});
      if (seed <= kTried)
        tried_mm2 += std::pow(scatter_by_trial(points, {each.shape})[each.value].value_or(NAN), 2) / kTried;
    }
    double found_mm2 = 0;
    for (const double value : trace.values(each.value))
      found_mm2 += std::pow(value - each.truth, 2) / kRepeats;
    RecordProperty(std::string(described(each.shape).name), std::to_string(std::sqrt(tried_mm2 / found_mm2)));
    EXPECT_NEAR(std::log(tried_mm2 / found_mm2) / 2, 0, std::log(1.5));
    EXPECT_NEAR(std::log(scatter_of(trace, each.value).value().each / std::sqrt(found_mm2)), 0,
                std::log(1.5));
  }
}

/// A hundred readings of a bead's value, with 0.005 mm of noise.
ProfileScatter scatter_along(ProfileValue value, const std::function<double(unsigned)>& true_mm) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test repeats.
  std::normal_distribution<double> noise(0, 0.005);
  ProfileTrace trace{ProfileShape::Bead};
  for (unsigned i = 0; i < 100; ++i) {
    ProfileReading reading;
    reading.set(value, true_mm(i) + noise(random));
    reading.edge_doubt_mm = 0.02F;
    trace.profiles.push_back({i, 0, reading});
  }
  return scatter_of(trace, value).value();
}

TEST(ProfileScatter, LeavesOutThePartsOwnSteps) {
  const ProfileScatter even = scatter_along(ProfileValue::Height, [](unsigned) { return 2; });
  EXPECT_NEAR(even.each, 0.005, 0.001);
  for (const double flank : {1.0, 4.0}) {
    const ProfileScatter dipped = scatter_along(ProfileValue::Height, [&](unsigned i) {
      return 1 + std::clamp((std::abs(i - 60.0) - 8) / flank, 0.0, 1.0);
    });
    EXPECT_NEAR(dipped.each / even.each, 1, 0.5) << flank;
    EXPECT_LT(dipped.median, even.each) << flank;
  }
}

TEST(ProfileScatter, CountsAnEdgeThatSeldomHopsToTheNextPoint) {
  EXPECT_GT(scatter_along(ProfileValue::Width, [](unsigned i) { return 8 + 0.2 * (i / 15 % 2); }).each, 0.05);
}

}  // namespace
}  // namespace sheetlight::test
