#pragma once

#include "core/measure/kinds/kinds.hpp"
#include "core/measure/shapes.hpp"

/// What the descriptions of the kinds share.
namespace sheetlight::kinds {

inline constexpr Quantity kDiameter{"diameter_mm", Words("Diameter"), Quantity::Role::Size, "Ø "};
inline constexpr Quantity kLength{"length_mm", Words("Length")};
inline constexpr Quantity kHeight{"height_mm", Words("Height"), Quantity::Role::Size, ""};
inline constexpr Quantity kForm{"form_mm", Words("Form"), Quantity::Role::Error};
inline constexpr Quantity kRms{"rms_mm", Words("RMS"), Quantity::Role::Error};

/// Only a fit by a criterion gives it.
inline constexpr Quantity kZone{"zone_mm", Words("Zone"), Quantity::Role::Error};

Polyline ring(const Eigen::Vector3d& centre_mm, const Eigen::Vector3d& normal, double diameter_mm);

/// `values` come first, and the figures that every fit has after them.
Measurement result_of(const Fit& fit, Json values, const Eigen::Vector3d& label_mm);

/// Of a place from a measured feature: along its datum's direction, and outward from its diameter.
struct AxialOffset {
  double along_mm;
  double outside_mm;
};
AxialOffset axial_offset(const Measurement& feature, const Eigen::Vector3d& place_mm);

}  // namespace sheetlight::kinds
