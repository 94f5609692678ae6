#include "calibration/solve/solve.hpp"

#include <functional>

#include <opencv2/core/eigen.hpp>

#include "calibration/solve/bundle/model_choice.hpp"
#include "calibration/solve/bundle/parts.hpp"
#include "calibration/solve/bundle/sheet_shape.hpp"
#include "calibration/solve/bundle/statistics.hpp"
#include "calibration/solve/stale.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// Which parts of a rig one solve works on, and from what.
struct Job {
  std::optional<Observations> camera;
  std::optional<LensModel> lens;  ///< Otherwise the views choose.
  std::vector<std::optional<Observations>> lasers;
  std::optional<Observations> motion;
  MotionOptions motion_options;
  bool keep_motion_sense = false;
  std::optional<Observations> robot;
  std::vector<OtherReading> other_readings;
  bool reports_on_robot = false;  ///< The other parts only help, and their views and errors are no news.
  /// Otherwise each laser stays flat or curved as it is.
  std::optional<SheetModel> sheet;

  [[nodiscard]] bool has_lasers() const {
    return std::ranges::any_of(lasers, [](const auto& laser) { return laser.has_value(); });
  }
};

/// Of the stripes of `laser`; without one, of the boards.
DepthRange depth_seen(const Bundle& bundle, std::optional<int> laser, bool only_stops) {
  DepthRange range = {HUGE_VAL, 0};
  const auto include = [&](double z) { range = {std::min(range[0], z), std::max(range[1], z)}; };
  for (const Sight& sight : bundle.sights) {
    if (!laser && (sight.stop || !only_stops)) include(sight.centre_mm().z());
    for (const StripeLine& stripe : sight.stripes) {
      for (const Eigen::Vector2d& end : stripe.ends_px) {
        const auto ray = bundle.camera.unproject(end);
        if (stripe.laser == laser && ray) include(1 / sight.plane().dot(*ray));
      }
    }
  }
  return range;
}

/// Beyond this many points a stripe is known better than its board's pose, and would only swell the file.
Observations thinned(Observations observations) {
  constexpr std::size_t kMostStripePoints = 250;
  for (View& view : observations.views) {
    std::vector<Eigen::Vector2d>& pixels = view.stripe_px;
    if (pixels.size() <= kMostStripePoints) continue;
    for (std::size_t i = 0; i < kMostStripePoints; ++i)
      pixels[i] = pixels[i * pixels.size() / kMostStripePoints];
    pixels.resize(kMostStripePoints);
  }
  return observations;
}

std::shared_ptr<Evidence> evidence_of(const PartError& error, const DepthRange& depth_mm,
                                      const Observations& observations) {
  auto evidence =
      std::make_shared<Evidence>(Evidence{.depth_mm = depth_mm, .observations = thinned(observations)});
  cv::cv2eigen(error.covariance, evidence->covariance);
  if (!error.sensitivity.empty()) cv::cv2eigen(error.sensitivity, evidence->camera_sensitivity);
  return evidence;
}

void keep_motion(const Job& job, const Bundle& bundle, Motion motion, const PartError& error,
                 Result& result) {
  const std::optional<Motion>& old = result.rig.motion;
  if (old) motion.extra = old->extra;
  if (old && old->refined) {
    result.report.warnings.push_back(
        phrase("the axis that was refined from scans is replaced by the board's; refine it again"));
  }
  if (old && old->type == motion.type) {
    const bool reversed = old->direction.dot(motion.direction) < 0;
    if (old->step) motion.step = reversed ? -*old->step : *old->step;
    if (!motion.origin_mm) {
      motion.origin_mm = old->origin_mm;
      motion.up = old->up;
    }
    if (reversed && motion.type == MotionType::Turntable && !job.motion_options.flip_axis) {
      result.report.warnings.push_back(
          phrase("the axis now points the other way than in the rig before; if scans are upside down, add {}",
                 setting::kFlipAxis));
    }
  }
  const auto evidence = evidence_of(error, depth_seen(bundle, {}, true), *job.motion);
  evidence->measured_step = result.report.step;
  evidence->flip_axis = job.motion_options.flip_axis;
  evidence->origin_height_mm = job.motion_options.origin_height_mm;
  motion.evidence = evidence;
  result.rig.motion = std::move(motion);
  result.rig.robot.reset();
}

