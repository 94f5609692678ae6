#include "core/fitting/minimum_zone.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <numbers>
#include <tuple>

#include <Clp_C_Interface.h>

#include "core/base/phrase.hpp"

namespace sheetlight::fitting {
namespace {

constexpr double kUnbounded = 1e30;

/// The least `top` for which every row's `value + gradient . step <= top`, with each unknown within its
/// reach.
class MinimaxProgram {
 public:
  explicit MinimaxProgram(const Figure::Step& reach) : model_(Clp_newModel(), Clp_deleteModel) {
    constexpr double kTolerance = 1e-10;  // the rows are scaled to about 1
    std::array<double, kColumns> lowest{};
    std::array<double, kColumns> highest{};
    std::array<double, kColumns> cost{};
    for (int i = 0; i < 7; ++i) lowest[i] = -(highest[i] = reach[i]);
    lowest.back() = -(highest.back() = kUnbounded);
    cost.back() = 1;
    const std::array<CoinBigIndex, kColumns + 1> starts{};
    Clp_setLogLevel(model_.get(), 0);
    Clp_loadProblem(model_.get(), kColumns, 0, starts.data(), nullptr, nullptr, lowest.data(), highest.data(),
                    cost.data(), nullptr, nullptr);
    Clp_scaling(model_.get(), 0);
    Clp_setPrimalTolerance(model_.get(), kTolerance);
    Clp_setDualTolerance(model_.get(), kTolerance);
  }

  void add(double value, const Figure::Step& gradient) {
    constexpr std::array<int, kColumns> kIndices{0, 1, 2, 3, 4, 5, 6, 7};
    constexpr std::array<CoinBigIndex, 2> kStarts{0, kColumns};
    std::array<double, kColumns> row{};
    std::copy_n(gradient.data(), 7, row.begin());
    row.back() = -1;
    const double lowest = -kUnbounded;
    const double highest = -value;
    Clp_addRows(model_.get(), 1, &lowest, &highest, kStarts.data(), kIndices.data(), row.data());
  }

  /// The step and the top.
  std::pair<Figure::Step, double> solve() {
    Clp_dual(model_.get(), 0);
    const double* solution = Clp_getColSolution(model_.get());
    return {Figure::Step(solution), solution[7]};
  }

 private:
  static constexpr int kColumns = 8;
  std::unique_ptr<Clp_Simplex, void (*)(Clp_Simplex*)> model_;
};

class ZoneSearch {
 public:
  ZoneSearch(const Figure& figure, Places points, Criterion criterion)
      : points_(points), criterion_(criterion) {
    Figure::Step squares = Figure::Step::Zero();
    for (const Eigen::Vector3d& point : points)
      squares += figure.offset_of(point).gradient.colwise().squaredNorm().transpose();
    Figure::Step unknowns = figure.unknowns();
    if (figure.element == Element::Circle) unknowns.segment<3>(2).setZero();
    if (criterion != Criterion::MinimumZone) unknowns[Figure::kRadius] = 0;
    for (int i = 0; i < 7; ++i)
      per_mm_[i] =
          squares[i] > 0 ? unknowns[i] * std::sqrt(static_cast<double>(points.size()) / squares[i]) : 0;
  }

  /// What the criterion makes least.
  [[nodiscard]] double cost_mm(const Figure& figure) const {
    const auto [lowest_mm, highest_mm] = extremes_about(figure, points_);
    return criterion_ == Criterion::MinimumZone ? std::max(highest_mm, -lowest_mm)
           : criterion_ == Criterion::Inscribed ? -lowest_mm
                                                : highest_mm;
  }

  /// The best step in the linear model that moves the points by about `reach_mm` at most, and its cost there.
  /// Few points ever bound a zone, so a point joins the program only once a step has left it outside.
  [[nodiscard]] std::pair<Figure::Step, double> step_from(const Figure& figure, double unit_mm,
                                                          double reach_mm) const {
    constexpr int kMostRounds = 200;
    constexpr std::size_t kRowsInRound = 8;
    constexpr double kSlack = 1e-9;  // ten times the program's own tolerance
    MinimaxProgram program((per_mm_.array() > 0).cast<double>() * (reach_mm / unit_mm));
    Figure::Step step = Figure::Step::Zero();
    double top_mm = -kUnbounded;
    for (int round = 0; round < kMostRounds; ++round) {
      std::vector<std::pair<double, std::size_t>> outside;
      for (std::size_t i = 0; i < points_.size(); ++i) {
        const Figure::Offset offset = figure.offset_of(points_[i]);
        const Eigen::Vector2d after_mm = offset.distance_mm + offset.gradient * step;
        const double beyond_mm = side_of(figure, after_mm).dot(after_mm);
        if (beyond_mm > top_mm + kSlack * unit_mm) outside.emplace_back(-beyond_mm, i);
      }
      if (outside.empty()) break;
      const std::size_t count = std::min(kRowsInRound, outside.size());
      std::partial_sort(outside.begin(), outside.begin() + static_cast<std::ptrdiff_t>(count), outside.end());
      for (const auto& worst : std::span(outside).first(count)) {
        const Figure::Offset offset = figure.offset_of(points_[worst.second]);
        const Eigen::Vector2d side = side_of(figure, offset.distance_mm + offset.gradient * step);
        program.add(side.dot(offset.distance_mm) / unit_mm,
                    (offset.gradient.transpose() * side).cwiseProduct(per_mm_));
      }
      const auto [scaled, top] = program.solve();
      const Figure::Step before = std::exchange(step, unit_mm * scaled.cwiseProduct(per_mm_));
      top_mm = unit_mm * top;
      if (round > 0 && step == before) break;
    }
    return {step, top_mm};
  }

