#include "core/fitting/consensus.hpp"

#include "core/base/quantile.hpp"

namespace sheetlight::fitting {

double rounding_of(Points sample) {
  std::vector<double> sizes{1};
  for (const Eigen::Vector3f& point : sample) sizes.push_back(point.cwiseAbs().maxCoeff());
  return std::max(1e-5, 4 * double{std::numeric_limits<float>::epsilon()} * quantile_in_place(sizes, 0.8));
}

double band_across_levels(const std::vector<double>& distances, double band_mm) {
  for (const double level : {1e-4, 1e-3, 1e-2, 1e-1}) {
    if (level < 2 * band_mm) continue;
    const auto holds_points = [&](double at) {
      const auto count =
          std::ranges::count_if(distances, [&](double d) { return std::abs(d - at) < band_mm; });
      return static_cast<std::size_t>(count) * 100 > distances.size();
    };
    if (holds_points(level) && holds_points(-level)) return 1.5 * level;
  }
  return band_mm;
}

}  // namespace sheetlight::fitting