void keep_robot(const Job& job, const Bundle& bundle, const PartError& error, Result& result) {
  check_robot(bundle, result.report);
  RobotMount& robot = result.rig.robot ? *result.rig.robot : result.rig.robot.emplace();
  robot.flange_from_camera = to_isometry(bundle.stage->line);
  robot.stale = false;
  const auto evidence = evidence_of(error, depth_seen(bundle, {}, true), *job.robot);
  // The robot's own error in reaching a pose comes back with every scan.
  evidence->unexplained_mm = std::sqrt(3) * bundle.stage->wobble_mm;
  robot.evidence = evidence;
  result.rig.motion.reset();
}

void keep_laser(const Job& job, const Bundle& bundle, int index, const PartError& error, Rig& rig,
                Report& report) {
  std::vector<Laser>& lasers = rig.lasers;
  Laser& laser = index < std::ssize(lasers) ? lasers[index] : lasers.emplace_back();
  const SheetShape shape =
      shape_sheet(bundle, index, job.sheet.value_or(laser.curved() ? SheetModel::Curved : SheetModel::Flat));
  check_sheet(bundle, index, shape.curved.has_value(), report);
  const Eigen::Vector3d& plane = bundle.sheets[index].plane;
  const Json extra = laser.extra;
  laser = shape.curved.value_or(Laser{plane.normalized(), 1 / plane.norm()});
  laser.extra = extra;
  const auto evidence = evidence_of(error, depth_seen(bundle, index, false), *job.lasers[index]);
  evidence->unexplained_mm = shape.unexplained_mm;
  evidence->stripe = usual_stripe(*job.lasers[index]);
  if (shape.curved) {
    evidence->covariance = shape.covariance;
    evidence->camera_sensitivity = shape.camera_sensitivity;
  }
  laser.evidence = evidence;
  if (shape.curved && std::ranges::count_if(bundle.sheets, &SolvedSheet::used) == 1) {
    report.rms_mm = shape.rms_mm;
    report.held_out_mm = shape.held_out_mm;
  }
  report.depth_rms_mm = std::max(report.depth_rms_mm.value_or(0), shape.depth_rms_mm);
  report.bow_mm = std::max(report.bow_mm.value_or(0), shape.bow_mm);
}

/// Says how far solving all has moved points.
void compare_with(const Rig& before, Result& result) {
  Report& report = result.report;

  const auto damaged = [](const SharedEvidence& evidence) { return evidence && !evidence->damage.empty(); };
  if (damaged(before.camera_evidence) || std::ranges::any_of(before.lasers, damaged, &Laser::evidence) ||
      (before.motion && damaged(before.motion->evidence)) ||
      (before.robot && damaged(before.robot->evidence)))
    return;
  const std::optional<Uncertainty> stated = uncertainty_of(before);
  // A part without a covariance has no observations either, and stays as it is.
  if (!result.solved() || !stated || !before.stale_parts().empty() || !(stated->rms_mm > 0)) return;
  const std::vector<Probe> probes = working_volume(before);
  double squares = 0;
  for (const Probe& probe : probes)
    squares += (measure(result.rig, probe) - measure(before, probe)).squaredNorm();
  report.moved_mm = std::sqrt(squares / static_cast<double>(probes.size()));
  report.stated_before_mm = stated->rms_mm;
  if (*report.moved_mm <= stated->rms_mm) return;
  report.warnings.push_back(phrase(
      "solving all moved points by {:.3g} mm, more than the {:.3g} mm stated before, so the steps disagree; check the rig on a part of known size",
      *report.moved_mm, stated->rms_mm));
}

std::string add_parts(const Job& job, Bundle& bundle, Report& report, const Progress& progress) {
  if (job.camera) {
    if (std::string failure = add_camera(bundle, *job.camera, job.lens, report, progress); !failure.empty())
      return failure;
    check_camera(bundle, report);
  }
  const std::size_t camera_sights = bundle.sights.size();
  for (int i = 0; i < std::ssize(job.lasers); ++i) {
    if (!job.lasers[i]) continue;
    if (std::string failure = add_sheet(bundle, *job.lasers[i], i, report); !failure.empty()) return failure;
  }
  if (job.motion) {
    if (std::string failure = add_stage(bundle, *job.motion, job.motion_options, report); !failure.empty()) {
      return failure;
    }
  }
  if (job.robot) {
    if (job.reports_on_robot) report = {};
    if (std::string failure = add_robot(bundle, *job.robot, job.other_readings, report); !failure.empty())
      return failure;
  }
  choose_bows(bundle, camera_sights, progress);
  const bool only_camera = bundle.sheets.empty() && !bundle.stage;
  if (only_camera || settle(bundle, progress)) return {};
  return phrase(
      "the views contradict each other; check the board's size and the camera's calibration, and capture again");
}

