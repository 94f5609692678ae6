#include "calibration/solve/bundle/adjust.hpp"

#include <memory>

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <glog/logging.h>

#include "calibration/solve/bundle/residuals.hpp"

namespace sheetlight::calibration {
namespace {

struct Block {
  double* values = nullptr;
  int column = 0;  // in a sight's normal equations
};

struct Term {
  std::unique_ptr<ceres::CostFunction> cost;
  std::vector<Block> blocks;
  std::optional<std::size_t> sight;  // a prior on shared unknowns has none
  std::optional<std::size_t> part;
  ceres::LossFunction* loss = nullptr;

  [[nodiscard]] std::vector<double*> values() const {
    std::vector<double*> result;
    for (const Block& block : blocks) result.push_back(block.values);
    return result;
  }
};

/// The residuals of a bundle. They point into it, but for the camera, which is in `lens`.
class Terms {
 public:
  explicit Terms(Bundle& bundle) : lens(terms_of(bundle.camera)), bundle_(bundle) {
    held_.model = bundle.camera.lens;
    std::copy_n(bundle.camera.distortion.begin() + 5, 3, held_.rational.begin());
    for (std::size_t i = 0; i < bundle.sights.size(); ++i) {
      add_points(i);
      for (const StripeLine& stripe : bundle.sights[i].stripes) add_stripe(i, stripe);
      if (bundle.sights[i].stop) add_stop(i);
    }
    if (bundle.camera_guess) add_lens_prior(*bundle.camera_guess);
    if (bundle.stage && !bundle.stage->robot) add_stage_gauge(*bundle.stage);
  }

  LensTerms lens;
  std::array<double, 3> no_bow{};  // stands in for a flat board's
  std::vector<Term> list;

 private:
  static Block shared(double* values, int column) { return {values, unknown::kOwn + column}; }

  template <int... Sizes, class Residual>
  static std::unique_ptr<ceres::CostFunction> automatic(const Residual& residual) {
    return std::make_unique<ceres::AutoDiffCostFunction<Residual, Sizes...>>(new Residual(residual));
  }

  void add_prior(const ceres::Matrix& weights, const double* expected, Block block,
                 std::optional<std::size_t> sight = {}) {
    const ceres::Vector mean = ceres::ConstVectorRef(expected, weights.cols());
    list.push_back({std::make_unique<ceres::NormalPrior>(weights, mean), {block}, sight});
  }

  Block bow_block(const Sight& sight) {
    const std::optional<std::size_t> board = bundle_.bow_of(sight);
    // Its slopes are zero, so any column will do.
    if (!board) return {no_bow.data(), 0};
    return shared(bundle_.bows[*board].terms_mm.data(), unknown::bow(bundle_, *board));
  }

  [[nodiscard]] Eigen::Vector3d bow_shape(const Sight& sight, const Eigen::Vector2d& point_mm) const {
    return bundle_.bow_of(sight) ? sight.bow.shape_at(point_mm) : Eigen::Vector3d(0, 0, 0);
  }

  void add_points(std::size_t index) {
    Sight& sight = bundle_.sights[index];
    for (std::size_t i = 0; i < sight.pixels.size(); ++i) {
      list.push_back({automatic<2, kLensUnknowns, 6, 3>(
                          PointResidual{held_, bow_shape(sight, sight.points_mm[i]), sight.points_mm[i],
                                        sight.pixels[i], sight.sigma_px}),
                      {shared(lens.data(), unknown::kCamera), {sight.pose.data(), 0}, bow_block(sight)},
                      index,
                      {},
                      &loss_});
    }
  }

