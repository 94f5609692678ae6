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

/// In the order of the window's tools.
inline std::vector<const MeasureKind*> all() {
  return {&plane(), &step(),     &point(), &sphere(), &cylinder(),  &hole(),
          &holes(), &distance(), &angle(), &volume(), &comparison()};
}

}  // namespace sheetlight::kinds
