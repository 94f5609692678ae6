#include "calibration/refine/refine.hpp"

#include <algorithm>
#include <cmath>

#include "calibration/refine/alignment.hpp"
#include "calibration/solve/uncertainty.hpp"
#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/setting.hpp"
#include "core/geometry/evidence.hpp"
#include "core/scan/scan_to_end.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kStartsTried = 8;
constexpr double kLeastOverlap = 0.2;
constexpr double kUsualTiltDeg = 1.5;
constexpr double kLargestTiltDeg = 10;
/// Of the camera's distance from the axis.
constexpr double kUsualShift = 0.02;
/// Stated uncertainty leaves out a board's own faults, so only a far larger correction is suspicious.
constexpr double kUsualSigmas = 10;
constexpr double kInsideOutShare = 0.55;  // a true part has less than half

double start_deg(const Alignment& alignment) {
  return std::remainder(to_degrees(alignment.placement.start_rad), 360);
}

int laser_of(const ScanCloud& scan) {
  int laser = 0;
  scan.visit(0, [&](const Profile& profile) { laser = profile.laser; }, 1);
  return laser;
}

/// The best of several starts; of equally good ones, the smallest angle.
Alignment search(const PartSamples& part, bool move_axis, const Progress& progress,
                 std::vector<std::string>& warnings) {
  constexpr double kEqualScore = 0.985;  // the poses of a symmetric part differ less
  constexpr double kOtherStartDeg = 5;   // nearer starts are the same one
  const std::vector<double> starts = likely_starts_rad(part, kStartsTried);
  std::vector<Alignment> trials(starts.size());
  parallel_for(starts.size(), [&](std::size_t i) {
    trials[i] =
        align_scans(part, {.start_rad = starts[i]}, {.move_axis = move_axis, .iterations = 14}, progress);
  });
  const double best_score = std::ranges::max(trials, {}, &Alignment::score).score;
  std::erase_if(trials, [&](const Alignment& trial) { return trial.score < kEqualScore * best_score; });
  Alignment best =
      std::ranges::min(trials, {}, [](const Alignment& trial) { return std::abs(start_deg(trial)); });
  const auto rival = std::ranges::find_if(trials, [&](const Alignment& trial) {
    return std::abs(std::remainder(start_deg(trial) - start_deg(best), 360)) > kOtherStartDeg;
  });
  if (best.start_determined && rival != trials.end()) {
    warnings.push_back(
        phrase("the part fits equally well at start angles of {:.1f} and {:.1f} degrees, and "
               "the smaller was taken; scan a part without symmetry to be sure",
               start_deg(best), start_deg(*rival)));
  }
  return best;
}

void move_axis(const PartSamples& part, const Placement& placement, Refinement& result) {
  if (placement.axis_mm.isZero(0)) return;
  Motion& motion = *result.rig.motion;
  const Eigen::Isometry3d table_from_corrected = placement.corrected_from_table(part).inverse();
  const Eigen::Vector3d axis = table_from_corrected.linear().col(2);
  // The origin keeps its height, which no pair of scans can tell.
  const Eigen::Vector3d origin =
      table_from_corrected.translation() - axis * table_from_corrected.translation().z() / axis.z();
  const Eigen::Isometry3d camera_from_table = motion.table_from_camera().inverse();
  motion.direction = (camera_from_table.linear() * axis).normalized();
  motion.origin_mm = camera_from_table * origin;
  result.axis_shift_mm = placement.axis_mm.tail<2>().norm();
  result.axis_tilt_deg = to_degrees(placement.axis_mm.head<2>().norm() / part.size_mm);
  if (motion.evidence) {
    // The covariance was of the axis that the board gave; the observations can still give that again.
    Evidence evidence = *motion.evidence;
    evidence.covariance = evidence.camera_sensitivity = Eigen::MatrixXd();
    motion.evidence = std::make_shared<Evidence>(std::move(evidence));
  }
  motion.refined = {result.before_mm, result.after_mm, result.axis_shift_mm, result.axis_tilt_deg};
}

/// Scans can agree for the wrong reason, since the axis absorbs other faults. `given` is the rig before.
void doubt_agreement(const PartSamples& part, const Rig& given, Refinement& result) {
  // Where two sheets cross at the axis, the wrong one puts each point as far behind it as it lay in front.
  if (part.beyond_axis_share > kInsideOutShare) {
    result.warnings.push_back(
        phrase("the points lie mostly behind the axis, so the part seems to be inside out; check that the "
               "lasers' numbers are not swapped"));
  }
  // With the wrong sign both scans show the part's mirror image, and a tilted axis makes them agree too.
  if (result.axis_tilt_deg > kUsualTiltDeg) {
    result.warnings.push_back(phrase(
        "the axis was tilted by {:.1f} degrees, more than a calibration is usually off; check the step's sign",
        result.axis_tilt_deg));
  }
  const std::optional<Uncertainty> stated = uncertainty_of(given);
  if (result.axis_shift_mm > kUsualShift * part.camera_mm.norm()) {
    result.warnings.push_back(
        phrase("the axis was moved by {:.1f} mm, more than a calibration is usually off; check the "
               "lasers' numbers, and calibrate again if the rig was knocked",
               result.axis_shift_mm));
  } else if (stated && stated->unknown.empty() && result.axis_shift_mm > kUsualSigmas * stated->rms_mm) {
    result.warnings.push_back(
        phrase("the axis was moved by {:.2f} mm, but the rig states an uncertainty of only {:.3f} mm; "
               "check the lasers' numbers, and calibrate again if the rig was knocked",
               result.axis_shift_mm, stated->rms_mm));
  }
}

