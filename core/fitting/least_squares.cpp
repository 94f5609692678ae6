#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <Eigen/Geometry>

#include "core/base/phrase.hpp"
#include "core/fitting/figure.hpp"
#include "core/fitting/minimum_zone.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight::fitting {
namespace {

using Matrix7d = Eigen::Matrix<double, 7, 7>;

double squares_about(const Figure& figure, Places points) {
  double squares = 0;
  for (const Eigen::Vector3d& point : points) {
    squares += std::pow(figure.distance_mm(point), 2);
    if (figure.element == Element::Circle) squares += std::pow(figure.local(point).z(), 2);
  }
  return std::isfinite(squares) ? squares : std::numeric_limits<double>::infinity();
}

/// Levenberg-Marquardt.
Figure descend(Figure figure, Places points, int rounds) {
  constexpr double kSettledMm = 1e-11;     // of the points' RMS movement in a step
  constexpr double kSettledShare = 1e-9;   // of their RMS distance
  constexpr double kRounding = 1 + 1e-10;  // at the bottom, the sum no longer tells which way is down
  constexpr double kMostDamping = 1e6;
  const Figure::Step unknowns = figure.unknowns();
  const int rows = figure.element == Element::Line || figure.element == Element::Circle ? 2 : 1;
  double squares = squares_about(figure, points);
  double damping = 0;
  for (int round = 0; round < rounds && std::isfinite(squares); ++round) {
    Matrix7d information = Matrix7d::Zero();
    Figure::Step slope = Figure::Step::Zero();
    for (const Eigen::Vector3d& point : points) {
      const Figure::Offset offset = figure.offset_of(point);
      for (int row = 0; row < rows; ++row) {
        const Figure::Step gradient = offset.gradient.row(row).transpose().cwiseProduct(unknowns);
        information.noalias() += gradient * gradient.transpose();
        slope += gradient * offset.distance_mm[row];
      }
    }
    for (;; damping = std::max(10 * damping, 1e-8)) {
      if (damping > kMostDamping) return figure;
      Matrix7d damped = information;
      damped.diagonal() *= 1 + damping;
      const Figure::Step step = -inverse_where_known(damped) * slope;
      const Figure next = figure.moved(step);
      if (step.dot(information * step) < kSettledMm * kSettledMm * static_cast<double>(points.size()) +
                                             kSettledShare * kSettledShare * squares)
        return next;
      if (const double now = squares_about(next, points); now <= kRounding * squares) {
        figure = next;
        squares = now;
        break;
      }
    }
    damping = damping > 1e-8 ? damping / 10 : 0;
  }
  return figure;
}

Spread spread_of_places(Places points) {
  const Eigen::Vector3d centre = centroid_of(points);
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for (const Eigen::Vector3d& point : points)
    scatter.noalias() += (point - centre) * (point - centre).transpose();
  const EigenSystem system = eigen_system_of(Eigen::Matrix3d(scatter / static_cast<double>(points.size())));
  return {centre, system.vectors, system.values.cwiseMax(0).cwiseSqrt()};
}

/// The algebraic fit, which is linear, of a round element whose axis has the frame's direction.
Figure round_guess(Element element, const Eigen::Matrix3d& frame, const Eigen::Vector3d& middle_mm,
                   Places points) {
  Matrix6d information = Matrix6d::Zero();
  Vector6d sums = Vector6d::Zero();
  for (const Eigen::Vector3d& point : points) {
    const Eigen::Vector3d q = frame * (point - middle_mm);
    const double z = element == Element::Sphere || element == Element::Cone ? q.z() : 0;
    const Vector6d row(2 * q.x(), 2 * q.y(), 2 * z, 1, element == Element::Cone ? z * z : 0, 0);
    information.noalias() += row * row.transpose();
    sums += row * (element == Element::Sphere ? q.squaredNorm() : q.head<2>().squaredNorm());
  }
  Eigen::Vector3d centre = solve(information, sums).head<3>();
  if (element != Element::Sphere) centre.z() = 0;
  Figure figure{element, middle_mm + frame.transpose() * centre, frame};
  double radii = 0;
  for (const Eigen::Vector3d& point : points)
    radii += (element == Element::Cone ? figure.local(point).head<2>().norm() : figure.distance_mm(point));
  figure.radius_mm = radii / static_cast<double>(points.size());
  if (element != Element::Cone) return figure;
  // The cone's side is the line that the points' radii and heights lie along.
  double along = 0;
  double mixed = 0;
  for (const Eigen::Vector3d& point : points) {
    const Eigen::Vector3d q = figure.local(point);
    const double beyond = q.head<2>().norm() - figure.radius_mm;
    along += q.z() * q.z() - beyond * beyond;
    mixed += 2 * q.z() * beyond;
  }
  figure.half_angle_rad = std::atan2(mixed, along) / 2;
  return figure;
}

/// A cylinder's or a cone's sum of squares has many valleys, so axes in all directions are tried.
Figure best_about_any_axis(Element element, Places points, const Spread& spread) {
  constexpr int kDirections = 300;           // 8 degrees apart
  constexpr std::size_t kFollowed = 16;      // of them, beside the principal axes
  constexpr std::size_t kScoutPoints = 120;  // twenty for each unknown
  constexpr int kScoutRounds = 40;
  constexpr double kGoldenAngle = std::numbers::pi * (3 - 2.2360679774997897);
  PlaceList sample;
  for (const std::uint32_t i : spread_indices(points.size(), kScoutPoints)) sample.push_back(points[i]);
  const Eigen::Vector3d middle_mm = centroid_of(sample);
  std::vector<std::pair<double, Figure>> guesses;
  for (int i = 0; i < kDirections; ++i) {
    const double z = (i + 0.5) / kDirections;
    const double across = std::sqrt(1 - z * z);
    const Eigen::Vector3d axis(across * std::cos(i * kGoldenAngle), across * std::sin(i * kGoldenAngle), z);
    const Figure guess = round_guess(element, frame_about(axis), middle_mm, sample);
    guesses.emplace_back(squares_about(guess, sample), guess);
  }
  const auto by_squares = [](const auto& a, const auto& b) { return a.first < b.first; };
  std::partial_sort(guesses.begin(), guesses.begin() + kFollowed, guesses.end(), by_squares);
  guesses.resize(kFollowed);
  for (int axis = 0; axis < 3; ++axis)
    guesses.emplace_back(0, round_guess(element, frame_about(spread.axes.col(axis)), middle_mm, sample));
  for (auto& [squares, figure] : guesses) {
    figure = descend(figure, sample, kScoutRounds);
    squares = squares_about(figure, sample);
  }
  return std::ranges::min(guesses, by_squares).second;
}

/// With a half angle from 0 to 90 degrees.
Figure widening(Figure cone) {
  cone.half_angle_rad = std::remainder(cone.half_angle_rad, std::numbers::pi);
  if (cone.half_angle_rad >= 0) return cone;
  cone.half_angle_rad *= -1;
  cone.frame.bottomRows<2>() *= -1;
  return cone;
}

}  // namespace

