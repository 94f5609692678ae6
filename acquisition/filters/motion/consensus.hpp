#pragma once

#include <optional>
#include <span>

namespace sheetlight::motion {

/// What one point, seen in two frames, says about the travel between them.
struct Sighting {
  double travel = 0;
  double px_per_unit = 0;  ///< How far a mm or degree of travel moves it in the picture.
  double aside_px = 0;     ///< How far it is from any place to which travel could have taken it.
};

struct Consensus {
  double travel = 0;
  double shift_px = 0;  ///< How far that travel moved its supporters, typically.
  int support = 0;
};

inline constexpr int kLeastSupport = 6;

/// The travel of the table, from sightings that agree within `tolerance_px`. Dirt, the stripe and the
/// machine's frame stand still, so any sizeable group that moves beats them. On a belt, whatever is nearer
/// the camera seems to travel further, so with `prefer_slowest` the slowest sizeable group that moves wins.
std::optional<Consensus> find_consensus(std::span<const Sighting> sightings, double tolerance_px,
                                        bool prefer_slowest);

}  // namespace sheetlight::motion
