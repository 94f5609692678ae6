#include "calibration/wizard/verify.hpp"

#include <ctime>

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/geometry/rig_file.hpp"
#include "core/measure/shapes.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::string_view kPassedKey = "verification";
constexpr std::string_view kFailedKey = "failed_verification";

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm time{};
  gmtime_r(&now, &time);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", time.tm_year + 1900, time.tm_mon + 1,
                     time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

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
  VerifiedScan scan{{.reference = reference, .date = utc_now(), .rig_hash = rig_hash(rig), .laser = laser},
                    {}};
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
  return scan;
}

void store_verification(Rig& rig, const Verification& verification) {
  const Reference& reference = verification.reference;
  for (const std::string_view key : {kPassedKey, kFailedKey}) {
    if (rig.extra.has(key)) rig.extra.erase(key);
  }
  rig.extra.set(verification.passed() ? kPassedKey : kFailedKey,
                Json::object({{"date", verification.date},
                              {"artefact", reference.artefact == Artefact::Ball ? "ball" : "gauge block"},
                              {"nominal_mm", reference.nominal_mm},
                              {"measured_mm", verification.measured_mm},
                              {"tolerance_mm", reference.tolerance_mm},
                              {"rms_mm", verification.rms_mm},
                              {"laser", verification.laser},
                              {"rig_hash", verification.rig_hash}}));
}

std::optional<Verification> stored_verification(const Rig& rig) {
  const std::string_view key = rig.extra.has(kPassedKey) ? kPassedKey : kFailedKey;
  if (!rig.extra.has(key)) return std::nullopt;
  try {
    const Json json = rig.extra[key];
    if (json["rig_hash"].text() != rig_hash(rig)) return std::nullopt;
    return Verification{
        {json["artefact"].text() == "ball" ? Artefact::Ball : Artefact::GaugeBlock,
         json["nominal_mm"].number(), json["tolerance_mm"].number()},
        json["measured_mm"].number(),
        json["rms_mm"].number(),
        json["date"].text(),
        json["rig_hash"].text(),
        json.has("laser") ? json["laser"].integer_in(0, static_cast<int>(rig.lasers.size())) : 0};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace sheetlight::calibration
