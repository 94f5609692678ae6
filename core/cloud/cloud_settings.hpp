#pragma once

#include <optional>

#include <Eigen/Geometry>

#include "core/base/binding.hpp"

/// Bindings for what the options of work on clouds hold.
namespace sheetlight {

namespace setting {
inline constexpr Setting kUsedBox{.name = "box",
                                  .label = Words("Crop box"),
                                  .help = Words("Use only the points in this box"),
                                  .unit = "mm",
                                  .shape = "X0,Y0,Z0,X1,Y1,Z1",
                                  .stored_as = "box_mm"};
}  // namespace setting

/// From any two opposite corners, as six numbers.
Eigen::AlignedBox3d box_from_corners(const double* corners_mm);
Binding bind_box(const Setting& setting, std::optional<Eigen::AlignedBox3d>& box_mm);

/// The value is kept as a unit vector, and given with four decimals.
Binding bind_direction(const Setting& setting, std::optional<Eigen::Vector3d>& direction);

/// For a number that counts as not set while it is `unset`.
Binding bind_unless(const Setting& setting, double& number, double unset = 0);

}  // namespace sheetlight