FigureFit fit_figure_from(const Figure& start, Places points, Criterion criterion) {
  // A few points on a short arc converge slowly. Many that do so are not that shape.
  const int rounds = points.size() < 100 ? 300 : 40;
  const Eigen::Vector3d middle_mm = centroid_of(points);
  FigureFit fit{.figure = descend(start.centred_on(middle_mm), points, rounds)};
  if (points.empty() || !std::isfinite(squares_about(fit.figure, points)))
    return {.failure = phrase("the points do not determine one")};
  if (criterion != Criterion::LeastSquares) fit = tighten(fit.figure, points, criterion);
  if (!fit.ok()) return fit;
  fit.figure = widening(fit.figure.centred_on(middle_mm));
  const auto [lowest_mm, highest_mm] = extremes_about(fit.figure, points);
  fit.zone_mm = highest_mm - lowest_mm;
  double squares = 0;
  for (const Eigen::Vector3d& point : points) squares += std::pow(fit.figure.distance_mm(point), 2);
  fit.rms_mm = std::sqrt(squares / static_cast<double>(points.size()));
  return fit;
}

FigureFit fit_figure(Element element, Places points, Criterion criterion) {
  constexpr double kThinnest = 1e-7;        // of the points' length; less is rounding
  constexpr double kLargestRadius = 1e4;    // in that length; a flatter arc is straight
  constexpr double kFlattestCosine = 2e-3;  // of a cone's half angle: 89.9 degrees
  const std::size_t fewest = element == Element::Line ? 2
                             : element == Element::Circle
                                 ? 3
                                 : static_cast<std::size_t>(Figure{element}.unknowns().sum());
  if (points.size() < fewest)
    return {.failure = phrase("there are {} points, and at least {} are needed", points.size(), fewest)};
  const Spread spread = spread_of_places(points);
  const double length_mm = spread.deviations[2];
  if (!(length_mm > 0)) return {.failure = phrase("the points lie in one place")};
  if (element != Element::Line && spread.deviations[1] < kThinnest * length_mm)
    return {.failure = phrase("the points lie on one line")};
  if (element > Element::Plane && spread.deviations[0] < kThinnest * length_mm)
    return {.failure = phrase("the points lie in one plane")};

  Figure start{element, spread.centre, frame_about(spread.axes.col(0))};
  if (element == Element::Line) {
    start.frame.row(0) = spread.axes.col(1);
    start.frame.row(1) = spread.axes.col(2).cross(spread.axes.col(1));
    start.frame.row(2) = spread.axes.col(2);
  } else if (element == Element::Circle || element == Element::Sphere) {
    start = round_guess(element, start.frame, spread.centre, points);
  } else if (element != Element::Plane) {
    start = best_about_any_axis(element, points, spread);
  }
  FigureFit fit = fit_figure_from(start, points, criterion);
  if (fit.ok() && (std::abs(fit.figure.radius_mm) > kLargestRadius * length_mm ||
                   std::cos(fit.figure.half_angle_rad) < kFlattestCosine))
    fit.failure = phrase("the points are not curved enough");
  return fit;
}

}  // namespace sheetlight::fitting
