#pragma once

#include <initializer_list>

#include "core/profile_tools/reading.hpp"
#include "core/profile_tools/shapes/outline.hpp"

namespace sheetlight::profile_shapes {

/// One tool on one profile. Spots are relative to the outline's origin.
struct Search {
  Outline& outline;
  const ProfileTool& tool;
  std::optional<ProfileRange> range_mm;
  ProfileReading& reading;
  ProfileSketch* sketch;

  void set(ProfileValue value, double number) const { reading.set(value, number); }
  /// Where the shape is, which is also what another tool is anchored to.
  void place(Spot spot) const {
    set(ProfileValue::X, outline.origin().x + spot.x);
    set(ProfileValue::Z, outline.origin().z + spot.z);
  }
  void draw(std::initializer_list<Spot> line) const {
    if (sketch == nullptr) return;
    sketch->lines.emplace_back();
    for (const Spot spot : line) draw_on(spot);
  }
  /// Lengthens the line that was drawn last.
  void draw_on(Spot spot) const {
    if (sketch != nullptr)
      sketch->lines.back().push_back({outline.origin().x + spot.x, outline.origin().z + spot.z});
  }
};

/// Each returns why its shape was not found, or nothing.
Words find_position(const Search& search);
Words find_line(const Search& search);
Words find_angle(const Search& search);
Words find_step(const Search& search);
Words find_circle(const Search& search);
Words find_groove(const Search& search);
Words find_gap(const Search& search);
Words find_bead(const Search& search);
Words find_area(const Search& search);
Words find_deviation(const Search& search);

}  // namespace sheetlight::profile_shapes
