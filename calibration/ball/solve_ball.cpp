#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "calibration/ball/ball.hpp"
#include "calibration/ball/ball_guess.hpp"
#include "calibration/ball/head_freedom.hpp"
#include "calibration/solve/bundle/parts.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

/// Three cuts fix the mount and the ball's place; twice that tells a wrong guess from the right one.
constexpr std::size_t kFewestCuts = 6;

std::string ball_need() {
  return phrase(
      "cut the standing ball from ten or more poses, near and far and along the stripe, turning the flange 20 degrees about different axes");
}

std::vector<BallCut> cuts_in(const std::vector<BallView>& views, const PoseFile& poses, const Camera& camera,
                             const Laser& laser, double radius_mm, Report& report) {
  std::vector<BallCut> cuts;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const BallView& view = views[i];
    if (view.width != camera.width || view.height != camera.height) {
      report.rejected.push_back({view.name, phrase("it has {}x{} pixels, but the camera {}x{}", view.width,
                                                   view.height, camera.width, camera.height)});
    } else if (const std::optional<BallArc> arc = find_ball_arc(view.stripe_px, camera, laser, radius_mm)) {
      cuts.push_back({i, *arc, poses.base_from_flange.at(i)});
    } else {
      report.rejected.push_back(
          {view.name, phrase("its stripe shows no arc of a ball of {} mm; cut the ball nearer its middle",
                             2 * radius_mm)});
    }
  }
  return cuts;
}

/// The least-squares problem. Its unknowns are kBallUnknowns, and then the head's.
class BallFit {
 public:
  BallFit(std::vector<BallCut> all_cuts, const Rig& rig, int laser, double radius_mm,
          const Eigen::VectorXd& guess)
      : cuts(std::move(all_cuts)),
        head(rig, laser),
        unknowns(Eigen::VectorXd::Zero(kBallUnknowns + head.size())),
        rig_{.camera = rig.camera, .lasers = rig.lasers},
        laser_(static_cast<std::size_t>(laser)),
        radius_mm_(radius_mm) {
    unknowns.head(kBallUnknowns) = guess;
    sigma_mm_ = usual_miss_mm();
  }

  /// The distances of each cut's three points from the ball, in a column.
  [[nodiscard]] Eigen::MatrixXd misses_mm(const Eigen::VectorXd& values) const {
    Rig rig = rig_;
    head.move(rig, values.tail(head.size()));
    const Eigen::Isometry3d mount = mount_of(values);
    Eigen::MatrixXd misses(3, cuts.size());
    for (int i = 0; i < std::ssize(cuts); ++i) {
      for (int j = 0; j < 3; ++j) {
        const auto ray = rig.camera.unproject(cuts[i].arc.pixels[j]);
        const auto point = ray ? rig.lasers[laser_].intersect(*ray) : std::nullopt;
        misses(j, i) = point ? (cuts[i].base_from_flange * (mount * *point) - values.segment<3>(6)).norm() -
                                   radius_mm_ - values[kRadiusUnknown]
                             : radius_mm_;
      }
    }
    return misses;
  }

  /// Adjusts and measures the noise in turns, and rejects the cuts that lie far off.
  void settle(const std::vector<BallView>& views, Report& report, const Progress& progress) {
    constexpr int kRounds = 4;
    constexpr double kStraySigmas = 6;
    for (int round = 0; round < kRounds; ++round) {
      progress.report(phrase("Solving"), static_cast<double>(round) / kRounds);
      const Eigen::MatrixXd misses = misses_mm(unknowns);
      const double limit_mm = std::max(kStraySigmas * usual_miss_mm(), radius_mm_ / 100);
      for (auto i = std::ssize(cuts); i-- > 0 && cuts.size() > kFewestCuts;) {
        const double miss_mm = misses.col(i).cwiseAbs().maxCoeff();
        if (miss_mm < limit_mm) continue;
        report.rejected.push_back(
            {views[cuts[i].view].name,
             phrase("its arc lies {:.2f} mm off the ball of the other views; check its row", miss_mm)});
        cuts.erase(cuts.begin() + i);
      }
      weigh();
      slopes_ = minimise_misses([this](const Eigen::VectorXd& values) { return weighted_misses(values); },
                                unknowns);
      const auto count = static_cast<double>(3 * cuts.size());
      if (round + 1 < kRounds)
        sigma_mm_ = misses_mm(unknowns).norm() / std::sqrt(count - kBallUnknowns) + kRoundingMm;
    }
  }

