#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/fitting/tools.hpp"

/// The robust fit, for any of the shapes in models.hpp. No tolerance is asked for: guesses are ranked by a
/// quantile of their distances, and the band around the best then grows or shrinks until it is
/// kBandInRms times the RMS of the points inside it. A smooth error of form is thereby taken in, while
/// strays and other surfaces stay out.
namespace sheetlight::fitting {

inline constexpr double kBandInRms = 3.5;

template <class Shape>
struct Consensus {
  Shape shape;
  double band_mm = 0;
  double rms_mm = 0;
  std::size_t count = 0;
  Matrix6d information = Matrix6d::Zero();
  std::string failure;

  [[nodiscard]] bool holds(const Eigen::Vector3d& point) const {
    return std::abs(shape.distance(point)) <= band_mm;
  }
  [[nodiscard]] PointList inliers(Points points) const {
    return points_where(points, [this](const Eigen::Vector3d& point) { return holds(point); });
  }
  [[nodiscard]] PointList outliers(Points points) const {
    return points_where(points, [this](const Eigen::Vector3d& p) { return p.allFinite() && !holds(p); });
  }
};

/// The narrowest band that single-precision coordinates of this size can fill.
double rounding_of(Points sample);

/// Coordinates that were saved with few decimals put a level plane's points on a few exact levels. Returns
/// a band that takes in the neighbouring levels if `distances` show that, and otherwise `band_mm`.
double band_across_levels(const std::vector<double>& distances, double band_mm);

/// One Gauss-Newton step on the points within the band, which stays as it is.
template <class Shape>
void improve(Consensus<Shape>& fit, Points points) {
  constexpr int kN = Shape::kUnknowns;
  struct Sums {
    Eigen::Matrix<double, kN, kN> information = Eigen::Matrix<double, kN, kN>::Zero();
    Eigen::Matrix<double, kN, 1> slope = Eigen::Matrix<double, kN, 1>::Zero();
    double squares = 0;
    std::size_t count = 0;
  };
  // Fixed ranges, added in order, so that the answer does not depend on the number of cores.
  constexpr std::size_t kGrain = 32768;
  std::vector<Sums> parts(points.size() / kGrain + 1);
  parallel_ranges(points.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    Sums sums;
    for (std::size_t i = begin; i < end; ++i) {
      const Eigen::Vector3d point = points[i].cast<double>();
      const double distance = fit.shape.distance(point);
      if (!(std::abs(distance) <= fit.band_mm)) continue;
      const Eigen::Matrix<double, kN, 1> gradient = fit.shape.gradient(point);
      sums.information.noalias() += gradient * gradient.transpose();
      sums.slope += gradient * distance;
      sums.squares += distance * distance;
      ++sums.count;
    }
    parts[begin / kGrain] = sums;
  });
  Vector6d slope = Vector6d::Zero();
  double squares = 0;
  fit.information.setZero();
  fit.count = 0;
  for (const Sums& part : parts) {
    fit.information.template topLeftCorner<kN, kN>() += part.information;
    slope.head<kN>() += part.slope;
    squares += part.squares;
    fit.count += part.count;
  }
  if (fit.count <= kN) return;
  fit.shape = fit.shape.moved(-solve(fit.information, slope));
  fit.rms_mm = std::sqrt(squares / static_cast<double>(fit.count - kN));
}

/// Improves the shape and adapts the band until both stand still.
template <class Shape>
void settle(Consensus<Shape>& fit, Points points, double narrowest_mm, int rounds = 40) {
  constexpr double kSettledShare = 1e-3;  // of the band; far less than its own scatter
  for (int round = 0; round < rounds; ++round) {
    improve(fit, points);
    const double before = std::exchange(fit.band_mm, std::max(kBandInRms * fit.rms_mm, narrowest_mm));
    if (round > 0 && std::abs(fit.band_mm - before) < kSettledShare * before) break;
  }
}

/// Draws N points. Every other draw keeps them near each other, which finds a small surface among others.
template <std::size_t N>
std::array<Eigen::Vector3d, N> draw(Points points, Random& random) {
  constexpr int kTriesForNear = 6;  // the nearest of six lies in about a sixth of the cloud
  const int tries = random.below(2) == 0 ? 1 : kTriesForNear;
  std::array<Eigen::Vector3d, N> drawn;
  drawn.fill(points[random.below(points.size())].cast<double>());
  for (std::size_t i = 1; i < N; ++i) {
    double nearest = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < tries; ++attempt) {
      const Eigen::Vector3d point = points[random.below(points.size())].cast<double>();
      const double distance = (point - drawn[0]).squaredNorm();
      if (distance == 0 || distance >= nearest) continue;
      nearest = distance;
      drawn[i] = point;
    }
  }
  return drawn;
}

