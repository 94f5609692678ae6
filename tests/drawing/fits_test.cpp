#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "core/fitting/robust_figure.hpp"
#include "core/fitting/tools.hpp"
#include "tests/measure/surfaces.hpp"
#include "tests/support/program.hpp"

namespace sheetlight::test {
namespace {

using fitting::Criterion;
using fitting::Element;

Eigen::Vector3d vector_of(const Json& json) { return Eigen::Vector3d(json.numbers(3).data()); }

struct ReferenceSets {
  const char* fit;
  const char* shape;
  int first;
  int last;
};

class ReferenceFits : public testing::TestWithParam<ReferenceSets> {};

TEST_P(ReferenceFits, AgreeWithPtbThroughTheCommand) {
  SKIP_WITHOUT_DATA("reference-fits");
  constexpr double kAllowedMm = 1e-4;
  constexpr double kAllowedRad = 1e-7;
  const auto [fit, shape_name, first, last] = GetParam();
  const std::string shape = shape_name;
  const bool zone = std::string(fit) == "minimum-zone";
  for (int set = first | 1; set <= last; set += 2) {
    SCOPED_TRACE(set);
    const std::string stem = data_path(fmt::format("reference-fits/{}/{:02}", fit, set)).string();
    std::vector<double> answer;
    std::istringstream text(read_file(stem + ".answer"));
    for (double number = 0; text >> number;) answer.push_back(number);
    const Json found = run_sheetlight({"measure", shape, stem + ".xyz", "--fit", fit, "--json"}).json();

    Eigen::Vector3d off_mm = Eigen::Vector3d(answer.data()) - vector_of(found["centre_mm"]);
    if (shape != "sphere" && !(zone && shape == "circle")) {
      const Eigen::Vector3d direction = vector_of(found[found.has("axis") ? "axis" : "normal"]);
      EXPECT_LT(direction.cross(Eigen::Vector3d(answer.data() + 3)).norm(), kAllowedRad);
      // The answer is any place on the plane or the axis, and a cone's radius is that at the place.
      if (shape == "cone") answer[6] += direction.dot(off_mm) * std::tan(answer[7] * std::numbers::pi / 360);
      if (shape != "circle")
        off_mm =
            shape == "plane" ? Eigen::Vector3d(direction * direction.dot(off_mm)) : off_mm.cross(direction);
    }
    EXPECT_LT(off_mm.norm(), kAllowedMm);
    if (zone || shape == "cone") {
      EXPECT_NEAR(found[zone ? "zone_mm" : "angle_deg"].number(), answer.back(),
                  zone ? kAllowedMm : kAllowedRad * 180 / std::numbers::pi);
      answer.pop_back();
    }
    if (shape != "line" && shape != "plane") {
      EXPECT_NEAR(found["diameter_mm"].number(), 2 * answer.back(), kAllowedMm);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ptb, ReferenceFits,
                         testing::Values(ReferenceSets{"least-squares", "line", 1, 4},
                                         ReferenceSets{"least-squares", "plane", 5, 8},
                                         ReferenceSets{"least-squares", "circle", 9, 15},
                                         ReferenceSets{"least-squares", "cylinder", 16, 25},
                                         ReferenceSets{"least-squares", "cone", 26, 37},
                                         ReferenceSets{"least-squares", "sphere", 38, 44},
                                         ReferenceSets{"minimum-zone", "line", 1, 8},
                                         ReferenceSets{"minimum-zone", "circle", 9, 16},
                                         ReferenceSets{"minimum-zone", "plane", 17, 26},
                                         ReferenceSets{"minimum-zone", "sphere", 27, 36},
                                         ReferenceSets{"minimum-zone", "cylinder", 37, 50}));

/// A circle of radius 10 with three lobes of 0.05, over a share of the way round.
fitting::PlaceList lobed(double share = 1) {
  fitting::PlaceList points;
  for (int i = 0; i < 360 * share; ++i) {
    const double turn = i * std::numbers::pi / 180;
    points.push_back(pose_of({300, -200, 50}, 40, {1, 2, 0}) *
                     ((10 + 0.05 * std::cos(3 * turn)) * Eigen::Vector3d(std::cos(turn), std::sin(turn), 0)));
  }
  return points;
}

TEST(Criteria, GiveEachItsOwnCircle) {
  for (const auto& [criterion, radius_mm] : {std::pair(Criterion::LeastSquares, 10.0),
                                             {Criterion::MinimumZone, 10},
                                             {Criterion::Inscribed, 9.95},
                                             {Criterion::Circumscribed, 10.05}}) {
    const fitting::FigureFit fit = fit_figure(Element::Circle, lobed(), criterion);
    EXPECT_NEAR(fit.figure.radius_mm, radius_mm, 1e-6) << fit.failure;
    EXPECT_NEAR(fit.zone_mm, 0.1, 1e-6);
  }
  EXPECT_CONTAINS(fit_figure(Element::Circle, lobed(0.4), Criterion::Inscribed).failure, "less than half");
  EXPECT_CONTAINS(fit_figure(Element::Plane, lobed(), Criterion::Inscribed).failure, "only a circle");
}

TEST(Criteria, RefusePointsThatDetermineNothing) {
  const fitting::PlaceList in_line{{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}, {5, 5, 5}, {6, 6, 6}};
  EXPECT_CONTAINS(fit_figure(Element::Circle, in_line).failure, "one line");
  EXPECT_CONTAINS(fit_figure(Element::Cone, lobed()).failure, "one plane");
  EXPECT_CONTAINS(fit_figure(Element::Sphere, fitting::Places(in_line).first(3)).failure, "at least 4");
  EXPECT_NEAR(fit_figure(Element::Line, in_line, Criterion::MinimumZone).zone_mm, 0, 1e-9);
}

TEST(Criteria, TheZoneOfALineInSpaceIsACylinder) {
  fitting::PlaceList helix;
  for (int i = 0; i <= 200; ++i)
    helix.emplace_back(0.03 * std::cos(i * 0.5), 0.03 * std::sin(i * 0.5), i * 0.2);
  helix.insert(helix.end(), 100, {0.02, 0, 3});
  EXPECT_NEAR(fit_figure(Element::Line, helix, Criterion::MinimumZone).zone_mm, 0.06, 1e-6);
}

fitting::PlaceList noisy_cone(unsigned seed, bool strays) {
  Surfaces cone(0.01, seed);
  for (int i = 0; i < 1500; ++i) {
    const double radius = cone.between(3, 9);
    const double turn = cone.between(0, 4);
    cone.add(radius * std::cos(turn), radius * std::sin(turn), radius * std::sqrt(3));
  }
  if (strays) cone.strays();
  fitting::PlaceList points;
  for (const Eigen::Vector3f& point : cone.move(pose_of({5, 6, 7}, 50.0 * seed, {1, 0.3, 0.2})).points)
    points.emplace_back(point.cast<double>());
  return points;
}

TEST(Cones, AreFoundAmongStraysAndTheirMinimumZoneIsTheNarrower) {
  for (const unsigned seed : {1U, 2U}) {
    const fitting::RobustFigure found = find_figure(Element::Cone, noisy_cone(seed, true));
    EXPECT_NEAR(found.fit.figure.half_angle_rad, std::numbers::pi / 6, 1e-3) << found.fit.failure;
    const fitting::PlaceList clean = noisy_cone(seed, false);
    const fitting::FigureFit gauss = fit_figure(Element::Cone, clean);
    EXPECT_LT(fit_figure_from(gauss.figure, clean, Criterion::MinimumZone).zone_mm, gauss.zone_mm - 1e-3);
  }
}

}  // namespace
}  // namespace sheetlight::test
