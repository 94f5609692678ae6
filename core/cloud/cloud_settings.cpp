#include "core/cloud/cloud_settings.hpp"

namespace sheetlight {

Eigen::AlignedBox3d box_from_corners(const double* corners_mm) {
  return Eigen::AlignedBox3d(Eigen::Vector3d(corners_mm)).extend(Eigen::Vector3d(corners_mm + 3));
}

Binding bind_box(const Setting& setting, std::optional<Eigen::AlignedBox3d>& box_mm) {
  using Corners = std::optional<std::array<double, 6>>;
  const auto read = [&box_mm]() -> Corners {
    if (!box_mm) return std::nullopt;
    const Eigen::Vector3d& low = box_mm->min();
    const Eigen::Vector3d& high = box_mm->max();
    return std::array{low.x(), low.y(), low.z(), high.x(), high.y(), high.z()};
  };
  return Binding::through<Corners>(setting, read, [&box_mm](const Corners& corners) {
    box_mm = corners ? std::optional(box_from_corners(corners->data())) : std::nullopt;
  });
}

Binding bind_direction(const Setting& setting, std::optional<Eigen::Vector3d>& direction) {
  using Parts = std::optional<std::array<double, 3>>;
  const auto read = [&direction]() -> Parts {
    if (!direction) return std::nullopt;
    const Eigen::Array3d rounded = (direction->array() * 1e4).round() / 1e4 + 0.0;  // never -0
    return std::array{rounded.x(), rounded.y(), rounded.z()};
  };
  return Binding::through<Parts>(setting, read, [&direction](const Parts& parts) {
    if (parts && Eigen::Vector3d(parts->data()).isZero())
      throw UsageError(phrase("must be a direction, such as 0,0,1"));
    direction = parts ? std::optional(Eigen::Vector3d(parts->data()).normalized()) : std::nullopt;
  });
}

Binding bind_unless(const Setting& setting, double& number, double unset) {
  return Binding::through<std::optional<double>>(
      setting, [&number, unset] { return number == unset ? std::nullopt : std::optional(number); },
      [&number, unset](const std::optional<double>& given) { number = given.value_or(unset); });
}

}  // namespace sheetlight
