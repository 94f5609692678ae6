#include "calibration/solve/bundle/statistics.hpp"

#include <opencv2/core.hpp>

#include "calibration/solve/bundle/adjust.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

/// What a sight says about the shared unknowns once its own are solved for.
struct Contribution {
  cv::Mat1d own_covariance;
  cv::Mat1d own_per_shared;
  cv::Mat1d matrix;
  cv::Mat1d gradient;
};

struct SharedSystem {
  Linearisation equations;
  std::vector<Contribution> sights;
  cv::Mat1d matrix;

  explicit SharedSystem(const Bundle& bundle)
      : equations(linearise(bundle)), matrix(equations.priors.clone()) {
    const cv::Range own(0, unknown::kOwn);
    const cv::Range shared(unknown::kOwn, unknown::kOwn + matrix.rows);
    for (const SightEquations& sight : equations.sights) {
      const NormalEquations& all = sight.all;
      Contribution& part = sights.emplace_back();
      part.own_covariance = inverse_of(all.matrix(own, own));
      part.own_per_shared = -part.own_covariance * all.matrix(own, shared);
      part.matrix = all.matrix(shared, shared) + all.matrix(shared, own) * part.own_per_shared;
      part.gradient = all.gradient.rowRange(shared) + part.own_per_shared.t() * all.gradient.rowRange(own);
      matrix += part.matrix;
    }
  }
};

/// The covariance of the shared unknowns. A held camera's rows are zero.
cv::Mat1d covariance_from(const cv::Mat1d& matrix, bool camera_is_free) {
  cv::Mat1d kept = matrix.clone();
  if (!camera_is_free) {
    kept.rowRange(0, unknown::kLine) = 0.0;
    kept.colRange(0, unknown::kLine) = 0.0;
  }
  return inverse_of(kept);
}

/// One sigma serves all views but the plainly worse ones, since each alone has few points to tell by.
void measure_point_noise(Bundle& bundle) {
  constexpr double kMedianPerSigma = 1.1774;  // of the length of a two-dimensional normal error
  std::vector<double> sigmas;
  for (const Sight& sight : bundle.sights) {
    std::vector<double> misses;
    for (const Eigen::Vector2d& residual : residuals_px(sight, bundle.camera))
      misses.push_back(residual.norm());
    const auto count = static_cast<double>(misses.size());
    sigmas.push_back(median(misses) / kMedianPerSigma * std::sqrt(count / (count - 3)));
  }
  const double usual = std::max(median(sigmas), kLeastSigmaPx);
  for (std::size_t i = 0; i < sigmas.size(); ++i)
    bundle.sights[i].sigma_px = std::max(usual, sigmas[i] / 1.25);
}

/// For each sheet, and last for the stage: its residuals' variance over what their sigmas lead one to expect.
std::vector<double> variance_factors(const Bundle& bundle) {
  const SharedSystem system(bundle);
  const cv::Mat1d shared = covariance_from(system.matrix, bundle.camera_guess.has_value());
  std::vector<double> squares(bundle.sheets.size() + 1, 0);
  std::vector<double> redundancies = squares;
  for (std::size_t i = 0; i < system.sights.size(); ++i) {
    const Contribution& sight = system.sights[i];
    cv::Mat1d spread;
    cv::vconcat(sight.own_per_shared, cv::Mat1d::eye(shared.size()), spread);
    cv::Mat1d covariance(spread * shared * spread.t());
    covariance(cv::Rect(0, 0, unknown::kOwn, unknown::kOwn)) += sight.own_covariance;
    for (std::size_t part = 0; part < squares.size(); ++part) {
      const NormalEquations& equations = system.equations.sights[i].parts[part];
      squares[part] += equations.squares;
      redundancies[part] += equations.count - covariance.dot(equations.matrix);
    }
  }
  for (std::size_t part = 0; part < squares.size(); ++part) {
    squares[part] = redundancies[part] > 1e-3 ? std::max(squares[part] / redundancies[part], 0.01) : 1;
  }
  return squares;
}

/// A robot's errors of position and of angle have nothing to do with each other's size, and a board's tilt is
/// seen less well than its turn in its own plane. So each of the three is weighted by its own scatter.
void measure_levers(Bundle& bundle) {
  constexpr double kMostInBoards = 10;  // either way; few views can fit one of the three perfectly
  Stage& stage = *bundle.stage;
  const Eigen::Matrix3d board_from_base = to_isometry(stage.start).linear().transpose();
  double position_mm2 = 0;
  Eigen::Array3d angles_rad2 = Eigen::Array3d::Zero();
  for (const Sight& sight : bundle.sights) {
    if (!sight.flange) continue;
    position_mm2 += std::pow(stage.miss_mm(sight), 2) / 3;
    const Eigen::AngleAxisd miss(Eigen::Matrix3d(
        board_from_base * (*sight.flange * to_isometry(stage.line) * to_isometry(sight.pose)).linear()));
    angles_rad2 += (miss.angle() * miss.axis()).array().square();
  }
  angles_rad2.head<2>().setConstant(angles_rad2.head<2>().mean());
  if (!(angles_rad2.minCoeff() > 0)) return;
  const double board_mm = stage.half_size_mm.mean();
  stage.levers_mm = (position_mm2 / angles_rad2)
                        .sqrt()
                        .max(board_mm / kMostInBoards)
                        .min(board_mm * kMostInBoards)
                        .matrix();
}