/// The best of many guesses, if the shape had a half, a quarter or an eighth of the points.
template <class Shape, class Guess>
std::vector<Consensus<Shape>> best_guesses(Points sample, const Guess& guess) {
  constexpr int kGuesses = 500;
  constexpr std::size_t kJurors = 500;       // ranks guesses by an eighth of them reliably
  constexpr std::size_t kFewestToRank = 20;  // their largest distance still tells the noise
  // Most guesses are hopeless. One that would just win has fewer votes among the first jurors once in thirty.
  constexpr std::size_t kFirstJurors = 80;
  constexpr std::array<std::size_t, 3> kFewestFirstVotes{32, 13, 5};
  const PointList jury = sample_of(sample, kJurors);
  // A handful of points is fitted too well by any guess to tell the noise.
  const std::size_t fewest = std::min<std::size_t>(kFewestToRank, jury.size() * 4 / 5);
  std::vector<Consensus<Shape>> best(3);
  for (Consensus<Shape>& start : best) start.band_mm = std::numeric_limits<double>::infinity();
  std::vector<double> distances(jury.size());
  Random random;
  for (int trial = 0; trial < kGuesses; ++trial) {
    const Shape shape = guess(random);
    if (!std::isfinite(shape.distance(jury[0].cast<double>()))) continue;
    const auto hear = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        distances[i] = std::abs(shape.distance(jury[i].cast<double>()));
    };
    const std::size_t heard_first = jury.size() == kJurors ? kFirstJurors : 0;
    hear(0, heard_first);
    const auto may_win = [&](std::size_t level) {
      return static_cast<std::size_t>(std::ranges::count_if(
                 std::span(distances).first(heard_first),
                 [&](double d) { return d < best[level].band_mm; })) >= kFewestFirstVotes[level];
    };
    if (heard_first > 0 && !may_win(2) && !may_win(1) && !may_win(0)) continue;
    hear(heard_first, jury.size());
    for (std::size_t level = 0; level < best.size(); ++level) {
      const auto rank = static_cast<std::ptrdiff_t>(std::max(fewest, jury.size() >> (level + 1)));
      const double to_beat = best[level].band_mm;
      if (std::ranges::count_if(distances, [=](double d) { return d < to_beat; }) <= rank) continue;
      std::nth_element(distances.begin(), distances.begin() + rank, distances.end());
      best[level].shape = shape;
      best[level].band_mm = distances[rank];
    }
  }
  std::erase_if(best, [](const Consensus<Shape>& start) { return std::isinf(start.band_mm); });
  return best;
}

/// `guess(random)` makes a shape from a few points of `sample`, and `objection(fit, inliers)` says why a
/// fit is not that shape, or nothing.
template <class Shape, class Guess, class Objection>
Consensus<Shape> find_consensus(Points sample, const Guess& guess, const Objection& objection) {
  constexpr std::size_t kSmallSample = 100;     // whose quantile understates the noise
  constexpr double kSmallSampleWidening = 4;    // from a guess's quantile to a first band
  constexpr double kWidening = 1.5;             // narrow, so that a second surface stays out
  constexpr std::size_t kPointsPerInlier = 10;  // any shape can catch a tenth by chance
  constexpr double kSharperRms = 0.4;           // trimming plain noise gains less
  Consensus<Shape> chosen;
  chosen.failure = phrase("the points lie on one line or in one place");
  const double narrowest_mm = rounding_of(sample);
  bool first = true;
  for (Consensus<Shape>& fit : best_guesses<Shape>(sample, guess)) {
    fit.band_mm = std::max(fit.band_mm * (sample.size() < kSmallSample ? kSmallSampleWidening : kWidening),
                           narrowest_mm);
    for (int round = 0; round < 3; ++round) improve(fit, sample);
    settle(fit, sample, narrowest_mm);
    if (fit.band_mm <= narrowest_mm) {
      std::vector<double> distances;
      for (const Eigen::Vector3f& point : sample)
        distances.push_back(fit.shape.distance(point.cast<double>()));
      fit.band_mm = band_across_levels(distances, fit.band_mm);
      settle(fit, sample, fit.band_mm);
    }
    const PointList inliers = fit.inliers(sample);
    fit.failure = inliers.size() <= Shape::kUnknowns || inliers.size() * kPointsPerInlier < sample.size()
                      ? phrase("too few of the points agree on one")
                      : objection(fit, inliers);
    // A much closer fit inside the chosen one's band shows that the chosen one blurs several surfaces.
    const bool sharper =
        fit.rms_mm < kSharperRms * chosen.rms_mm && chosen.inliers(inliers).size() * 2 > inliers.size();
    if (first || (fit.failure.empty() && (!chosen.failure.empty() || sharper))) chosen = fit;
    first = false;
  }
  return chosen;
}

}  // namespace sheetlight::fitting