void add_warnings(const PartSamples& part, Refinement& result) {
  constexpr float kSizesPerMisfit = 100;  // a good rig's scans agree to a hundredth of the part
  if (!result.start_angle_determined) {
    result.warnings.push_back(
        phrase("the part looks the same from every side, so the start angle is not determined "
               "and is given as 0; scan an irregular part"));
  }
  if (result.axis_freedoms_determined == 0) {
    result.warnings.push_back(
        phrase("these scans do not determine the axis, which was left alone; scan a tall, "
               "irregular part with two different lasers"));
  } else if (result.axis_freedoms_determined < 4) {
    result.warnings.push_back(
        phrase("these scans determine only {} of the axis's 4 tilts and shifts, and "
               "the rest were left alone; a tall, irregular part determines them all",
               result.axis_freedoms_determined));
  }
  if (result.after_mm > part.size_mm / kSizesPerMisfit) {
    result.warnings.push_back(
        phrase("the scans still differ by {:.2f} mm, which the axis cannot explain; "
               "check the step and the lasers' calibration",
               result.after_mm));
  }
}

}  // namespace

void require_turntable(const Rig& rig, const std::string& rig_name) {
  if (rig.motion && rig.motion->type == MotionType::Turntable) return;
  throw InputError(
      phrase("{} has no turntable to refine; run {} first", rig_name, task::kCalibrateTurntable));
}

Refinement refine_turntable(const Rig& rig, const ScanCloud& first, const ScanCloud& second,
                            const Progress& progress) {
  require_turntable(rig);
  progress.report(phrase("Finding the start angle"), 0);
  Refinement result{.rig = rig};
  PartSamples part = sample_part(*rig.motion, first, second);
  fit_part_normals(part, {}, progress);
  // A wrong axis bends two scans of one sheet alike, so whatever seemed to tell of it would be noise.
  const bool two_sheets = laser_of(first) != laser_of(second);
  Alignment fitted = search(part, two_sheets, progress, result.warnings);
  AlignmentOptions options{.move_axis = two_sheets, .move_start = fitted.start_determined, .samples = 12'000};
  if (!options.move_start) fitted.placement = {};

  progress.report(phrase("Fitting the axis"), 0);
  AlignmentOptions start_only = options;
  start_only.move_axis = false;
  const Alignment unchanged =
      align_scans(part, {.start_rad = fitted.placement.start_rad}, start_only, progress);
  result.before_mm = disagreement_mm(part, unchanged.placement);
  for (int round = 1; round <= 2; ++round) {
    progress.report(phrase("Fitting the axis"), round / 3.0);
    fit_part_normals(part, fitted.placement, progress);
    fitted = align_scans(part, fitted.placement, options, progress);
  }
  result.after_mm = disagreement_mm(part, fitted.placement);
  result.overlap = fitted.overlap;
  result.start_angle_determined = fitted.start_determined;
  result.axis_freedoms_determined = fitted.axis_freedoms;

  const double tilt_deg = to_degrees(fitted.placement.axis_mm.head<2>().norm() / part.size_mm);
  if (fitted.overlap < kLeastOverlap || tilt_deg > kLargestTiltDeg) {
    throw InputError(
        phrase("the scans do not fit together (at best {:.0f}% of them agree, with the axis "
               "tilted by {:.1f} degrees); check the step, the lasers' numbers, "
               "and that the part was not moved",
               100 * fitted.overlap, tilt_deg));
  }
  if (fitted.axis_freedoms == 0 || result.after_mm >= result.before_mm) {
    fitted.placement = unchanged.placement;
    result.after_mm = result.before_mm;
  }
  result.start_angle_deg = start_deg(fitted);
  move_axis(part, fitted.placement, result);
  add_warnings(part, result);
  doubt_agreement(part, rig, result);
  return result;
}

Refinement refine_turntable(const ScanSetup& setup, const Progress& progress) {
  require_turntable(setup.rig.value_or(Rig{}));
  if (setup.passes.size() != 2) {
    throw UsageError(
        phrase("refining takes two scans, not {}; give one for each laser", setup.passes.size()));
  }
  std::vector<std::shared_ptr<ScanCloud>> clouds;
  std::vector<std::string> warnings = setup.warnings;
  for (ScanPass pass : setup.passes) {
    if (!clouds.empty()) pass.options.positioning.start_at = 0;
    // Through a sink, so that the scanner does not name as mistakes the faults that this is to mend.
    ScanCloud& cloud = *clouds.emplace_back(std::make_shared<ScanCloud>());
    const ScanStatus status =
        scan_to_end({.backend = setup.backend,
                     .passes = {pass},
                     .rig = setup.rig,
                     .on_profile = [&](const Profile& profile) { cloud.append(profile); }},
                    phrase("Scanning {}", pass.source->info().name), progress);
    warnings.insert(warnings.end(), status.warnings.begin(), status.warnings.end());
  }
  Refinement result = refine_turntable(*setup.rig, *clouds[0], *clouds[1], progress);
  result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
  return result;
}

}  // namespace sheetlight::calibration