 private:
  /// The unit direction in which an offset counts.
  [[nodiscard]] Eigen::Vector2d side_of(const Figure& figure, const Eigen::Vector2d& offset_mm) const {
    if (figure.element == Element::Line) return offset_mm.normalized();
    const bool inward =
        criterion_ == Criterion::MinimumZone ? offset_mm.x() < 0 : criterion_ == Criterion::Inscribed;
    return {inward ? -1 : 1, 0};
  }

  Places points_;
  Criterion criterion_;
  Figure::Step per_mm_;  // the step in each unknown that moves the points by 1 mm; 0 for one that is held
};

/// Whether no half of the round is empty, without which a larger one can always be laid against the points.
bool surrounded(const Figure& figure, Places points) {
  if (figure.element == Element::Sphere) {
    const Eigen::Vector3d side = centroid_of(points) - figure.point_mm;
    return std::ranges::any_of(points,
                               [&](const Eigen::Vector3d& p) { return side.dot(p - figure.point_mm) <= 0; });
  }
  std::vector<double> turns;
  for (const Eigen::Vector3d& point : points)
    turns.push_back(std::atan2(figure.local(point).y(), figure.local(point).x()));
  std::ranges::sort(turns);
  turns.push_back(turns[0] + 2 * std::numbers::pi);
  return std::ranges::adjacent_find(turns, [](double a, double b) { return b - a >= std::numbers::pi; }) ==
         turns.end();
}

}  // namespace

std::pair<double, double> extremes_about(const Figure& figure, Places points) {
  double lowest_mm = std::numeric_limits<double>::infinity();
  double highest_mm = -lowest_mm;
  for (const Eigen::Vector3d& point : points) {
    const double distance_mm = figure.distance_mm(point);
    lowest_mm = std::min(lowest_mm, distance_mm);
    highest_mm = std::max(highest_mm, distance_mm);
  }
  return {figure.element == Element::Line ? -highest_mm : lowest_mm, highest_mm};
}

FigureFit tighten(Figure figure, Places points, Criterion criterion) {
  constexpr int kMostSteps = 60;
  constexpr double kNoWidthMm = 1e-10;    // the points lie on it, as far as doubles tell
  constexpr double kSettledShare = 1e-9;  // of the first zone
  constexpr double kFirstReach = 10;      // in that zone
  if (criterion != Criterion::MinimumZone) {
    if (figure.element != Element::Circle && figure.element != Element::Sphere &&
        figure.element != Element::Cylinder)
      return {.failure = phrase("only a circle, a sphere or a cylinder is inscribed or circumscribed")};
    if (!surrounded(figure, points))
      return {.failure =
                  phrase("the points cover less than half of the round, so they hold no such one in place")};
  }
  const auto [lowest_mm, highest_mm] = extremes_about(figure, points);
  const double unit_mm = highest_mm - lowest_mm;
  if (unit_mm < kNoWidthMm) return {.figure = figure};
  const ZoneSearch search(figure, points, criterion);
  double cost_mm = search.cost_mm(figure);
  double reach_mm = kFirstReach * unit_mm;
  for (int round = 0; round < kMostSteps && reach_mm > kSettledShare * unit_mm; ++round) {
    const auto [step, promised_mm] = search.step_from(figure, unit_mm, reach_mm);
    const Figure next = figure.moved(step);
    const double now_mm = search.cost_mm(next);
    const double before_mm = cost_mm;
    if (now_mm < cost_mm) std::tie(figure, cost_mm) = std::pair(next, now_mm);
    if (before_mm - promised_mm < kSettledShare * unit_mm) break;
    reach_mm *= before_mm - now_mm > (before_mm - promised_mm) / 2 ? 2 : 0.25;
  }
  if (criterion != Criterion::MinimumZone)
    figure.radius_mm += criterion == Criterion::Inscribed ? -cost_mm : cost_mm;
  return {.figure = figure};
}

}  // namespace sheetlight::fitting
