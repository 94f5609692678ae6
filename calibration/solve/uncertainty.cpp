#include "calibration/solve/uncertainty.hpp"

#include <fmt/core.h>
#include <opencv2/core.hpp>
#include <opencv2/core/eigen.hpp>

#include "calibration/solve/bundle/statistics.hpp"
#include "calibration/solve/working_volume.hpp"
#include "core/geometry/evidence.hpp"

namespace sheetlight::calibration {
namespace {

/// The evidence of a part whose covariance is known and still holds; otherwise null.
const Evidence* with_covariance(const SharedEvidence& evidence, bool stale = false) {
  if (!evidence || stale) return nullptr;
  if (evidence->covariance.size() > 0) return evidence.get();
  if (!evidence->damage.empty()) throw InputError(evidence->damage);
  return nullptr;
}

template <class Part>
const Evidence* with_covariance(const Part& part) {
  return with_covariance(part.evidence, part.stale);
}

cv::Mat1d as_mat(const Eigen::MatrixXd& matrix) {
  cv::Mat1d result;
  cv::eigen2cv(matrix, result);
  return result;
}

std::optional<DepthRange> depth_range(const Rig& rig, std::optional<int> laser) {
  constexpr double kLeastShareEachWay = 0.15;
  const Evidence* evidence = laser ? with_covariance(rig.lasers.at(*laser)) : nullptr;
  if (evidence == nullptr && rig.motion) evidence = with_covariance(*rig.motion);
  if (evidence == nullptr && rig.robot) evidence = with_covariance(*rig.robot);
  if (evidence == nullptr) evidence = with_covariance(rig.camera_evidence);
  if (evidence == nullptr) return std::nullopt;
  const auto [near_mm, far_mm] = evidence->depth_mm.value();
  const double middle_mm = (near_mm + far_mm) / 2;
  return DepthRange{std::min(near_mm, (1 - kLeastShareEachWay) * middle_mm),
                    std::max(far_mm, (1 + kLeastShareEachWay) * middle_mm)};
}

Eigen::Vector2d pixel_at(const Camera& camera, double x, double y) {
  return {(0.1 + 0.8 * x) * (camera.width - 1), (0.1 + 0.8 * y) * (camera.height - 1)};
}

std::vector<Probe> probes_on_sheet(const Rig& rig, int laser, const DepthRange& depth_mm) {
  constexpr int kRows = 400;
  const bool across = rig.lasers[laser].stripe_direction() == StripeDirection::Across;
  std::vector<Probe> probes;
  for (int column = 0; column <= 6; ++column) {
    std::vector<Probe> line;
    for (int row = 0; row <= kRows; ++row) {
      const double along = column / 6.0;
      const double down = static_cast<double>(row) / kRows;
      const Eigen::Vector2d pixel =
          across ? pixel_at(rig.camera, along, down) : pixel_at(rig.camera, down, along);
      const auto ray = rig.camera.unproject(pixel);
      const auto point = ray ? rig.lasers[laser].intersect(*ray) : std::nullopt;
      if (point && point->z() >= depth_mm[0] && point->z() <= depth_mm[1])
        line.push_back({pixel, laser, point->z()});
    }
    for (std::size_t i = 0; i <= 6 && !line.empty(); ++i) probes.push_back(line[i * (line.size() - 1) / 6]);
  }
  return probes;
}

std::vector<Probe> probes_in_view(const Camera& camera, const DepthRange& depth_mm) {
  std::vector<Probe> probes;
  for (int row = 0; row <= 4; ++row) {
    for (int column = 0; column <= 4; ++column) {
      const Eigen::Vector2d pixel = pixel_at(camera, column / 4.0, row / 4.0);
      if (!camera.unproject(pixel)) continue;
      for (const double depth : depth_mm) probes.push_back({pixel, {}, depth});
    }
  }
  return probes;
}

std::vector<double> positions_of(const Rig& rig, const DepthRange& depth_mm) {
  if (!rig.motion) return {0};
  if (rig.motion->type == MotionType::Turntable) return {0, 90, 180, 270};
  const double half_width_mm = 0.2 * (depth_mm[0] + depth_mm[1]) * rig.camera.width / rig.camera.fx;
  return {-half_width_mm, 0, half_width_mm};
}

/// The rig's unknowns are the lens terms, each sheet's six (of which a flat one uses three), and the
/// motion's.
Rig nudged(Rig rig, int unknown, double amount) {
  const int laser = (unknown - kLensUnknowns) / kCurvedSheetUnknowns;
  const int of_motion = unknown - kLensUnknowns - kCurvedSheetUnknowns * static_cast<int>(rig.lasers.size());
  if (unknown < kLensUnknowns) {
    LensTerms terms = terms_of(rig.camera);
    terms[unknown] += amount;
    rig.camera = with_terms(rig.camera, terms);
  } else if (of_motion < 0) {
    Laser& sheet = rig.lasers[laser];
    const int term = (unknown - kLensUnknowns) % kCurvedSheetUnknowns;
    (term < 3 ? sheet.normal[term] : sheet.bow[term - 3]) += amount * sheet.distance_mm;
  } else if (rig.robot) {
    Six pose = to_pose(rig.robot->flange_from_camera);
    pose[of_motion] += amount;
    rig.robot->flange_from_camera = to_isometry(pose);
  } else if (of_motion < 3) {
    rig.motion->direction[of_motion] += amount;
    rig.motion->direction.normalize();
  } else if (rig.motion->origin_mm) {
    (*rig.motion->origin_mm)[of_motion - 3] += amount;
  }
  return rig;
}

cv::Mat1d joint_covariance(const Rig& rig, std::optional<int> only_laser, std::vector<std::string>& unknown) {
  const int size = kLensUnknowns + kCurvedSheetUnknowns * static_cast<int>(rig.lasers.size()) +
                   (rig.motion || rig.robot ? kMotionUnknowns : 0);
  cv::Mat1d covariance(size, size, 0.0);
  cv::Mat1d per_camera(cv::Mat1d::eye(size, lens_unknowns(rig.camera.lens)));
  const Evidence* camera = with_covariance(rig.camera_evidence);
  if (camera == nullptr) unknown.emplace_back("camera");
  const auto add = [&](const Evidence* part, int first, const std::string& name) {
    if (part == nullptr) return unknown.push_back(name);
    const cv::Range rows(first, first + static_cast<int>(part->covariance.rows()));
    as_mat(part->covariance).copyTo(covariance(rows, rows));
    if (part->camera_sensitivity.cols() == per_camera.cols)
      as_mat(part->camera_sensitivity).copyTo(per_camera.rowRange(rows));
  };
  for (int i = 0; i < std::ssize(rig.lasers); ++i) {
    if (only_laser.value_or(i) != i) continue;
    add(with_covariance(rig.lasers[i]), kLensUnknowns + kCurvedSheetUnknowns * i, fmt::format("laser {}", i));
  }
  if (rig.motion) add(with_covariance(*rig.motion), size - kMotionUnknowns, "motion");
  if (rig.robot) add(with_covariance(*rig.robot), size - kMotionUnknowns, "motion");
  if (camera != nullptr) covariance += per_camera * as_mat(camera->covariance) * per_camera.t();
  return covariance;
}

/// Of the worst laser, and the robot.
double unexplained_in(const Rig& rig, std::optional<int> only_laser) {
  const auto of = [](const SharedEvidence& evidence) {
    return evidence ? evidence->unexplained_mm.value_or(0) : 0;
  };
  double laser_mm = 0;
  for (int i = 0; i < std::ssize(rig.lasers); ++i) {
    if (only_laser.value_or(i) == i) laser_mm = std::max(laser_mm, of(rig.lasers[i].evidence));
  }
  return std::hypot(laser_mm, rig.robot ? of(rig.robot->evidence) : 0);
}

/// Three rows for each probe.
cv::Mat1d measure_all(const Rig& rig, const std::vector<Probe>& probes) {
  cv::Mat1d points(3 * static_cast<int>(probes.size()), 1);
  for (int i = 0; i < std::ssize(probes); ++i) std::ranges::copy(measure(rig, probes[i]), &points(3 * i));
  return points;
}

/// How the points move with each shift and turn of them all.
cv::Mat1d rigid_motions(const cv::Mat1d& points) {
  cv::Mat1d motions(points.rows, 6, 0.0);
  for (int row = 0; row < points.rows; ++row) {
    const int axis = row % 3;
    motions(row, axis) = 1;
    motions(row, 3 + (axis + 1) % 3) = points(row - axis + (axis + 2) % 3);
    motions(row, 3 + (axis + 2) % 3) = -points(row - axis + (axis + 1) % 3);
  }
  return motions;
}

}  // namespace

Eigen::Vector3d measure(const Rig& rig, const Probe& probe) {
  const Camera& camera = rig.camera;
  const Eigen::Vector3d ray = camera.unproject(probe.pixel)
                                  .value_or(Eigen::Vector3d((probe.pixel.x() - camera.cx) / camera.fx,
                                                            (probe.pixel.y() - camera.cy) / camera.fy, 1));
  Eigen::Vector3d point = probe.depth_mm * ray;
  if (probe.laser) point = rig.lasers.at(*probe.laser).intersect(ray).value_or(point);
  if (rig.robot) return rig.robot->flange_from_camera * point;
  if (!rig.motion) return point;
  return rig.motion->table_from_camera().inverse() * (rig.motion->cloud_from_camera(probe.position) * point);
}

std::vector<Probe> working_volume(const Rig& rig, std::optional<int> laser) {
  std::vector<Probe> probes;
  const auto sweep = [&](const std::vector<Probe>& still, const DepthRange& depth_mm) {
    for (const double position : positions_of(rig, depth_mm)) {
      for (const Probe& probe : still) probes.emplace_back(probe).position = position;
    }
  };
  for (int i = 0; i < std::ssize(rig.lasers); ++i) {
    const std::optional<DepthRange> depth_mm = laser.value_or(i) == i ? depth_range(rig, i) : std::nullopt;
    if (depth_mm) sweep(probes_on_sheet(rig, i, *depth_mm), *depth_mm);
  }
  const std::optional<DepthRange> depth_mm = depth_range(rig, {});
  if (probes.empty() && depth_mm) sweep(probes_in_view(rig.camera, *depth_mm), *depth_mm);
  return probes;
}

std::optional<Uncertainty> uncertainty_of(const Rig& rig, std::optional<int> laser) {
  const std::vector<Probe> probes = working_volume(rig, laser);
  if (probes.empty()) return std::nullopt;
  const auto [nearest, farthest] = std::ranges::minmax(probes, {}, &Probe::depth_mm);
  Uncertainty result{.near_mm = nearest.depth_mm, .far_mm = farthest.depth_mm};
  const cv::Mat1d covariance = joint_covariance(rig, laser, result.unknown);

  const cv::Mat1d points = measure_all(rig, probes);
  cv::Mat1d slopes(points.rows, covariance.rows, 0.0);
  for (int i = 0; i < covariance.rows; ++i) {
    if (!(covariance(i, i) > 0)) continue;
    const double amount = 1e-4 * std::sqrt(covariance(i, i));
    slopes.col(i) += (measure_all(nudged(rig, i, amount), probes) - points) / amount;
  }
  const auto count = static_cast<double>(probes.size());
  const cv::Mat1d weighted(slopes * covariance);
  for (int row = 0; row < slopes.rows; row += 3) {
    const double variance = weighted.rowRange(row, row + 3).dot(slopes.rowRange(row, row + 3));
    result.worst_mm = std::max(result.worst_mm, std::sqrt(std::max(0.0, variance)));
  }
  result.rms_mm = std::sqrt(std::max(0.0, weighted.dot(slopes)) / count);
  const cv::Mat1d rigid = rigid_motions(points);
  const cv::Mat1d bending(slopes - rigid * (inverse_of(cv::Mat1d(rigid.t() * rigid)) * (rigid.t() * slopes)));
  result.shape_mm = std::sqrt(std::max(0.0, bending.dot(bending * covariance)) / count);
  const double unexplained_mm = unexplained_in(rig, laser);
  for (double* part_mm : {&result.rms_mm, &result.worst_mm, &result.shape_mm})
    *part_mm = std::hypot(*part_mm, unexplained_mm);
  return result;
}

std::vector<Rig> error_modes(const Rig& rig) {
  constexpr double kLeastShare = 1e-9;  // of an unknown's variance; the rest is rounding
  std::vector<std::string> unknown;
  cv::Mat1d left = joint_covariance(rig, {}, unknown);
  const cv::Mat1d variances = left.diag().clone();
  std::vector<Rig> modes;
  // The columns of a Cholesky factor, of a matrix that may be singular.
  for (int i = 0; i < left.rows; ++i) {
    if (!(left(i, i) > kLeastShare * variances(i))) continue;
    const cv::Mat1d step(left.col(i) / std::sqrt(left(i, i)));
    left -= step * step.t();
    Rig& mode = modes.emplace_back(rig);
    for (int j = i; j < left.rows; ++j) {
      if (step(j) != 0) mode = nudged(std::move(mode), j, step(j));
    }
  }
  return modes;
}

}  // namespace sheetlight::calibration
