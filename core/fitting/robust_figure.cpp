#include "core/fitting/robust_figure.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <tuple>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/consensus.hpp"

namespace sheetlight::fitting {
namespace {

constexpr std::size_t kFigureJurors = 600;

double gap_from(const Figure& figure, const Eigen::Vector3d& point) {
  const double distance_mm = figure.distance_mm(point);
  return figure.element == Element::Circle ? std::hypot(distance_mm, figure.local(point).z())
                                           : std::abs(distance_mm);
}

PlaceList within_band(const Figure& figure, double band_mm, Places points) {
  PlaceList kept;
  std::ranges::copy_if(points, std::back_inserter(kept),
                       [&](const Eigen::Vector3d& p) { return gap_from(figure, p) <= band_mm; });
  return kept;
}

double median_gap(const Figure& figure, Places points) {
  std::vector<double> gaps;
  for (const Eigen::Vector3d& point : points) gaps.push_back(gap_from(figure, point));
  return median(std::move(gaps));
}

PlaceList thinned(Places points, std::size_t count) {
  PlaceList some;
  for (const std::uint32_t i : spread_indices(points.size(), count)) some.push_back(points[i]);
  return some;
}

/// Least trimmed squares: each fit to the nearer half of the points brings that half nearer.
Figure concentrated(Figure figure, Places points) {
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds; ++round) {
    const FigureFit fit = fit_figure_from(figure, within_band(figure, median_gap(figure, points), points));
    if (fit.ok()) figure = fit.figure;
  }
  return figure;
}

std::string figure_objection(const RobustFigure& found) {
  constexpr double kMostRmsInWidths = 0.05;  // of the points' RMS distance from their middle
  constexpr double kLeastBulgeInRms = 2.5;   // a flatter one is a line or a plane with noise
  constexpr double kAsCloseInRms = 1.2;      // a cone has two more unknowns, and has chosen its own points
  const Element element = found.fit.figure.element;
  const Eigen::Vector3d middle_mm = centroid_of(found.inliers);
  double squares = 0;
  double gaps = 0;
  for (const Eigen::Vector3d& point : found.inliers) {
    squares += (point - middle_mm).squaredNorm();
    gaps += std::pow(gap_from(found.fit.figure, point), 2);
  }
  const double rms_mm = std::sqrt(gaps / static_cast<double>(found.inliers.size()));
  if (gaps > kMostRmsInWidths * kMostRmsInWidths * squares)
    return phrase("the points lie {:.3g} mm RMS from the nearest one", rms_mm);
  if (element == Element::Line) return {};
  const FigureFit flat = fit_figure(element == Element::Cone ? Element::Plane : Element::Line,
                                    thinned(found.inliers, kFigureJurors));
  if (flat.rms_mm < kLeastBulgeInRms * rms_mm) return phrase("the points are not curved enough");
  if (element == Element::Circle) return {};
  const FigureFit ball = fit_figure(Element::Sphere, thinned(found.inliers, kFigureJurors));
  return ball.ok() && ball.rms_mm < kAsCloseInRms * rms_mm ? phrase("a sphere fits the points as well") : "";
}

RobustFigure judged(RobustFigure found) {
  if (found.fit.ok()) found.fit.failure = figure_objection(found);
  return found;
}

}  // namespace

RobustFigure settle_figure(const Figure& start, double band_mm, Places points) {
  constexpr int kRounds = 20;
  constexpr double kFloatRounding = 2.5e-7;  // of a coordinate
  RobustFigure found{{.figure = start}, {}, band_mm};
  double narrowest_mm = 0;
  for (const Eigen::Vector3d& point : points)
    narrowest_mm = std::max(narrowest_mm, kFloatRounding * point.norm());
  for (int round = 0; round < kRounds && found.fit.ok(); ++round) {
    const std::size_t before = found.inliers.size();
    found.inliers = within_band(found.fit.figure, std::max(found.band_mm, narrowest_mm), points);
    if (round > 0 && found.inliers.size() == before) break;
    found.fit = fit_figure_from(found.fit.figure, found.inliers);
    double squares = 0;
    for (const Eigen::Vector3d& point : found.inliers)
      squares += std::pow(gap_from(found.fit.figure, point), 2);
    found.band_mm = kBandInRms * std::sqrt(squares / static_cast<double>(found.inliers.size()));
  }
  return found;
}

