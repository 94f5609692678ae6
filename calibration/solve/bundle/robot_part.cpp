#include <numbers>

#include <Eigen/Cholesky>
#include <Eigen/SVD>

#include "calibration/solve/bundle/parts.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

/// A robot and a printed board agree better than this.
constexpr double kUnitTolerance = 0.02;

std::string robot_need() {
  return phrase(
      "capture the standing board from ten or more poses, turning the flange 20 degrees about different axes");
}

Eigen::Vector3d turn_vector(const Eigen::Matrix3d& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

/// The flange turns as far between two views as the camera does, which tells a symmetric board's ends apart.
void number_by_turn(std::vector<Sight>& sights, std::size_t ways) {
  for (std::size_t i = 1; i < sights.size(); ++i) {
    renumber(sights[i], ways, [&](const Six& pose) {
      double misfit = 0;
      for (std::size_t j = 0; j < i; ++j) {
        const double flange =
            turn_vector(sights[j].flange->linear().transpose() * sights[i].flange->linear()).norm();
        misfit += std::abs(
            turn_vector(to_isometry(sights[j].pose).linear() * to_isometry(pose).linear().transpose())
                .norm() -
            flange);
      }
      return misfit;
    });
  }
}

struct HandEyeGuess {
  Stage stage;                 ///< Its wobble is the board's median miss.
  double length_unit = 1;      ///< What the flange's positions had to be multiplied by.
  double second_axis_deg = 0;  ///< The RMS turn about the axis that the flange turned second most about.
};

/// The rotation that takes the camera's turns onto the flange's, as Park and Martin do, and then the shift
/// (and the poses' unit) that keeps the board's middle most nearly in one place.
HandEyeGuess guess_hand_eye(std::vector<Sight>& sights, const Board& board, bool find_unit) {
  constexpr double kUnambiguousTurn = 0.9 * std::numbers::pi;  // near half a turn the axis may flip
  number_by_turn(sights, board.symmetries().size());
  Eigen::Matrix3d agreement = Eigen::Matrix3d::Zero();
  for (const Sight& a : sights) {
    for (const Sight& b : sights) {
      const Eigen::Vector3d flange = turn_vector(a.flange->linear().transpose() * b.flange->linear());
      if (flange.norm() > kUnambiguousTurn) continue;
      agreement +=
          flange *
          turn_vector(to_isometry(a.pose).linear() * to_isometry(b.pose).linear().transpose()).transpose();
    }
  }
  const Eigen::JacobiSVD<Eigen::Matrix3d> axes(agreement, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Eigen::Isometry3d flange_from_camera = Eigen::Isometry3d::Identity();
  const Eigen::Vector3d proper(1, 1, (axes.matrixU() * axes.matrixV().transpose()).determinant());
  flange_from_camera.linear() = axes.matrixU() * proper.asDiagonal() * axes.matrixV().transpose();

  // The unknowns are the shift, the board's middle, and the unit less 1.
  Eigen::MatrixXd normal = 1e-9 * Eigen::MatrixXd::Identity(7, 7);
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(7);
  for (const Sight& sight : sights) {
    Eigen::MatrixXd rows(3, 7);
    rows << sight.flange->linear(), -Eigen::Matrix3d::Identity(),
        sight.flange->translation() * (find_unit ? 1 : 0);
    normal += rows.transpose() * rows;
    sum -= rows.transpose() * (*sight.flange * (flange_from_camera * sight.centre_mm()));
  }
  const Eigen::VectorXd solution = normal.ldlt().solve(sum);
  flange_from_camera.translation() = solution.head<3>();
  Eigen::Isometry3d base_from_board = *sights[0].flange * flange_from_camera * to_isometry(sights[0].pose);
  base_from_board.translation() = solution.segment<3>(3);

  HandEyeGuess guess{.stage = {.robot = true,
                               .line = to_pose(flange_from_camera),
                               .start = to_pose(base_from_board),
                               .half_size_mm = board.extent_mm() / 2,
                               .levers_mm = Eigen::Vector3d::Constant(board.extent_mm().mean() / 2)},
                     .length_unit = 1 + solution[6],
                     .second_axis_deg = to_degrees(std::sqrt(axes.singularValues()[1] / 2) /
                                                   static_cast<double>(sights.size()))};
  std::vector<double> misses_mm;
  for (Sight sight : sights) {
    sight.flange->translation() *= guess.length_unit;
    misses_mm.push_back(guess.stage.miss_mm(sight));
  }
  guess.stage.wobble_mm = median(misses_mm);
  return guess;
}

/// What to change when another reading of the poses fits far better than `given_mm`, the miss of the given
/// one.
std::string better_reading(const std::vector<Sight>& given, const Board& board,
                           const std::vector<OtherReading>& others, double given_mm) {
  constexpr double kFarBetter = 4;

  double least_mm = given_mm / kFarBetter;
  std::string best;
  const auto attempt = [&](std::vector<Sight> sights, std::string advice, bool keeps_unit) {
    const HandEyeGuess guess = guess_hand_eye(sights, board, true);
    if (!(guess.stage.wobble_mm < least_mm) || guess.length_unit <= 0) return;
    least_mm = guess.stage.wobble_mm / 2;  // of readings that fit alike, the first is the plainest
    std::string unit = pose_unit_advice(guess.length_unit);
    if (unit.empty())
      unit = phrase("the board measures {:.4g} times its stated size; check that, and the positions' unit",
                    1 / guess.length_unit);
    if (std::abs(guess.length_unit - 1) >= kUnitTolerance && keeps_unit)
      advice += (advice.empty() ? "" : phrase(", and ")) + unit;
    best = std::move(advice);
  };
  attempt(given, {}, true);
  std::vector<Sight> changed = given;
  for (Sight& sight : changed) sight.flange = sight.flange->inverse();
  attempt(changed, inverse_pose_advice(), true);
  for (const OtherReading& other : others) {
    for (Sight& sight : changed) sight.flange = other.base_from_flange.at(*sight.stop);
    attempt(changed, other.advice, false);
  }
  return best;
}

}  // namespace

std::string pose_unit_advice(double factor) {
  const auto is = [&](double unit) { return std::abs(factor / unit - 1) < kUnitTolerance; };
  return is(1000)    ? phrase("their positions are in metres; write them in mm")
         : is(25.4)  ? phrase("their positions are in inches; write them in mm")
         : is(0.001) ? phrase("their positions are in mm, but this format has metres")
                     : std::string();
}

std::string inverse_pose_advice() {
  return phrase(
      "they are the base's pose from the flange, or the camera stands still and the target moves; give the flange's pose in the base");
}

std::string add_robot(Bundle& bundle, const Observations& observations,
                      const std::vector<OtherReading>& others, Report& report) {
  constexpr std::size_t kFewestViews = 4;  // three always fit
  constexpr double kLeastSecondAxisDeg = 1;
  constexpr double kMostMissShare = 0.02;  // of the board's distance; no robot is that bad
  constexpr double kStrayMisses = 6;
  std::vector<Sight> sights;
  for (auto& [view, sight] : sights_of(observations, bundle.camera, report.rejected)) {
    if (!view->flange_pose) continue;
    sight.stop = view->index;
    sight.flange = Eigen::Isometry3d(*view->flange_pose);
    sights.push_back(std::move(sight));
  }
  if (sights.size() < 2) return too_few_views(sights.size(), report, robot_need());
  if (sights.size() < kFewestViews) return phrase("there are only {} views; {}", sights.size(), robot_need());

  HandEyeGuess guess = guess_hand_eye(sights, observations.board, false);
  const double pixel_mm = sights[0].centre_mm().z() / bundle.camera.fx;
  // One bad view drags the first guess, so each is tried without.
  for (std::size_t i = 0; i < sights.size() && sights.size() > kFewestViews + 1; ++i) {
    std::vector<Sight> rest = sights;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(i));
    const HandEyeGuess without = guess_hand_eye(rest, observations.board, false);
    const double miss_mm = without.stage.miss_mm(sights[i]);
    if (miss_mm < kStrayMisses * std::max(without.stage.wobble_mm, pixel_mm) ||
        without.second_axis_deg < kLeastSecondAxisDeg)
      continue;
    report.rejected.push_back(
        {sights[i].name,
         phrase("its pose puts the board {:.1f} mm from where the others do; check its row", miss_mm)});
    sights = std::move(rest);
    guess = without;
    --i;
  }
  if (guess.stage.wobble_mm > pixel_mm) {
    const std::string advice = better_reading(sights, observations.board, others, guess.stage.wobble_mm);
    if (!advice.empty())
      return phrase("the poses scatter the board by {:.1f} mm: {}", guess.stage.wobble_mm, advice);
  }
  if (!(guess.stage.wobble_mm < kMostMissShare * sights[0].centre_mm().norm())) {
    return phrase(
        "the poses scatter the board by {:.1f} mm, in every known convention; check that each row belongs to its picture, and that the board stood still",
        guess.stage.wobble_mm);
  }
  if (guess.second_axis_deg < kLeastSecondAxisDeg)
    return phrase("the flange turns about one axis at most; {}", robot_need());

  bundle.stage = guess.stage;
  bundle.stage->wobble_mm = std::max(guess.stage.wobble_mm, 0.01 * pixel_mm);
  for (const Sight& sight : sights) bundle.add_stop(sight);
  return {};
}

void check_robot(const Bundle& bundle, Report& report) {
  constexpr int kEnoughViews = 8;
  const auto count =
      std::ranges::count_if(bundle.sights, [](const Sight& sight) { return sight.flange.has_value(); });
  if (count < kEnoughViews)
    report.warnings.push_back(phrase("the robot has only {} views; {}", count, robot_need()));
}

}  // namespace sheetlight::calibration
