#include "core/measure/drawing/uncertainty.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fitting/tools.hpp"

namespace sheetlight {
namespace {

/// "length_uncertainty_mm" from "length_mm".
std::string key_with(const std::string& key, std::string_view word) {
  const std::size_t unit = key.rfind('_');
  return fmt::format("{}_{}{}", key.substr(0, unit), word, unit == std::string::npos ? "" : key.substr(unit));
}

Sway sway_between(const Datum& from, const Datum& to, bool is_bias) {
  Eigen::Vector3d turn_rad = from.direction.cross(to.direction);
  if (from.across && to.across)
    turn_rad += from.direction * from.direction.dot(from.across->cross(*to.across));
  return {to.point_mm - from.point_mm, turn_rad, is_bias};
}

}  // namespace

double ValueUncertainty::combined() const { return std::hypot(scan, bias, calibration.value_or(0)); }

const ValueUncertainty* Measurement::uncertainty(std::string_view key) const {
  const auto found = std::ranges::find(uncertainties, key, &ValueUncertainty::key);
  return found == uncertainties.end() ? nullptr : &*found;
}

void Measurement::state(const ValueUncertainty& uncertainty) {
  if (!quantity(uncertainty.key) || !std::isfinite(uncertainty.combined())) return;
  const auto known = std::ranges::find(uncertainties, uncertainty.key, &ValueUncertainty::key);
  (known == uncertainties.end() ? uncertainties.emplace_back() : *known) = uncertainty;
  values
      .set(key_with(uncertainty.key, "uncertainty"),
           std::hypot(uncertainty.scan, uncertainty.calibration.value_or(0)))
      .set(key_with(uncertainty.key, "expanded"), uncertainty.expanded());
  if (uncertainty.bias > 0) values.set(key_with(uncertainty.key, "bias"), uncertainty.bias);
  if (uncertainty.calibration) {
    values.set(key_with(uncertainty.key, "calibration"), *uncertainty.calibration);
  } else {
    values.erase(key_with(uncertainty.key, "calibration"));
  }
}

Datum swayed(Datum datum, const Sway& sway) {
  datum.sways.clear();
  datum.move(Eigen::Translation3d(datum.point_mm + sway.shift_mm) *
             Eigen::AngleAxisd(sway.turn_rad.norm(), sway.turn_rad.normalized()) *
             Eigen::Translation3d(-datum.point_mm));
  return datum;
}

std::vector<Sway> sways_of(const fitting::Figure& figure, const Eigen::Matrix<double, 7, 7>& covariance) {
  const fitting::EigenSystem system = fitting::eigen_system_of(covariance.topLeftCorner<5, 5>());
  std::vector<Sway> sways;
  for (int i = 0; i < 5; ++i) {
    if (!(system.values[i] > 0)) continue;
    const Eigen::Matrix<double, 5, 1> step = system.vectors.col(i) * std::sqrt(system.values[i]);
    sways.push_back({figure.frame.transpose() * step.head<3>(),
                     figure.frame.transpose() * Eigen::Vector3d(-step[4], step[3], 0)});
  }
  return sways;
}

Measurement fit_with_sways(const MeasureInput& input) {
  const MeasureKind& kind = *input.request.kind;
  Measurement result = kind.fit(input);
  if (!result.ok()) return result;
  std::vector<Measurement> ends(input.ends.begin(), input.ends.end());
  MeasureInput varied = input;
  varied.ends = ends;
  std::vector<std::array<double, 2>> variances(kind.quantities.size());
  for (std::size_t end = 0; end < ends.size(); ++end) {
    const std::optional<Datum>& datum = input.ends[end].datum;
    for (const Sway& sway : datum ? datum->sways : std::vector<Sway>()) {
      ends[end].datum = swayed(*datum, sway);
      const Measurement other = kind.fit(varied);
      for (std::size_t i = 0; i < variances.size(); ++i) {
        const double value = result.quantity(kind.quantities[i].key).value_or(0);
        variances[i][sway.is_bias ? 1 : 0] +=
            std::pow(other.quantity(kind.quantities[i].key).value_or(value) - value, 2);
      }
      if (result.datum && other.datum)
        result.datum->sways.push_back(sway_between(*result.datum, *other.datum, sway.is_bias));
    }
    ends[end].datum = datum;
  }
  for (std::size_t i = 0; i < variances.size(); ++i) {
    if (!quantity_unit(kind.quantities[i].key).empty())
      result.state(
          {std::string(kind.quantities[i].key), std::sqrt(variances[i][0]), std::sqrt(variances[i][1])});
  }
  return result;
}

}  // namespace sheetlight
