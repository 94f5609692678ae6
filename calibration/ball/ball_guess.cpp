#include "calibration/ball/ball_guess.hpp"

#include <algorithm>
#include <cmath>

#include <ceres/dynamic_numeric_diff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>

#include "calibration/solve/bundle/parts.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight::calibration {
namespace {

struct CeresMisses {
  const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& misses;
  Eigen::Index size;

  bool operator()(double const* const* unknowns, double* residuals) const {
    const Eigen::VectorXd values = misses(Eigen::VectorXd::Map(unknowns[0], size));
    std::ranges::copy(values, residuals);
    return values.allFinite();
  }
};

/// From each circle's centre to the ball's, in the sheet's own directions: two within it, then its normal.
Eigen::Matrix3Xd centre_offsets_mm(const std::vector<BallCut>& cuts, const Laser& laser,
                                   const Eigen::VectorXd& unknowns) {
  const Eigen::Matrix3d sheet_from_camera = fitting::frame_about(laser.normal);
  const Eigen::Isometry3d camera_from_flange = mount_of(unknowns).inverse();
  const Eigen::Vector3d ball_mm = unknowns.segment<3>(6);
  Eigen::Matrix3Xd offsets_mm(3, cuts.size());
  for (int i = 0; i < std::ssize(cuts); ++i)
    offsets_mm.col(i) =
        sheet_from_camera *
        (camera_from_flange * (cuts[i].base_from_flange.inverse() * ball_mm) - cuts[i].arc.centre_mm);
  return offsets_mm;
}

/// Slides the mount along the sheet's normal to where the circles have their radii.
void place_along_normal(const std::vector<BallCut>& cuts, const Laser& laser, double radius_mm,
                        BallGuess& guess) {
  constexpr double kOtherPlaceShare = 0.5;  // of the radius
  constexpr double kClearlyWorse = 2;
  const Eigen::ArrayXd offsets_mm = centre_offsets_mm(cuts, laser, guess.unknowns).row(2).transpose();
  std::vector<std::pair<double, double>> trials;  // a miss, and its shift
  for (int i = 0; i < std::ssize(cuts); ++i) {
    for (const double side : {-1, 1}) {
      const double shift_mm =
          offsets_mm[i] +
          side * std::sqrt(std::max(0.0, radius_mm * radius_mm - std::pow(cuts[i].arc.radius_mm, 2)));
      std::vector<double> misses_mm;
      for (int j = 0; j < std::ssize(cuts); ++j)
        misses_mm.push_back(
            std::abs(std::hypot(cuts[j].arc.radius_mm, offsets_mm[j] - shift_mm) - radius_mm));
      trials.emplace_back(quantile(misses_mm, 0.8), shift_mm);
    }
  }
  const std::pair<double, double> best = std::ranges::min(trials);
  guess.two_sided = std::ranges::any_of(trials, [&](const std::pair<double, double>& trial) {
    return std::abs(trial.second - best.second) > kOtherPlaceShare * radius_mm &&
           trial.first < kClearlyWorse * best.first;
  });
  guess.unknowns.segment<3>(3) += mount_of(guess.unknowns).linear() * laser.normal * best.second;
}

}  // namespace

Eigen::Isometry3d mount_of(const Eigen::VectorXd& unknowns) {
  return to_isometry({unknowns[0], unknowns[1], unknowns[2], unknowns[3], unknowns[4], unknowns[5]});
}

