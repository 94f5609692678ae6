#include "core/measure/compare/compare.hpp"
#include "core/measure/holes/holes.hpp"
#include "core/measure/shapes.hpp"
#include "core/vision/vision.hpp"
#include "tests/bench/bench.hpp"
#include "tests/measure/surfaces.hpp"

namespace sheetlight::bench {
namespace {

using test::Surfaces;

constexpr int kPoints = 1'000'000;

void add_time(Session& session, const std::string& work, const std::function<void()>& call) {
  Row row;
  row.work = work;
  row.value = 1000 * median_seconds(3, call);
  row.unit = "ms";
  session.add(row);
}

void fits(Session& session) {
  double worst_mm = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    const SphereFit fit = fit_sphere(Surfaces(0.02, seed).cap({0, 0, 150}, 25.4, 80, 30'000).strays().points);
    worst_mm = std::max(worst_mm, std::abs(fit.diameter_mm - 25.4));
  }
  session.add({"25.4 mm ball, 30,000 points, 20 um noise, 5% strays: worst of 20",
               1000 * worst_mm,
               "um",
               "",
               {},
               "<= 3 um",
               worst_mm <= 0.003});

  const auto ball = Surfaces().cap({0, 0, 0}, 25.4, 80, kPoints).strays().points;
  add_time(session, "sphere, 1 M points",
           [&] { require(std::abs(fit_sphere(ball).diameter_mm - 25.4) < 0.003, "diameter"); });
  const auto rod = Surfaces().cylinder(20, 60, 160, kPoints).strays().points;
  add_time(session, "cylinder, 1 M points",
           [&] { require(std::abs(fit_cylinder(rod).diameter_mm - 20) < 0.003, "diameter"); });
  const auto step =
      Surfaces().relief(100, 100, 0.1, [](double x, double) { return x > 20 ? 2.0 : 0.0; }).strays().points;
  add_time(session, "plane, 1 M points",
           [&] { require(std::abs(fit_plane(step).distance_mm()) < 0.003, "plane"); });
  add_time(session, "step, 1 M points",
           [&] { require(std::abs(fit_step(step).height_mm - 2) < 0.003, "height"); });

  PointCloud plate;
  plate.points_mm =
      Surfaces()
          .relief(100, 100, 0.1,
                  [](double x, double y) {
                    return std::hypot(std::remainder(x, 20), std::remainder(y, 20)) < 3 ? -4.0 : 0.0;
                  })
          .strays()
          .points;
  const auto vision = make_cpu_vision();
  add_time(session, "25 holes, 1 M points",
           [&] { require(find_holes(plate, *vision).holes.size() == 25, "count"); });
}

void comparisons(Session& session) {
  constexpr std::uint32_t kSide = 500;
  const auto waves = [](double x, double y) { return 3 * std::sin(x / 7) * std::cos(y / 9); };
  PointCloud reference;
  reference.points_mm = Surfaces(0).relief(125, 125, 0.25, waves).points;
  PointCloud mesh = reference;
  for (std::uint32_t corner = 0; corner < kSide * (kSide - 1); ++corner) {
    if (corner % kSide == kSide - 1) continue;
    mesh.faces.push_back({corner, corner + 1, corner + kSide});
    mesh.faces.push_back({corner + 1, corner + kSide + 1, corner + kSide});
  }
  PointCloud scan;
  scan.points_mm = Surfaces().relief(100, 100, 0.1, waves).strays().points;
  for (const PointCloud* other : {&mesh, &reference}) {
    add_time(session,
             other == &mesh ? "compare 1 M points with 0.5 M faces" : "compare 1 M points with 0.25 M points",
             [&] {
               require(std::abs(compare(scan, *other).within_share - 0.952) < 0.005,
                       "share within tolerance");
             });
  }
}

const Registration kFits("fits", fits);
const Registration kCompare("compare", comparisons);

}  // namespace
}  // namespace sheetlight::bench