void measure_misfits(Bundle& bundle) {
  if (bundle.stage && bundle.stage->robot) measure_levers(bundle);
  const std::vector<double> factors = variance_factors(bundle);
  std::vector<std::vector<double>> noises(bundle.sheets.size());
  for (const Sight& sight : bundle.sights) {
    for (const StripeLine& stripe : sight.stripes) noises[stripe.laser].push_back(stripe.sigma_px);
  }
  for (std::size_t i = 0; i < bundle.sheets.size(); ++i) {
    const double noise2 = std::pow(median(noises[i]), 2);
    double& misfit_px = bundle.sheets[i].misfit_px;
    misfit_px = std::sqrt(std::max(0.0, factors[i] * (noise2 + misfit_px * misfit_px) - noise2));
  }
  if (!bundle.stage) return;
  const double least_mm = 1e-5 * bundle.stage->half_size_mm.mean();
  bundle.stage->wobble_mm = std::max(least_mm, bundle.stage->wobble_mm * std::sqrt(factors.back()));
}

/// How much harder whole views pull on the result than independent noise in their points would.
double excess_variance(const SharedSystem& system, const cv::Mat1d& covariance) {
  double seen = 0;
  double expected = 0;
  for (const Contribution& sight : system.sights) {
    const cv::Mat1d leverage(covariance * sight.matrix);
    seen += sight.gradient.dot(covariance * sight.gradient);
    expected += cv::trace(leverage)[0] - cv::trace(leverage * leverage)[0];
  }
  return expected > 0.5 ? std::max(1.0, seen / expected) : 1;
}

Model shifted(Model model, const cv::Mat1d& change) {
  LensTerms lens = terms_of(model.camera);
  for (int i = 0; i < kLensUnknowns; ++i) lens[i] += change(unknown::kCamera + i);
  model.camera = with_terms(model.camera, lens);
  for (std::size_t laser = 0; laser < model.sheets.size(); ++laser) {
    for (int i = 0; i < 3; ++i) model.sheets[laser].plane[i] += change(unknown::sheet(laser) + i);
  }
  for (std::size_t board = 0; board < model.bows.size(); ++board) {
    for (int i = 0; i < 3; ++i) model.bows[board].terms_mm[i] += change(unknown::bow(model, board) + i);
  }
  for (int i = 0; i < 6 && model.stage; ++i) {
    model.stage->line[i] += change(unknown::kLine + i);
    model.stage->start[i] += change(unknown::kStart + i);
  }
  return model;
}

}  // namespace

cv::Mat1d inverse_of(const cv::Mat1d& matrix) {
  cv::Mat1d scale(matrix.rows, 1);
  for (int i = 0; i < matrix.rows; ++i) scale(i) = matrix(i, i) > 0 ? 1 / std::sqrt(matrix(i, i)) : 0;
  const cv::Mat1d scales(scale * scale.t());
  // The ridge gives what is undetermined a huge variance, where a pseudo-inverse would give it none.
  const cv::Mat1d balanced(matrix.mul(scales) + 1e-13 * cv::Mat1d::eye(matrix.size()));
  cv::Mat1d inverse;
  if (cv::invert(balanced, inverse, cv::DECOMP_CHOLESKY) == 0) {
    cv::invert(balanced + 1e-9 * cv::Mat1d::eye(matrix.size()), inverse, cv::DECOMP_SVD);
  }
  return cv::Mat1d(inverse.mul(scales));
}

bool settle(Bundle& bundle, const Progress& progress) {
  const bool has_parts = !bundle.sheets.empty() || bundle.stage;
  const int rounds = has_parts ? 6 : 3;
  for (int round = 0; round < rounds; ++round) {
    progress.report(phrase("Solving"), static_cast<double>(round) / rounds);
    measure_point_noise(bundle);
    if (has_parts && round > 0) measure_misfits(bundle);
    if (!adjust(bundle, progress)) return false;
  }
  return true;
}

Statistics analyse(const Bundle& bundle) {
  const bool camera_is_free = bundle.camera_guess.has_value();
  const SharedSystem system(bundle);
  const cv::Mat1d covariance = covariance_from(system.matrix, camera_is_free);
  const double excess = excess_variance(system, covariance);
  const cv::Range camera(unknown::kCamera, lens_unknowns(bundle.camera.lens));
  const cv::Mat1d given_camera = covariance_from(system.matrix, false);
  const cv::Mat1d sensitivity(-given_camera * system.matrix.colRange(camera));
  const auto part = [&](int first, int count) {
    const cv::Range rows(first, first + count);
    return PartError{cv::Mat1d(excess * given_camera(rows, rows)), sensitivity.rowRange(rows)};
  };

  Statistics statistics{.stage = part(unknown::kLine, 6)};
  if (camera_is_free) statistics.camera.covariance = excess * covariance(camera, camera);
  for (std::size_t i = 0; i < bundle.sheets.size(); ++i)
    statistics.sheets.push_back(part(unknown::sheet(i), 3));
  for (const Contribution& sight : system.sights) {
    const cv::Mat1d others = covariance_from(cv::Mat1d(system.matrix - sight.matrix), camera_is_free);
    // Where one view knows a thousand times more than all the others, they cannot judge it.
    const bool needed = bundle.sights.size() < 3 || !(std::abs(others.dot(sight.matrix)) < 1e3);
    statistics.without.push_back(needed ? std::nullopt
                                        : std::optional(shifted(bundle, cv::Mat1d(others * sight.gradient))));
  }
  return statistics;
}

}  // namespace sheetlight::calibration