Result run(const Job& job, const Rig& rig, const Progress& progress) {
  Result result{.rig = rig};
  Report& report = result.report;
  Bundle bundle;
  bundle.camera = rig.camera;
  result.failure = add_parts(job, bundle, report, progress);
  if (!result.solved()) return result;

  check_distance(bundle.sights.front().centre_mm().norm(), report);
  std::optional<Motion> motion;
  if (job.motion) {
    motion = orient_stage(bundle, job.motion_options,
                          job.keep_motion_sense ? std::optional(rig.motion->direction) : std::nullopt);
    check_stage(bundle, job.motion_options, report);
  }
  const Statistics statistics = analyse(bundle);
  assess(bundle, statistics.without, job.reports_on_robot, report);
  for (const BoardBow& bow : bundle.bows)
    report.board_bow_mm = std::max(report.board_bow_mm.value_or(0), bow.span_mm());
  if (job.camera) {
    result.rig.camera = bundle.camera;
    result.rig.camera_evidence = evidence_of(statistics.camera, depth_seen(bundle, {}, false), *job.camera);
    for (Laser& laser : result.rig.lasers) laser.stale = true;
    if (result.rig.motion) result.rig.motion->stale = true;
    if (result.rig.robot) result.rig.robot->stale = true;
  }
  for (int i = 0; i < std::ssize(bundle.sheets); ++i) {
    Report unheard;
    if (bundle.sheets[i].used)
      keep_laser(job, bundle, i, statistics.sheets[i], result.rig, job.reports_on_robot ? unheard : report);
  }
  if (motion) keep_motion(job, bundle, *motion, statistics.stage, result);
  if (job.robot) keep_robot(job, bundle, statistics.stage, result);
  if (!job.camera && !rig.camera_evidence) check_imported_camera(bundle, report, progress);
  progress.report(phrase("Solving"), 1);
  return result;
}

/// Adds the uncertainty of `scope`, and what the user should know about the rig as a whole.
Result concluded(Result result, const Rig& scope, std::optional<int> laser = {}) {
  if (!result.solved()) return result;
  Report& report = result.report;
  if (report.rejected.size() > report.views.size()) {
    report.warnings.push_back(phrase("most pictures could not be used; {}", commonest_rejection(report)));
  }
  report.uncertainty = uncertainty_of(scope, laser);
  if (report.uncertainty && std::ranges::count(report.uncertainty->unknown, "camera") > 0) {
    report.warnings.push_back(
        phrase("the camera's share of the uncertainty is unknown, because the rig has no covariance for it; "
               "calibrate the camera from board pictures to include it"));
  }
  if (std::string stale = stale_warning(result.rig); !stale.empty())
    report.warnings.push_back(std::move(stale));
  return result;
}

/// A part's observations, when they were made at the camera's size. Its old rejections are no news.
std::optional<Observations> usable_observations(const SharedEvidence& evidence, const Camera& camera) {
  if (!evidence) return std::nullopt;
  std::optional<Observations> observations = evidence->observations;
  if (!observations && !evidence->damage.empty()) throw InputError(evidence->damage);
  const auto fits = [&](const View& view) {
    return view.board.width == camera.width && view.board.height == camera.height;
  };
  if (!observations || !std::ranges::any_of(observations->views, fits)) return std::nullopt;
  observations->rejected.clear();
  return observations;
}

/// The camera and the lasers, as far as the rig holds their observations.
Job stored_head(const Rig& rig) {
  Job job{.camera = usable_observations(rig.camera_evidence, rig.camera), .lens = rig.camera.lens};
  for (const Laser& laser : rig.lasers) job.lasers.push_back(usable_observations(laser.evidence, rig.camera));
  return job;
}

}  // namespace

