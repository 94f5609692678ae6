#pragma once

#include <array>
#include <cstdint>

#include "acquisition/simulator/scene.hpp"

/// Ready scenes of known size. Each stands on z = 0 around the origin, and has no table until one is added:
///   two_balls().add(table())
namespace sheetlight::sim {

/// The plane z = 0.
Solid table(float albedo = 0.5F);
/// The plane z = 0 with a random texture, for visual motion. It needs ambient light to be seen.
Solid belt(std::uint64_t seed = 1, double patch_mm = 1.2);

/// Centred at (-spacing / 2, 0, diameter / 2) and (spacing / 2, 0, diameter / 2).
Scene two_balls(double diameter_mm = 25.4, double spacing_mm = 60);
/// 35 mm along x and 20 mm along y.
Scene gauge_block(double height_mm = 10);
/// Steps 15 mm wide and 24 mm deep that rise along x; the first is `rise_mm` high.
Scene steps(int count = 4, double rise_mm = 5);

/// The plane z = 0, printed with tilted squares of which the dark ones give a fifth of the light.
Scene printed_plate(double square_mm = 2.1, double tilt_deg = 17);
/// The plane z = 0: white where x is negative, and 4% of that beside it.
Scene dark_beside_white();
/// A right-angled groove along y in a block 12 mm high, whose faces light each other when they are glossy.
Scene groove();

/// Drilled straight down, right through.
struct Hole {
  double x_mm = 0;
  double y_mm = 0;
  double diameter_mm = 0;
};

/// 80 mm along x and 26 mm along y.
Scene plate_with_holes(const std::vector<Hole>& holes = {{-25, 0, 12}, {0, 3, 8}, {22, -4, 5}},
                       double thickness_mm = 5);

/// A machined bracket: a plate with three holes and one corner cut off, a raised step along its -x end
/// with a slot and a countersunk hole, a bored boss, and a half-sunk ball. Heights are from z = 0.
struct DemoPart {
  double length_mm = 80;  ///< Along x.
  double width_mm = 50;   ///< Along y.
  double plate_height_mm = 8;
  double corner_cut_mm = 8;  ///< Off the corner at +x, +y.
  std::array<Hole, 3> holes{{{27, 11, 8}, {-5, -16, 6}, {9, -16, 5}}};

  double step_length_mm = 26;
  double step_height_mm = 14;
  double step_chamfer_mm = 1.5;
  Hole step_hole{-28, -13, 6};  ///< Countersunk to 4 mm more.
  double slot_width_mm = 8;     ///< Above `step_hole`, between the centres y = 2 and y = 15.
  double slot_depth_mm = 3;

  Hole bore{5, 7, 10};  ///< Through the boss, and on its axis.
  double boss_diameter_mm = 22;
  double boss_height_mm = 16;

  Eigen::Vector3d ball_centre_mm{27, -11, 8};
  double ball_diameter_mm = 16;
};

Scene demo_part(const DemoPart& part = {});

}  // namespace sheetlight::sim
