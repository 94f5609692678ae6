#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/core.h>

#include "core/measure/kinds/profile_kinds.hpp"
#include "tests/bench/drawing/series.hpp"
#include "tests/drawing/gauge_plate.hpp"

namespace sheetlight::bench {
namespace {

using test::GaugePlate;

class Tally {
 public:
  void add(const std::string& name, const Measurement& result, std::string_view key, double truth) {
    require(result.quantity(key) && result.uncertainty(key) != nullptr,
            name + " was not measured: " + result.failure);
    series[name].add(*result.quantity(key) - truth, result.uncertainty(key)->scan);
  }

  /// Every section's value, with the uncertainty of an extreme one.
  void add_each(const std::string& name, const Measurement& result, ProfileValue value,
                std::string_view extreme_key, double truth) {
    for (const double each : result.trace->values(value))
      series[name].add(each - truth, result.uncertainty(extreme_key)->scan);
  }

  void add_plate(const GaugePlate& plate, const PointCloud& cloud) {
    const Measurement size = at(cloud, kinds::size(), {plate.at(0, 4)});
    add("Size: length", size, "length_mm", GaugePlate::kLengthMm);
    add("Size: width", size, "width_mm", GaugePlate::kWidthMm);
    const Measurement slot = at(cloud, kinds::slot(), {plate.at(GaugePlate::kSlotX, GaugePlate::kSlotY)});
    add("Slot: length", slot, "length_mm", GaugePlate::kSlotLengthMm);
    add("Slot: width", slot, "width_mm", GaugePlate::kSlotWidthMm);
    // The slot is a gap as well.
    const Eigen::Vector3d along = plate.pose().linear().col(0);
    const double middle_mm = along.dot(plate.at(GaugePlate::kSlotX, GaugePlate::kSlotY));
    const Measurement gap = cut(cloud, ProfileShape::Gap, along, {middle_mm - 3, middle_mm + 3});
    add("Profile gap: median gap", gap, "gap_mm", GaugePlate::kSlotWidthMm);
    add("Profile gap: median flush", gap, "flush_mm", 0);
    add_each("Profile gap: one gap", gap, ProfileValue::Gap, "highest_gap_mm", GaugePlate::kSlotWidthMm);
    add_each("Profile gap: one flush", gap, ProfileValue::Flush, "highest_flush_mm", 0);
    const Measurement frame = plate.frame(cloud, *vision_);
    for (const MeasureKind* kind : {&kinds::circle(), &kinds::hole()}) {
      const Measurement hole = at(cloud, *kind, {plate.at(GaugePlate::kHoleX - 3, GaugePlate::kHoleY)});
      add(kind->label.text() + ": diameter", hole, "diameter_mm", GaugePlate::kHoleMm);
      const Measurement position =
          GaugePlate::position(frame, hole, GaugePlate::kHoleX, GaugePlate::kHoleY, *vision_);
      add("True position of the " + std::string(kind->name), position, "position_mm", 0);
      add(kind->label.text() + ": y in the frame", position, "y_mm",
          GaugePlate::kHoleY + GaugePlate::kWidthMm / 2);
      // A position of nearly zero is a magnitude, which scatters less than the place does.
      add(kind->label.text() + ": position when 0.1 mm off",
          GaugePlate::position(frame, hole, GaugePlate::kHoleX + 0.06, GaugePlate::kHoleY - 0.08, *vision_),
          "position_mm", 0.2);
      add(kind->label.text() + ": x in the frame", position, "x_mm",
          GaugePlate::kHoleX + GaugePlate::kLengthMm / 2);
    }
  }

  Measurement at(const PointCloud& cloud, const MeasureKind& kind,
                 std::vector<Eigen::Vector3d> places_mm) const {
    return measure(cloud, {.kind = &kind, .at_mm = std::move(places_mm)}, *vision_);
  }

  Measurement cut(const PointCloud& cloud, ProfileShape shape, const Eigen::Vector3d& along,
                  const ProfileRange& stretch_mm) const {
    return measure(cloud,
                   {.kind = &kinds::profile_tool(shape), .profile = {.sectioning = {along, stretch_mm}}},
                   *vision_);
  }

  std::map<std::string, Series> series;