Result solve_camera(const Observations& observations, const Rig& rig, LensChoice lens,
                    const Progress& progress) {
  Job job{.camera = observations};
  if (lens != LensChoice::Auto) job.lens = static_cast<LensModel>(static_cast<int>(lens) - 1);
  const Result result = run(job, rig, progress);
  return concluded(result, {.camera = result.rig.camera, .camera_evidence = result.rig.camera_evidence});
}

Result solve_laser(const Observations& observations, const Rig& rig, const LaserOptions& options,
                   const Progress& progress) {
  if (options.laser < 0 || options.laser > std::ssize(rig.lasers)) {
    return {
        .failure = phrase("there is no place for laser {}; lasers count from 0, so calibrate laser {} first",
                          options.laser, rig.lasers.size()),
        .rig = rig};
  }
  Job job{.sheet = options.sheet};
  job.lasers.resize(options.laser);
  job.lasers.emplace_back(observations);
  const Result result = run(job, rig, progress);
  Rig scope = result.rig;
  scope.motion.reset();
  scope.robot.reset();
  return concluded(result, scope, options.laser);
}

Result solve_motion(const Observations& observations, const Rig& rig, const MotionOptions& options,
                    const Progress& progress) {
  const Result result = run({.motion = observations, .motion_options = options}, rig, progress);
  return concluded(result, result.rig);
}

Result state_direction(const std::optional<Eigen::Vector3d>& direction, const Rig& rig) {
  constexpr double kLeastCrossing = 0.05;  // the sine of 3 degrees
  if (!direction && rig.lasers.empty())
    return {.failure = phrase("there is no sheet to be square to; run {} first", task::kCalibrateLaser),
            .rig = rig};
  Motion motion = rig.motion && rig.motion->type == MotionType::Linear ? *rig.motion : Motion{};
  motion.direction = direction ? *direction : Eigen::Vector3d(-rig.lasers[0].normal);
  if (!direction && motion.up) motion.direction -= motion.direction.dot(*motion.up) * *motion.up;
  if (!(motion.direction.norm() > 0)) return {.failure = phrase("the direction has no length"), .rig = rig};
  motion.direction.normalize();
  motion.stale = false;
  motion.evidence = nullptr;
  Result result{.failure = {}, .rig = rig};
  if (!rig.lasers.empty() && std::abs(motion.direction.dot(rig.lasers[0].normal)) < kLeastCrossing) {
    result.report.warnings.push_back(phrase(
        "this direction lies in the laser's sheet, so a scan would not sweep the part; give it as x right, y down and z forward from the camera"));
  }
  result.rig.motion = std::move(motion);
  result.rig.robot.reset();
  return result;
}

Result solve_hand_eye(const Observations& observations, const Rig& rig,
                      const std::vector<OtherReading>& others, const Progress& progress) {
  Job job = stored_head(rig);
  // A lens that is refined would leave a laser without observations stale.
  if (std::ranges::any_of(job.lasers, std::logical_not())) job.camera.reset();
  job.robot = observations;
  job.other_readings = others;
  job.reports_on_robot = true;
  const Result result = run(job, rig, progress);
  return concluded(result, result.rig);
}

Result solve_all(const Rig& rig, const Progress& progress) {
  Job job = stored_head(rig);
  job.keep_motion_sense = true;
  if (rig.motion) job.motion = usable_observations(rig.motion->evidence, rig.camera);
  if (job.motion) {
    job.motion_options = {.type = rig.motion->type,
                          .origin_height_mm = rig.motion->evidence->origin_height_mm,
                          .flip_axis = rig.motion->evidence->flip_axis.value_or(false)};
  }
  if (rig.robot) job.robot = usable_observations(rig.robot->evidence, rig.camera);
  if (!job.camera && !job.has_lasers() && !job.motion && !job.robot) {
    return {.failure = phrase(
                "the rig holds no observations; calibrate its camera, lasers and motion from pictures first"),
            .rig = rig};
  }
  // A direction that was stated, or an axis from markers, cannot follow a lens that is refined.
  const bool motion_is_fixed = rig.motion && !rig.motion->stale && !job.motion;
  if (motion_is_fixed && job.has_lasers()) job.camera.reset();
  Result result = run(job, rig, progress);
  compare_with(rig, result);
  return concluded(result, result.rig);
}

}  // namespace sheetlight::calibration
