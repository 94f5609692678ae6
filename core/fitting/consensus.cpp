#include "core/fitting/consensus.hpp"

#include "core/base/quantile.hpp"

namespace sheetlight::fitting {

double rounding_of(Points sample) {
  constexpr double kFinestMm = 1e-5;    // a hundredth of what any scan resolves
  constexpr double kRoundingSteps = 4;  // three coordinates and a normal are each rounded
  constexpr double kBulk = 0.8;         // of the points; far strays must not set it
  std::vector<double> sizes{1};
  for (const Eigen::Vector3f& point : sample) sizes.push_back(point.cwiseAbs().maxCoeff());
  return std::max(kFinestMm, kRoundingSteps * double{std::numeric_limits<float>::epsilon()} *
                                 quantile_in_place(sizes, kBulk));
}

double band_across_levels(const std::vector<double>& distances, double band_mm) {
  constexpr std::size_t kPointsPerLevelPoint = 100;  // a level holds more than a hundredth
  constexpr double kHalfwayToNext = 1.5;             // takes in one level to each side
  for (const double level : {1e-4, 1e-3, 1e-2, 1e-1}) {
    if (level < 2 * band_mm) continue;
    const auto holds_points = [&](double at) {
      const auto count =
          std::ranges::count_if(distances, [&](double d) { return std::abs(d - at) < band_mm; });
      return static_cast<std::size_t>(count) * kPointsPerLevelPoint > distances.size();
    };
    if (holds_points(level) && holds_points(-level)) return kHalfwayToNext * level;
  }
  return band_mm;
}

}  // namespace sheetlight::fitting