RobustFigure find_figure(Element element, Places points) {
  constexpr std::size_t kFewestToSift = 40;  // among fewer, a stray cannot be told from the form
  constexpr int kDraws = 60;                 // one of them is free of strays, if half of the points are
  constexpr int kConeDraws = 10;             // each takes a search of its own
  constexpr std::size_t kConePoints = 10;
  if (points.size() < kFewestToSift)
    return judged({fit_figure(element, points), {points.begin(), points.end()}});
  const PlaceList jury = thinned(points, kFigureJurors);
  const bool cone = element == Element::Cone;
  FigureFit best = fit_figure(element, jury);
  if (best.ok()) best.figure = concentrated(best.figure, jury);
  double least_mm = best.ok() ? median_gap(best.figure, jury) : std::numeric_limits<double>::infinity();
  Random random;
  for (int trial = 0; trial < (cone ? kConeDraws : kDraws); ++trial) {
    PlaceList drawn(cone ? kConePoints : 3);
    for (Eigen::Vector3d& point : drawn) point = jury[random.below(jury.size())];
    FigureFit guess = fit_figure(element, drawn);
    if (!guess.ok()) continue;
    if (cone) guess.figure = concentrated(guess.figure, jury);
    if (const double gap_mm = median_gap(guess.figure, jury); gap_mm < least_mm)
      std::tie(best, least_mm) = std::pair(guess, gap_mm);
  }
  if (!best.ok()) return {best};
  return judged(settle_figure(best.figure, kBandInRms * kSigmaPerMedian * least_mm, points));
}

RobustFigure cone_at(Places points, const Eigen::Vector3d& place_mm) {
  constexpr std::size_t kFirstPatch = 150;
  constexpr std::size_t kLargestPatch = 40'000;
  constexpr std::size_t kLargestSeed = 5000;
  constexpr std::size_t kSeedPoints = 15;
  constexpr double kLeastGrowth = 1.02;  // it has then been followed to its end
  constexpr double kLeastShare = 0.15;   // of a patch; less is other surfaces that happen to cross it
  PlaceList sorted(points.begin(), points.end());
  const auto nearest = [&](std::size_t count) {
    count = std::min(count, sorted.size());
    std::ranges::nth_element(sorted, sorted.begin() + static_cast<std::ptrdiff_t>(count) - 1, {},
                             [&](const Eigen::Vector3d& p) { return (p - place_mm).squaredNorm(); });
    return Places(sorted).first(count);
  };
  RobustFigure found{{.failure = phrase("there are no points")}};
  if (points.empty()) return found;
  // Curvature shows only in a patch that is wide against the noise.
  std::size_t count = kFirstPatch;
  for (; !found.fit.ok() && count < std::min(3 * points.size(), kLargestSeed); count *= 3) {
    found = find_figure(Element::Cone, nearest(count));
    if (found.fit.ok() && median_gap(found.fit.figure, nearest(kSeedPoints)) > found.band_mm)
      found.fit.failure = phrase("the nearest cone does not pass through that place");
  }
  const double band_mm = found.band_mm;
  for (count /= 2; found.fit.ok(); count *= 2) {
    // A band that adapted would open where the cone runs into its neighbours.
    const Places patch = nearest(count);
    const std::size_t before = found.inliers.size();
    if (static_cast<double>(within_band(found.fit.figure, band_mm, patch).size()) <
        kLeastShare * static_cast<double>(patch.size()))
      break;
    for (int round = 0; round < 3 && found.fit.ok(); ++round) {
      found.inliers = within_band(found.fit.figure, band_mm, patch);
      found.fit = fit_figure_from(found.fit.figure, thinned(found.inliers, kLargestPatch));
    }
    if (static_cast<double>(found.inliers.size()) < kLeastGrowth * static_cast<double>(before)) break;
  }
  return found.fit.ok() ? judged(settle_figure(found.fit.figure, band_mm, PlaceList(found.inliers))) : found;
}

}  // namespace sheetlight::fitting
