#pragma once

#include <vector>

#include "core/measure/measure_kind.hpp"

/// The kinds of measurement. Each is described once, in a file of this folder.
namespace sheetlight::kinds {

const MeasureKind& plane();
const MeasureKind& step();
const MeasureKind& point();
const MeasureKind& sphere();
const MeasureKind& cylinder();
const MeasureKind& hole();
const MeasureKind& holes();
const MeasureKind& distance();
const MeasureKind& angle();
const MeasureKind& volume();
const MeasureKind& comparison();

const MeasureKind& size();
const MeasureKind& line();
const MeasureKind& slot();
const MeasureKind& boss();
const MeasureKind& circle();
const MeasureKind& radius();
const MeasureKind& countersink();
const MeasureKind& cone();
const MeasureKind& defects();
const MeasureKind& frame();
const MeasureKind& position();
const MeasureKind& straightness();
const MeasureKind& flatness();
const MeasureKind& roundness();
const MeasureKind& cylindricity();
const MeasureKind& parallelism();
const MeasureKind& perpendicularity();
const MeasureKind& angularity();
const MeasureKind& surface_profile();
const MeasureKind& thickness();
/// In the order of ProfileShape. They are called as their commands are: "profile groove".
std::span<const MeasureKind> profile_tools();

/// In the order of the window's tools.
inline std::vector<const MeasureKind*> all() {
  std::vector kinds{
      &plane(),     &step(),         &point(),       &sphere(),           &cylinder(),     &hole(),
      &holes(),     &distance(),     &angle(),       &volume(),           &comparison(),   &size(),
      &line(),      &slot(),         &boss(),        &circle(),           &radius(),       &countersink(),
      &cone(),      &defects(),      &frame(),       &position(),         &straightness(), &flatness(),
      &roundness(), &cylindricity(), &parallelism(), &perpendicularity(), &angularity(),   &surface_profile(),
      &thickness()};
  for (const MeasureKind& tool : profile_tools()) kinds.push_back(&tool);
  return kinds;
}

}  // namespace sheetlight::kinds
