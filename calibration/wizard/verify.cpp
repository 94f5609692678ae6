#include "calibration/wizard/verify.hpp"

#include "core/base/dates.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight::calibration {
namespace {

/// `height_mm` is a point's distance from the fitted surface, which lies `offset_mm` from the nominal one.
template <class Height>
std::vector<float> deviations(Points points, const Fit& fit, double offset_mm, const Height& height_mm) {
  std::vector<float> result;
  for (const Eigen::Vector3f& point : points) {
    const double height = height_mm(point.cast<double>());
    if (std::abs(height) <= fit.band_mm) result.push_back(static_cast<float>(height + offset_mm));
  }
  return result;
}

}  // namespace

VerifiedScan verify_scan(const ScanCloud& cloud, const Reference& reference, const Rig& rig, int laser) {
  std::vector<Eigen::Vector3f> points;
  cloud.visit(0, [&](const Profile& profile) {
    for (const ScanPoint& point : profile.points) points.emplace_back(profile.place_mm(point).cast<float>());
  });
  VerifiedScan scan{.verification = {.artefact = reference.artefact,
                                     .nominal_mm = reference.nominal_mm,
                                     .date = utc_now(),
                                     .rig_hash = rig_hash(rig),
                                     .tolerance_mm = reference.tolerance_mm,
                                     .laser = laser}};
  Verification& result = scan.verification;
  if (reference.artefact == Artefact::Ball) {
    const SphereFit ball = fit_sphere(points);
    if (!ball.ok())
      throw InputError(phrase("no ball was found: {}; scan a matt ball on a flat table", ball.failure));
    result.measured_mm = ball.diameter_mm;
    result.rms_mm = ball.rms_mm;
    scan.deviations_mm = deviations(points, ball, result.error_mm() / 2, [&](const Eigen::Vector3d& point) {
      return (point - ball.centre_mm).norm() - ball.diameter_mm / 2;
    });
  } else {
    const StepFit block = fit_step(points);
    if (!block.ok()) {
      throw InputError(
          phrase("no gauge block was found: {}; scan it with the plane that it lies on", block.failure));
    }
    result.measured_mm = block.height_mm;
    result.rms_mm = block.rms_mm;
    scan.deviations_mm = deviations(points, block, result.error_mm(), [&](const Eigen::Vector3d& point) {
      return block.normal.dot(point - block.upper_mm);
    });
  }
  result.passed = result.within_tolerance();
  return scan;
}

}  // namespace sheetlight::calibration