  [[nodiscard]] Eigen::MatrixXd covariance() const { return inverse(slopes_.transpose() * slopes_); }

  /// How many times the noise of a cut a point at the ball is uncertain by, to one side.
  [[nodiscard]] double leverage() const {
    const Eigen::MatrixXd errors = covariance();
    return std::sqrt(errors.topLeftCorner(3, 3).trace() * radius_mm_ * radius_mm_ +
                     errors.block(6, 6, 3, 3).trace()) /
           sigma_mm_;
  }

  /// Each cut against the fit from the others, to first order.
  [[nodiscard]] double held_out_mm() const {
    const Eigen::MatrixXd errors = covariance();
    const Eigen::MatrixXd misses = misses_mm(unknowns);
    double squares = 0;
    for (int i = 0; i < std::ssize(cuts); ++i) {
      const Eigen::MatrixXd rows = slopes_.middleRows(3 * i, 3);
      squares += (inverse(Eigen::MatrixXd::Identity(3, 3) - rows * errors * rows.transpose()) * misses.col(i))
                     .squaredNorm();
    }
    return std::sqrt(squares / static_cast<double>(misses.size()));
  }

  std::vector<BallCut> cuts;
  HeadFreedom head;
  Eigen::VectorXd unknowns;

 private:
  static constexpr double kRoundingMm = 1e-5;

  static Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix) {
    // The ridge gives what is undetermined a huge variance.
    Eigen::MatrixXd ridged = matrix;
    ridged.diagonal() *= 1 + 1e-13;
    return ridged.ldlt().solve(Eigen::MatrixXd::Identity(matrix.rows(), matrix.cols()));
  }

  [[nodiscard]] double usual_miss_mm() const {
    const Eigen::VectorXd sizes_mm = misses_mm(unknowns).cwiseAbs().reshaped();
    return kSigmaPerMedian * median(std::vector(sizes_mm.begin(), sizes_mm.end())) + kRoundingMm;
  }

  /// A robot errs alike all through one sweep, so a sweep counts as no more than a few cuts.
  void weigh() {
    constexpr double kCutsPerSweep = 3;
    constexpr double kSameTurn = 0.02;  // the difference of two rotation matrices, about a degree
    weights_.resize(std::ssize(cuts));
    for (int i = 0; i < std::ssize(cuts); ++i) {
      const auto alike = std::ranges::count_if(cuts, [&](const BallCut& other) {
        return (other.base_from_flange.linear() - cuts[i].base_from_flange.linear()).norm() < kSameTurn;
      });
      weights_[i] = std::sqrt(std::min(1.0, kCutsPerSweep / static_cast<double>(alike))) / sigma_mm_;
    }
  }

  [[nodiscard]] Eigen::VectorXd weighted_misses(const Eigen::VectorXd& values) const {
    // The sheet's thickness and the ball's finish change how large it looks, and that would shift the mount.
    // The pull slackens further out, so that a wrong diameter shows.
    constexpr double kRadiusSigmaShare = 0.005;
    Eigen::VectorXd all(3 * std::ssize(cuts) + 1 + head.size());
    all[3 * std::ssize(cuts)] = std::asinh(values[kRadiusUnknown] / (kRadiusSigmaShare * radius_mm_));
    all.head(3 * std::ssize(cuts)) = Eigen::MatrixXd(misses_mm(values) * weights_.asDiagonal()).reshaped();
    all.tail(head.size()) = values.tail(head.size());
    return all;
  }

  Rig rig_;
  std::size_t laser_;
  double radius_mm_;
  double sigma_mm_ = 0;
  Eigen::VectorXd weights_;
  Eigen::MatrixXd slopes_;
};