Eigen::MatrixXd minimise_misses(const std::function<Eigen::VectorXd(const Eigen::VectorXd&)>& misses,
                                Eigen::VectorXd& unknowns) {
  CeresMisses functor{misses, unknowns.size()};
  ceres::NumericDiffOptions differences;
  differences.relative_step_size = 1e-5;
  auto* cost = new ceres::DynamicNumericDiffCostFunction<CeresMisses>(&functor, ceres::DO_NOT_TAKE_OWNERSHIP,
                                                                      differences);
  const auto count = static_cast<int>(misses(unknowns).size());
  cost->AddParameterBlock(static_cast<int>(unknowns.size()));
  cost->SetNumResiduals(count);
  ceres::Problem problem;
  problem.AddResidualBlock(cost, nullptr, unknowns.data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  options.logging_type = ceres::SILENT;
  options.max_num_iterations = 40;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(unknowns.size(), count);
  Eigen::VectorXd residuals(count);
  const double* values = unknowns.data();
  double* slopes = columns.data();
  cost->Evaluate(&values, residuals.data(), &slopes);
  return columns.transpose();
}

BallGuess guess_mount(const std::vector<BallCut>& all_cuts, const Laser& laser, double radius_mm,
                      const Progress& progress) {
  constexpr std::size_t kMostGuessCuts = 30;
  constexpr double kLeastLossShare = 1e-3;
  double loss_mm = radius_mm;
  std::vector<BallCut> cuts;
  for (const std::uint32_t i : spread_indices(all_cuts.size(), kMostGuessCuts)) cuts.push_back(all_cuts[i]);
  const auto misses = [&](const Eigen::VectorXd& unknowns) -> Eigen::VectorXd {
    const Eigen::ArrayXd misses_mm =
        Eigen::MatrixXd(centre_offsets_mm(cuts, laser, unknowns).topRows(2)).reshaped();
    // Beyond the loss a miss counts only by its logarithm, so that a false arc does not rule.
    return loss_mm * (misses_mm / loss_mm).asinh();
  };
  const auto lengths_mm = [&](const BallGuess& guess) {
    const Eigen::VectorXd lengths =
        centre_offsets_mm(cuts, laser, guess.unknowns).topRows(2).colwise().norm().transpose();
    return std::vector(lengths.begin(), lengths.end());
  };
  // The twelve turns of a tetrahedron leave no rotation more than 90 degrees from a start.
  BallGuess best;
  for (int start = 0; start < 12; ++start) {
    progress.throw_if_cancelled();
    Eigen::Isometry3d mount(
        Eigen::AngleAxisd(to_radians(120 * (start % 3)), Eigen::Vector3d::Ones().normalized()));
    if (start >= 3) mount.rotate(Eigen::AngleAxisd(to_radians(180), Eigen::Vector3d::Unit(start / 3 - 1)));
    BallGuess guess{Eigen::VectorXd(kBallUnknowns)};
    guess.unknowns << Eigen::VectorXd::Map(to_pose(mount).data(), 6),
        cuts[0].base_from_flange * mount * cuts[0].arc.centre_mm, 0;
    minimise_misses(misses, guess.unknowns);
    guess.miss_mm = median(lengths_mm(guess));
    if (start == 0 || guess.miss_mm < best.miss_mm) best = std::move(guess);
  }
  // A wrong row drags the guess, and does so less each time that the loss narrows to the usual miss.
  for (int round = 0; round < 3; ++round) {
    loss_mm = best.miss_mm + kLeastLossShare * radius_mm;
    minimise_misses(misses, best.unknowns);
    best.miss_mm = median(lengths_mm(best));
  }
  std::ranges::copy(to_pose(mount_of(best.unknowns)), best.unknowns.begin());
  place_along_normal(cuts, laser, radius_mm, best);
  return best;
}

std::string better_ball_reading(const std::vector<BallCut>& cuts, const std::vector<OtherReading>& others,
                                const Laser& laser, double radius_mm, double given_mm,
                                const Progress& progress) {
  constexpr double kFarBetter = 4;
  double least_mm = given_mm / kFarBetter;
  std::string best;
  const auto attempt = [&](const std::string& advice, const auto& pose_of) {
    std::vector<BallCut> changed = cuts;
    for (BallCut& cut : changed) cut.base_from_flange = pose_of(cut);
    const double miss_mm = guess_mount(changed, laser, radius_mm, progress).miss_mm;
    if (!(miss_mm < least_mm)) return;
    least_mm = miss_mm / 2;  // of readings that fit alike, the first is the plainest
    best = advice;
  };
  for (const double factor : {1000.0, 25.4, 0.001}) {
    attempt(pose_unit_advice(factor), [&](BallCut cut) {
      cut.base_from_flange.translation() *= factor;
      return cut.base_from_flange;
    });
  }
  attempt(inverse_pose_advice(), [](const BallCut& cut) { return cut.base_from_flange.inverse(); });
  for (const OtherReading& other : others)
    attempt(other.advice, [&](const BallCut& cut) { return other.base_from_flange.at(cut.view); });
  return best;
}

}  // namespace sheetlight::calibration