  void add_stripe(std::size_t index, const StripeLine& stripe) {
    SolvedSheet& sheet = bundle_.sheets[stripe.laser];
    const Eigen::Vector2d run = (stripe.ends_px[1] - stripe.ends_px[0]).normalized();
    const Eigen::Vector2d across =
        Eigen::Vector2d(-run.y(), run.x()) / std::hypot(stripe.sigma_px, sheet.misfit_px);
    for (const Eigen::Vector2d& end : stripe.ends_px) {
      const auto ray = bundle_.camera.unproject(end);
      if (!ray) continue;
      Sight& sight = bundle_.sights[index];
      const Eigen::Vector3d on_board_mm =
          to_isometry(sight.pose).inverse() * (*ray / sight.inverse_depth(*ray));
      list.push_back({automatic<1, kLensUnknowns, 6, 3, 3>(
                          StripeResidual{held_, bow_shape(sight, on_board_mm.head<2>()), *ray, end, across}),
                      {shared(lens.data(), unknown::kCamera),
                       {sight.pose.data(), 0},
                       shared(sheet.plane.data(), unknown::sheet(stripe.laser)),
                       bow_block(sight)},
                      index,
                      stripe.laser,
                      &loss_});
    }
  }

  void add_stop(std::size_t index) {
    Sight& sight = bundle_.sights[index];
    Stage& stage = *bundle_.stage;
    if (stage.robot) {
      list.push_back(
          {automatic<6, 6, 6, 6>(RobotResidual{to_pose(*sight.flange), stage.levers_mm, stage.wobble_mm}),
           {{sight.pose.data(), 0},
            shared(stage.line.data(), unknown::kLine),
            shared(stage.start.data(), unknown::kStart)},
           index,
           bundle_.sheets.size(),
           &stage_loss_});
      return;
    }
    const Block position{&sight.position, unknown::kPosition};
    list.push_back(
        {automatic<6, 6, 1, 6, 6>(StageResidual{stage.type, stage.half_size_mm.mean(), stage.wobble_mm}),
         {{sight.pose.data(), 0},
          position,
          shared(stage.line.data(), unknown::kLine),
          shared(stage.start.data(), unknown::kStart)},
         index,
         bundle_.sheets.size(),
         &stage_loss_});
    // Where position 0 lies is a free choice; this makes it, far too weakly to pull on anything else.
    add_prior(ceres::Matrix::Constant(1, 1, 0.1), &sight.position, position, index);
  }

  /// So wide that any tilted views override it; it keeps a weak set's result sane and its covariance finite.
  void add_lens_prior(const Camera& guess) {
    const double side = std::max(guess.width, guess.height);
    const LensTerms sigmas =
        guess.lens == LensModel::Fisheye
            ? LensTerms{guess.fx, guess.fx, 0.1 * side, 0.1 * side, 0.3, 0.1, 0.03, 0.01, HUGE_VAL}
            : LensTerms{guess.fx, guess.fx, 0.1 * side, 0.1 * side, 1, 3, 0.05, 0.05, 6, 0.5, 0.5};
    ceres::Matrix weights = ceres::Matrix::Zero(kLensUnknowns, kLensUnknowns);
    for (int i = 0; i < lens_unknowns(guess.lens); ++i) weights(i, i) = 1 / sigmas[i];
    weights(1, 1) = 1 / (0.1 * guess.fx);  // pixels are nearly square
    weights(1, 0) = -weights(1, 1);
    add_prior(weights, terms_of(guess).data(), shared(lens.data(), unknown::kCamera));
  }

  /// Holds what the line's six numbers have too many: the direction's length, and the point's place on it.
  void add_stage_gauge(Stage& stage) {
    ceres::Matrix weights = ceres::Matrix::Zero(4, 6);
    for (int i = 0; i < 3; ++i) {
      weights(0, i) = 1e3 * stage.direction()[i];
      if (stage.type == MotionType::Turntable) {
        weights(1, 3 + i) = 1e2 * stage.direction()[i];
      } else {
        weights(1 + i, 3 + i) = 1e2;
      }
    }
    add_prior(weights, stage.line.data(), shared(stage.line.data(), unknown::kLine));
  }

  Bundle& bundle_;
  HeldLens held_{};
  ceres::CauchyLoss loss_{5};
  ceres::CauchyLoss stage_loss_{10};
};

class StopWhenCancelled final : public ceres::IterationCallback {
 public:
  explicit StopWhenCancelled(const Progress& progress) : progress_(progress) {}
  ceres::CallbackReturnType operator()(const ceres::IterationSummary& /*summary*/) override {
    return progress_.cancelled() ? ceres::SOLVER_ABORT : ceres::SOLVER_CONTINUE;
  }

