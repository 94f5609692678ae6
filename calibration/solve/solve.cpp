#include "calibration/solve/solve.hpp"

#include <opencv2/core/eigen.hpp>

#include "calibration/solve/bundle/parts.hpp"
#include "calibration/solve/bundle/statistics.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// Which parts of a rig one solve works on, and from what.
struct Job {
  std::optional<Observations> camera;
  std::vector<std::optional<Observations>> lasers;
  std::optional<Observations> motion;
  MotionOptions motion_options;
  bool keep_motion_sense = false;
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
}

std::string add_parts(const Job& job, Bundle& bundle, Report& report, const Progress& progress) {
  if (job.camera) {
    if (std::string failure = add_camera(bundle, *job.camera, report, progress); !failure.empty())
      return failure;
    check_camera(bundle, report);
  }
  for (int i = 0; i < std::ssize(job.lasers); ++i) {
    if (!job.lasers[i]) continue;
    if (std::string failure = add_sheet(bundle, *job.lasers[i], i, report); !failure.empty()) return failure;
  }
  if (job.motion) {
    if (std::string failure = add_stage(bundle, *job.motion, job.motion_options.type, report);
        !failure.empty()) {
      return failure;
    }
  }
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

  std::optional<Motion> motion;
  if (job.motion) {
    motion = orient_stage(bundle, job.motion_options,
                          job.keep_motion_sense ? std::optional(rig.motion->direction) : std::nullopt);
    check_stage(bundle, job.motion_options, report);
  }
  const Statistics statistics = analyse(bundle);
  assess(bundle, statistics.without, report);
  if (job.camera) {
    result.rig.camera = bundle.camera;
    result.rig.camera_evidence = evidence_of(statistics.camera, depth_seen(bundle, {}, false), *job.camera);
    for (Laser& laser : result.rig.lasers) laser.stale = true;
    if (result.rig.motion) result.rig.motion->stale = true;
  }
  for (int i = 0; i < std::ssize(bundle.sheets); ++i) {
    if (!bundle.sheets[i].used) continue;
    check_sheet(bundle, i, report);
    Laser& laser = i < std::ssize(rig.lasers) ? result.rig.lasers[i] : result.rig.lasers.emplace_back();
    laser.normal = bundle.sheets[i].plane.normalized();
    laser.distance_mm = 1 / bundle.sheets[i].plane.norm();
    laser.stale = false;
    laser.evidence = evidence_of(statistics.sheets[i], depth_seen(bundle, i, false), *job.lasers[i]);
  }
  if (motion) keep_motion(job, bundle, *motion, statistics.stage, result);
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
  const std::vector<std::string> stale = result.rig.stale_parts();
  std::string names;
  for (const std::string& part : stale) names += (names.empty() ? "" : ", ") + part;
  if (!stale.empty()) {
    report.warnings.push_back(
        stale.size() > 1
            ? phrase(
                  "stale since the camera changed: {}; calibrate them again, or run {} if the rig holds their observations",
                  names, task::kCalibrateAll)
            : phrase(
                  "stale since the camera changed: {}; calibrate it again, or run {} if the rig holds its observations",
                  names, task::kCalibrateAll));
  }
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

}  // namespace

Result solve_camera(const Observations& observations, const Rig& rig, const Progress& progress) {
  const Result result = run({.camera = observations}, rig, progress);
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
  Job job;
  job.lasers.resize(options.laser);
  job.lasers.emplace_back(observations);
  const Result result = run(job, rig, progress);
  Rig scope = result.rig;
  scope.motion.reset();
  return concluded(result, scope, options.laser);
}

Result solve_motion(const Observations& observations, const Rig& rig, const MotionOptions& options,
                    const Progress& progress) {
  const Result result = run({.motion = observations, .motion_options = options}, rig, progress);
  return concluded(result, result.rig);
}

Result solve_all(const Rig& rig, const Progress& progress) {
  Job job{.camera = usable_observations(rig.camera_evidence, rig.camera), .keep_motion_sense = true};
  bool any = job.camera.has_value();
  for (const Laser& laser : rig.lasers) {
    any = job.lasers.emplace_back(usable_observations(laser.evidence, rig.camera)).has_value() || any;
  }
  if (rig.motion) job.motion = usable_observations(rig.motion->evidence, rig.camera);
  if (job.motion) {
    job.motion_options = {.type = rig.motion->type,
                          .origin_height_mm = rig.motion->evidence->origin_height_mm,
                          .flip_axis = rig.motion->evidence->flip_axis.value_or(false)};
  }
  if (!any && !job.motion) {
    return {.failure = phrase(
                "the rig holds no observations; calibrate its camera, lasers and motion from pictures first"),
            .rig = rig};
  }
  const Result result = run(job, rig, progress);
  return concluded(result, result.rig);
}

}  // namespace sheetlight::calibration