void keep_mount(const BallFit& fit, const std::vector<BallView>& views, Result& result) {
  Report& report = result.report;
  const Eigen::MatrixXd misses_mm = fit.misses_mm(fit.unknowns);
  DepthRange depth_mm{HUGE_VAL, 0};
  for (int i = 0; i < std::ssize(fit.cuts); ++i) {
    const BallCut& cut = fit.cuts[i];
    report.views.push_back({.name = views[cut.view].name, .rms_mm = misses_mm.col(i).norm() / std::sqrt(3)});
    depth_mm = {std::min(depth_mm[0], cut.arc.centre_mm.z()), std::max(depth_mm[1], cut.arc.centre_mm.z())};
  }
  report.rms_mm = misses_mm.norm() / std::sqrt(static_cast<double>(misses_mm.size()));
  report.held_out_mm = fit.held_out_mm();

  std::vector<Eigen::Index> without_ball;
  for (Eigen::Index i = 0; i < fit.unknowns.size(); ++i) {
    if (i < kMotionUnknowns || i >= kBallUnknowns) without_ball.push_back(i);
  }
  fit.head.move(result.rig, fit.unknowns.tail(fit.head.size()));
  Evidence evidence = fit.head.keep_errors(result.rig, fit.covariance()(without_ball, without_ball));
  evidence.depth_mm = depth_mm;
  // A miss is the robot's error in one direction of three, and that comes back with every scan.
  // Whatever makes the ball look larger or smaller does so unevenly, and shifts its centre by about as much.
  evidence.unexplained_mm = std::hypot(std::sqrt(3) * *report.rms_mm, fit.unknowns[kRadiusUnknown]);
  result.rig.robot = {.flange_from_camera = mount_of(fit.unknowns),
                      .evidence = std::make_shared<Evidence>(std::move(evidence)),
                      .extra = result.rig.robot ? result.rig.robot->extra : Json()};
  result.rig.motion.reset();
  report.uncertainty = uncertainty_of(result.rig);
}

}  // namespace

Result solve_ball_hand_eye(const std::vector<BallView>& views, const PoseFile& poses, double diameter_mm,
                           const Rig& rig, int laser, const Progress& progress) {
  constexpr double kMostMissShare = 0.005;  // of the ball's distance; no robot is that bad
  constexpr double kMostLeverage = 60;      // well-spread poses give a few
  constexpr std::size_t kEnoughCuts = 10;
  constexpr double kMostRadiusShare = 0.015;
  Result result{.rig = rig};
  const auto failed = [&](std::string failure) {
    result.failure = std::move(failure);
    return result;
  };
  const Laser& sheet = rig.lasers.at(static_cast<std::size_t>(laser));
  const double radius_mm = diameter_mm / 2;
  const std::vector<BallCut> cuts = cuts_in(views, poses, rig.camera, sheet, radius_mm, result.report);
  if (cuts.size() < kFewestCuts) {
    const std::string why =
        result.report.rejected.empty() ? "" : " (" + commonest_rejection(result.report) + ")";
    return failed(
        phrase("only {} of {} pictures show the ball{}; {}", cuts.size(), views.size(), why, ball_need()));
  }
  BallGuess guess = guess_mount(cuts, sheet, radius_mm, progress);
  const double distance_mm = cuts[0].arc.centre_mm.norm();
  if (guess.miss_mm > distance_mm / rig.camera.fx) {
    const std::string advice =
        better_ball_reading(cuts, poses.other_readings, sheet, radius_mm, guess.miss_mm, progress);
    if (!advice.empty())
      return failed(phrase("the poses scatter the ball by {:.1f} mm: {}", guess.miss_mm, advice));
  }
  if (!(guess.miss_mm < kMostMissShare * distance_mm)) {
    return failed(phrase(
        "the poses scatter the ball by {:.1f} mm, in every known convention; check that each row belongs to its picture, and that the ball stood still",
        guess.miss_mm));
  }
  BallFit fit(cuts, rig, laser, radius_mm, guess.unknowns);
  fit.settle(views, result.report, progress);
  if (fit.cuts.size() < cuts.size()) {
    // The strays may have drawn the guess to the wrong side of the sheet.
    guess = guess_mount(fit.cuts, sheet, radius_mm, progress);
    fit = BallFit(fit.cuts, rig, laser, radius_mm, guess.unknowns);
    fit.settle(views, result.report, progress);
  }
  if (!(fit.leverage() < kMostLeverage))
    return failed(phrase("these poses do not fix the mount; {}", ball_need()));
  if (guess.two_sided)
    return failed(phrase(
        "the cuts do not show on which side of the sheet the ball lies; cut it on both sides of its middle, and check its diameter"));
  result.failure.clear();
  keep_mount(fit, views, result);
  if (fit.cuts.size() < kEnoughCuts)
    result.report.warnings.push_back(phrase("the robot has only {} views; {}", fit.cuts.size(), ball_need()));
  if (const double excess_mm = fit.unknowns[kRadiusUnknown];
      std::abs(excess_mm) > kMostRadiusShare * radius_mm) {
    result.report.warnings.push_back(phrase(
        "the ball measures about {:.1f} mm, not {}; check its diameter, and the size of the board that the laser was calibrated with",
        diameter_mm + 2 * excess_mm, diameter_mm));
  }
  return result;
}

}  // namespace sheetlight::calibration