 private:
  const Progress& progress_;
};

void accumulate(const Term& term, const std::vector<NormalEquations*>& sums) {
  constexpr int kMostValues = kLensUnknowns * kLensUnknowns;
  std::array<double, kLensUnknowns> residuals{};
  std::array<std::array<double, kMostValues>, 4> blocks{};
  std::array<double*, 4> jacobians = {blocks[0].data(), blocks[1].data(), blocks[2].data(), blocks[3].data()};
  if (!term.cost->Evaluate(term.values().data(), residuals.data(), jacobians.data())) return;
  double squares = 0;
  for (const double residual : residuals) squares += residual * residual;
  std::array<double, 3> loss = {0, 1, 0};
  if (term.loss != nullptr) term.loss->Evaluate(squares, loss.data());
  std::vector<std::pair<int, double>> row;
  for (int r = 0; r < term.cost->num_residuals(); ++r) {
    row.clear();
    for (std::size_t b = 0; b < term.blocks.size(); ++b) {
      const int size = term.cost->parameter_block_sizes()[b];
      for (int i = 0; i < size; ++i) row.emplace_back(term.blocks[b].column + i, blocks[b][r * size + i]);
    }
    for (NormalEquations* sum : sums) {
      for (const auto& [i, slope] : row) {
        double* line = sum->matrix[i];
        for (const auto& [j, other] : row) line[j] += loss[1] * slope * other;
        sum->gradient(i) += loss[1] * slope * residuals[r];
      }
      sum->squares += loss[1] * residuals[r] * residuals[r];
      ++sum->count;
    }
  }
}

}  // namespace

bool adjust(Bundle& bundle, const Progress& progress) {
  // Ceres would write to stderr about steps that it then recovers from.
  [[maybe_unused]] static const int quiet = FLAGS_minloglevel = google::GLOG_FATAL;
  Terms terms(bundle);
  ceres::Problem::Options ownership;
  ownership.cost_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(ownership);
  for (const Term& term : terms.list) problem.AddResidualBlock(term.cost.get(), term.loss, term.values());
  if (!bundle.camera_guess) problem.SetParameterBlockConstant(terms.lens.data());

  if (problem.HasParameterBlock(terms.no_bow.data())) problem.SetParameterBlockConstant(terms.no_bow.data());

  StopWhenCancelled stop(progress);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.logging_type = ceres::SILENT;
  options.max_num_iterations = 100;
  options.initial_trust_region_radius = 1e8;
  options.function_tolerance = 1e-6;
  options.parameter_tolerance = 1e-11;
  options.callbacks.push_back(&stop);
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  progress.throw_if_cancelled();
  bundle.camera = with_terms(bundle.camera, terms.lens);
  for (Sight& sight : bundle.sights) bundle.give_bow(sight);
  return summary.IsSolutionUsable() && bundle.camera.fx > 0 && bundle.camera.fy > 0;
}

Linearisation linearise(Bundle bundle) {
  const Terms terms(bundle);
  const int size = unknown::kOwn + unknown::bow(bundle, bundle.bows.size());
  Linearisation result;
  for (std::size_t i = 0; i < bundle.sights.size(); ++i) {
    result.sights.push_back({NormalEquations(size)});
    for (std::size_t part = 0; part <= bundle.sheets.size(); ++part)
      result.sights.back().parts.emplace_back(size);
  }
  NormalEquations priors(size);
  for (const Term& term : terms.list) {
    std::vector<NormalEquations*> sums = {term.sight ? &result.sights[*term.sight].all : &priors};
    if (term.part) sums.push_back(&result.sights[*term.sight].parts[*term.part]);
    accumulate(term, sums);
  }
  result.priors = priors.matrix(cv::Range(unknown::kOwn, size), cv::Range(unknown::kOwn, size));
  return result;
}

}  // namespace sheetlight::calibration
