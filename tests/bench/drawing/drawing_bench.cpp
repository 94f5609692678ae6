#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include <fmt/core.h>

#include "tests/bench/bench.hpp"
#include "tests/drawing/gauge_plate.hpp"

namespace sheetlight::bench {
namespace {

using test::GaugePlate;

/// One quantity over many scans.
struct Series {
  std::vector<double> errors;
  double stated_squares = 0;

  [[nodiscard]] double count() const { return static_cast<double>(errors.size()); }
  [[nodiscard]] double worst() const {
    return std::ranges::max(errors, {}, [](double error) { return std::abs(error); });
  }
  [[nodiscard]] double mean() const { return std::accumulate(errors.begin(), errors.end(), 0.0) / count(); }
  [[nodiscard]] double scatter() const {
    double squares = 0;
    for (const double error : errors) squares += std::pow(error - mean(), 2);
    return std::sqrt(squares / (count() - 1));
  }
  [[nodiscard]] double stated() const { return std::sqrt(stated_squares / count()); }
};

class Tally {
 public:
  void add(const std::string& name, const Measurement& result, std::string_view key, double truth) {
    require(result.quantity(key) && result.uncertainty(key) != nullptr,
            name + " was not measured: " + result.failure);
    Series& one = series[name];
    one.errors.push_back(*result.quantity(key) - truth);
    one.stated_squares += std::pow(result.uncertainty(key)->scan, 2);
  }

  void add_plate(const GaugePlate& plate, const PointCloud& cloud) {
    const Measurement size = at(cloud, kinds::size(), {plate.at(0, 4)});
    add("Size: length", size, "length_mm", GaugePlate::kLengthMm);
    add("Size: width", size, "width_mm", GaugePlate::kWidthMm);
    const Measurement slot = at(cloud, kinds::slot(), {plate.at(GaugePlate::kSlotX, GaugePlate::kSlotY)});
    add("Slot: length", slot, "length_mm", GaugePlate::kSlotLengthMm);
    add("Slot: width", slot, "width_mm", GaugePlate::kSlotWidthMm);
    const Measurement frame = plate.frame(cloud, *vision_);
    for (const MeasureKind* kind : {&kinds::circle(), &kinds::hole()}) {
      const Measurement hole = at(cloud, *kind, {plate.at(GaugePlate::kHoleX - 3, GaugePlate::kHoleY)});
      add(kind->label.text() + ": diameter", hole, "diameter_mm", GaugePlate::kHoleMm);
      const Measurement position =
          GaugePlate::position(frame, hole, GaugePlate::kHoleX, GaugePlate::kHoleY, *vision_);
      add("True position of the " + std::string(kind->name), position, "position_mm", 0);
      add(kind->label.text() + ": x in the frame", position, "x_mm",
          GaugePlate::kHoleX + GaugePlate::kLengthMm / 2);
    }
  }

  Measurement at(const PointCloud& cloud, const MeasureKind& kind,
                 std::vector<Eigen::Vector3d> places_mm) const {
    return measure(cloud, {.kind = &kind, .at_mm = std::move(places_mm)}, *vision_);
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
    const double most_mm = name.starts_with("S") ? 0.03 : name.starts_with("True") ? 0.02 : 0;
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
  constexpr double kFactor = 1.5;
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
  }
  for (const auto& [name, series] : tally.series) {
    const double ratio = series.stated() / series.scatter();
    session.add({name + ", stated over scatter",
                 ratio,
                 "x",
                 fmt::format("scatter of {}: {:.4f}; mean error {:+.4f}", series.count(), series.scatter(),
                             series.mean()),
                 {},
                 "0.67 to 1.5",
                 ratio < kFactor && ratio > 1 / kFactor});
  }
}

const Registration kSizesAtAnyAngle("drawing-sizes", sizes_at_any_angle, true);
const Registration kStatedUncertainty("drawing-uncertainty", stated_uncertainty, true);

}  // namespace
}  // namespace sheetlight::bench