 private:
  std::shared_ptr<Vision> vision_ = make_cpu_vision();
};

/// Two scans for each second that was asked for.
int scan_count(const Session& session) {
  return session.seconds ? std::max(static_cast<int>(2 * *session.seconds), 4) : 40;
}

/// Every fourth pose lies square to the travel, where the rows of points help least.
GaugePlate posed_plate(int number) {
  const auto spread = [&](double step) { return std::fmod(number * step, 1.0); };
  return {.turn_deg = number % 4 == 0 ? 22.5 * number : 360 * spread(std::numbers::phi),
          .shift_mm = {spread(std::numbers::sqrt2), spread(std::numbers::sqrt3)},
          .seed = static_cast<std::uint64_t>(number) + 1};
}

void sizes_at_any_angle(Session& session) {
  Tally tally;
  for (int number = 0; number < scan_count(session); ++number)
    tally.add_plate(posed_plate(number), posed_plate(number).scan());
  for (const auto& [name, series] : tally.series) {
    const double most_mm = name.starts_with("S") || name.ends_with("median gap") ? 0.03
                           : name.starts_with("True")                            ? 0.02
                           : name.ends_with("median flush")                      ? 0.01
                                                                                 : 0;
    session.add({fmt::format("{}, worst error of {}", name, series.count()),
                 1000 * series.worst(),
                 "um",
                 fmt::format("mean {:+.1f}, scatter {:.1f}, stated {:.1f} um", 1000 * series.mean(),
                             1000 * series.scatter(), 1000 * series.stated()),
                 {},
                 most_mm > 0 ? fmt::format("within {:g} um", 1000 * most_mm) : "",
                 most_mm > 0 ? std::optional(std::abs(series.worst()) <= most_mm) : std::nullopt});
  }
}

/// The part is laid down again for each scan, within a millimetre and a few degrees.
void stated_uncertainty(Session& session) {
  const sim::Scene solids =
      sim::Scene()
          .add(sim::Solid{.shape = sim::Ball{{-8, 6, 0}, 10}})
          .add(sim::Solid{.shape = sim::Cylinder{{1, 6, 0}, 8, 12, Eigen::Vector3d::UnitX()}})
          .add(sim::Solid{.shape = sim::Box{{-12, -12, 0}, {0, -3, 2}}})
          .add(sim::Solid{.shape = sim::Cylinder{{7, -7, 0}, 11, 3, Eigen::Vector3d::UnitZ(), -1.5}});
  Tally tally;
  for (int number = 0; number < scan_count(session); ++number) {
    GaugePlate plate = posed_plate(number);
    plate.turn_deg = 20 + plate.turn_deg / 90;
    tally.add_plate(plate, plate.scan());
    const PointCloud cloud = plate.scan(solids);
    const auto at = [&](double x, double y, double z) -> Eigen::Vector3d {
      return plate.pose() * Eigen::Vector3d(x, y, z);
    };
    const Measurement ball = tally.at(cloud, kinds::sphere(), {at(-8, 6, 5)});
    tally.add("Sphere: diameter", ball, "diameter_mm", 10);
    tally.add("Cylinder: diameter", tally.at(cloud, kinds::cylinder(), {at(7, 6, 4)}), "diameter_mm", 8);
    tally.add("Cone: angle", tally.at(cloud, kinds::cone(), {at(10.25, -7, 1.5)}), "angle_deg",
              2 * to_degrees(std::atan(1.5)));
    tally.add("Step: height", tally.at(cloud, kinds::step(), {at(-6, -7, 2), at(0, -0.5, 0)}), "height_mm",
              2);
    tally.add("Plane: flatness", tally.at(cloud, kinds::plane(), {at(-6, -7, 2)}), "flatness_mm", 0);
    tally.add("Flatness after ISO 1101", tally.at(cloud, kinds::flatness(), {at(-6, -7, 2)}), "flatness_mm",
              0);
    tally.add("Straightness after ISO 1101", tally.at(cloud, kinds::straightness(), {at(-6, -11.4, 2)}),
              "straightness_mm", 0);
    // These cut the cloud square to the plate.
    const Eigen::Vector3d along = plate.pose().linear().col(0);
    const double middle_mm = along.dot(at(0, 0, 0));
    const Measurement arc = tally.cut(cloud, ProfileShape::Circle, along, {middle_mm + 3, middle_mm + 11});
    tally.add("Profile circle: median radius", arc, "radius_mm", 4);
    tally.add_each("Profile circle: one radius", arc, ProfileValue::Radius, "highest_radius_mm", 4);
  }
  std::erase_if(tally.series, [](const auto& each) { return each.first.starts_with("True"); });
  add_stated_over_scatter(session, tally.series);
}

const Registration kSizesAtAnyAngle("drawing-sizes", sizes_at_any_angle, true);
const Registration kStatedUncertainty("drawing-uncertainty", stated_uncertainty, true);

}  // namespace
}  // namespace sheetlight::bench
