#include "calibration/refine/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/registration/surfels.hpp"

namespace sheetlight::calibration {
namespace {

using namespace registration;

/// Of the part's size: how far apart the scans may begin.
constexpr float kReach = 0.3F;
/// Of the part's size: a distance that counts as agreement.
constexpr float kClose = 0.01F;
/// A freedom is determined when moving by 1 mm parts the scans by this many mm.
constexpr double kLeastSensitivity = 0.04;
/// Of the distance that counts as agreement: so small a gap is never taken for a wrong pair.
constexpr float kToleranceInClose = 0.05F;
/// Samples of the two scans touch when they are within this many spacings.
constexpr float kTouchingInSpacings = 3;
/// The unknowns are the axis's four freedoms, then the start; the sixth is not used.
constexpr int kStart = 4;

/// One scan under a placement.
class PlacedScan {
 public:
  PlacedScan(const PartSamples& part, std::size_t scan, const Placement& placement)
      : samples(part.scans[scan]),
        correction_(placement.corrected_from_table(part).cast<float>()),
        start_(
            Eigen::AngleAxisd(scan == 1 ? -placement.start_rad : 0, Eigen::Vector3d::UnitZ()).cast<float>()),
        pivot_mm_(0, 0, part.middle_z_mm),
        size_mm_(part.size_mm),
        turns_(scan == 1),
        points_mm(place_surface()),
        index(points_mm) {}

  [[nodiscard]] Eigen::Vector3f place(const TablePoint& point) const {
    return start_ * point.to_cloud(correction_ * point.seen_mm);
  }
  [[nodiscard]] Eigen::Vector3f normal(std::size_t i) const {
    return start_ * samples.surface[i].to_cloud(samples.normals[i]);
  }
  [[nodiscard]] Eigen::Vector3f as_seen(std::size_t i, const Eigen::Vector3f& direction) const {
    return samples.surface[i].from_cloud(start_.transpose() * direction);
  }
  /// How far each freedom moves sample `i` along `direction`.
  [[nodiscard]] Vector6d slope(std::size_t i, const Eigen::Vector3f& direction) const {
    const Eigen::Vector3f seen = as_seen(i, direction);
    const Eigen::Vector3f torque =
        (correction_ * samples.surface[i].seen_mm - pivot_mm_).cross(seen) / size_mm_;
    return {torque.x(), torque.y(), seen.x(), seen.y(), turns_ ? -torque.z() : 0, 0};
  }

  const ScanSamples& samples;

 private:
  [[nodiscard]] std::vector<Eigen::Vector3f> place_surface() const {
    std::vector<Eigen::Vector3f> placed;
    for (const TablePoint& point : samples.surface) placed.push_back(place(point));
    return placed;
  }

  Eigen::Isometry3f correction_;
  Eigen::Matrix3f start_;
  Eigen::Vector3f pivot_mm_;
  float size_mm_;
  bool turns_;

 public:
  const std::vector<Eigen::Vector3f> points_mm;
  const NeighbourIndex index;
};

/// The axis and the start angle, as ICP moves them.
class TurntableModel : public IcpModel {
 public:
  TurntableModel(const PartSamples& part, const Placement& start, const AlignmentOptions& options)
      : state{.placement = start}, part_(part), options_(options) {}

  std::vector<IcpPair> pair_up(float reach_mm) override {
    const PlacedScan first(part_, 0, state.placement);
    const PlacedScan second(part_, 1, state.placement);
    std::vector<IcpPair> pairs;
    by_each_normal_.clear();
    state.overlap = state.score = 0;
    const auto tried = static_cast<double>(add_pairs(first, second, reach_mm, pairs) +
                                           add_pairs(second, first, reach_mm, pairs));
    state.overlap /= tried;
    state.score /= tried;
    return pairs;
  }

  /// Moves along each determined freedom, and takes the others back to zero.
  double step(const IcpEquations& equations) override {
    // On a curved surface the equations mistake the gap between a pair's profiles for information. With each
    // point moved along its own normal, that does not happen.
    Matrix6d gapless = Matrix6d::Zero();
    for (std::size_t i = 0; i < by_each_normal_.size(); ++i)
      gapless.noalias() += equations.weights[i] * by_each_normal_[i] * by_each_normal_[i].transpose();
    const Matrix6d& hessian = equations.hessian;
    const auto determined = [&](const Vector6d& freedom) {
      const double shown =
          std::min(freedom.dot(equations.evidence * freedom), freedom.dot(gapless * freedom));
      return shown > kLeastSensitivity * kLeastSensitivity && shown > freedom.dot(hessian * freedom) / 2;
    };

    state.start_determined = options_.move_start && determined(Vector6d::Unit(kStart));
    // Nothing is known of the start beforehand, so each freedom of the axis takes the best start along.
    Eigen::Matrix<double, 6, 4> with_start = Eigen::Matrix<double, 6, 4>::Identity();
    Vector6d change = Vector6d::Zero();
    if (state.start_determined) {
      with_start.row(kStart) = -hessian.block<1, 4>(kStart, 0) / hessian(kStart, kStart);
      change[kStart] = -equations.gradient[kStart] / hessian(kStart, kStart);
    }
    state.axis_freedoms = 0;
    const fitting::EigenSystem freedoms =
        fitting::eigen_system_of(with_start.transpose() * hessian * with_start);
    for (int i = 0; i < 4 && options_.move_axis; ++i) {
      const Vector6d freedom = with_start * Eigen::Vector4d(freedoms.vectors.col(i));
      if (determined(freedom)) {
        change -= freedom * freedom.dot(equations.gradient) / freedoms.values[i];
        ++state.axis_freedoms;
      } else {
        change -= freedom * freedom.head<4>().dot(state.placement.axis_mm);
      }
    }
    if (const double most_mm = kReach * part_.size_mm / 2; change.norm() > most_mm)
      change *= most_mm / change.norm();
    state.placement.axis_mm += change.head<4>();
    state.placement.start_rad += change[kStart] / part_.size_mm;
    return change.norm();
  }

  Alignment state;

 private:
  /// Returns how many samples were tried.
  std::size_t add_pairs(const PlacedScan& from, const PlacedScan& to, float reach_mm,
                        std::vector<IcpPair>& pairs) {
    const float close_mm = kClose * part_.size_mm;
    const std::size_t count = std::min(options_.samples, from.points_mm.size());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = k * from.points_mm.size() / count;
      const auto near = to.index.nearest(from.points_mm[i], reach_mm);
      if (!near) continue;
      const Eigen::Vector3f own = from.normal(i);
      const Eigen::Vector3f other = to.normal(near->index);
      if (own.dot(other) < kSamePlaceCosine) continue;
      const Vector6d own_slope = from.slope(i, own);
      const Vector6d other_slope = to.slope(near->index, other);
      // Along the mean normal two points of one arc are no distance apart, so curvature leaves no bias.
      const float gap_mm = (from.points_mm[i] - to.points_mm[near->index]).dot(own + other) / 2;
      pairs.push_back({{gap_mm, kToleranceInClose * close_mm},
                       own_slope - to.slope(near->index, own),
                       from.slope(i, other) - other_slope});
      by_each_normal_.emplace_back(own_slope - other_slope);
      if (std::sqrt(near->squared_mm2) > kTouchingInSpacings * part_.spacing_mm) continue;
      state.overlap += std::abs(gap_mm) < 2 * close_mm ? 1 : 0;
      state.score += 1 / (1 + std::pow(gap_mm / close_mm, 2));
    }
    return count;
  }

  const PartSamples& part_;
  const AlignmentOptions& options_;
  std::vector<Vector6d> by_each_normal_;
};

}  // namespace

Eigen::Isometry3d Placement::corrected_from_table(const PartSamples& part) const {
  const Eigen::Vector3d tilt = Eigen::Vector3d(axis_mm[0], axis_mm[1], 0) / part.size_mm;
  const Eigen::Vector3d pivot(0, 0, part.middle_z_mm);
  Eigen::Isometry3d result = Eigen::Isometry3d::Identity();
  if (!tilt.isZero(0)) result.linear() = Eigen::AngleAxisd(tilt.norm(), tilt.normalized()).toRotationMatrix();
  result.translation() = pivot - result.linear() * pivot + Eigen::Vector3d(axis_mm[2], axis_mm[3], 0);
  return result;
}

void fit_part_normals(PartSamples& part, const Placement& placement, const Progress& progress) {
  for (std::size_t scan = 0; scan < 2; ++scan) {
    const PlacedScan placed(part, scan, placement);
    std::vector<Eigen::Vector3f> normals = fit_normals(placed.points_mm, placed.index, progress.silent());
    for (std::size_t i = 0; i < normals.size(); ++i) {
      normals[i] = placed.as_seen(i, normals[i]);
      if (normals[i].dot(part.camera_mm - placed.samples.surface[i].seen_mm) < 0) normals[i] *= -1;
    }
    part.scans[scan].normals = std::move(normals);
  }
}

std::vector<double> likely_starts_rad(const PartSamples& part, std::size_t count) {
  constexpr std::size_t kAngles = 120;
  constexpr std::size_t kSamples = 600;
  const auto angle_rad = [](std::size_t i) {
    return 2 * std::numbers::pi * static_cast<double>(i) / kAngles;
  };
  const PlacedScan first(part, 0, {});
  const std::vector<TablePoint>& second = part.scans[1].surface;
  const float reach_mm = kReach * part.size_mm;
  std::vector<float> distances(kAngles);
  parallel_for(kAngles, [&](std::size_t angle) {
    const Eigen::Matrix3f turn(Eigen::AngleAxisd(-angle_rad(angle), Eigen::Vector3d::UnitZ()).cast<float>());
    for (std::size_t k = 0; k < kSamples; ++k) {
      const TablePoint& point = second[k * second.size() / kSamples];
      const auto near = first.index.nearest(turn * point.to_cloud(point.seen_mm), reach_mm);
      distances[angle] += near ? std::sqrt(near->squared_mm2) : reach_mm;
    }
  });

  // Not only the minima: a wrong axis can hide the true start on the slope of another.
  std::vector<double> starts;
  constexpr std::size_t kApart = 5;
  while (starts.size() < count) {
    const auto best = static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin());
    starts.push_back(angle_rad(best));
    for (std::size_t i = kAngles - kApart; i <= kAngles + kApart; ++i)
      distances[(best + i) % kAngles] = INFINITY;
  }
  return starts;
}

Alignment align_scans(const PartSamples& part, const Placement& start, const AlignmentOptions& options,
                      const Progress& progress) {
  TurntableModel model(part, start, options);
  const IcpOptions icp{.rounds = options.iterations,
                       .first_reach_mm = kReach * part.size_mm,
                       .last_reach_mm = kTouchingInSpacings * part.spacing_mm,
                       .shrink = 0.7F,
                       .fewest_pairs = 50};
  if (!iterate_closest_points(model, icp, progress)) model.state.overlap = model.state.score = 0;
  return model.state;
}

double disagreement_mm(const PartSamples& part, const Placement& placement) {
  const PlacedScan scans[] = {{part, 0, placement}, {part, 1, placement}};
  std::vector<float> distances;
  for (std::size_t scan = 0; scan < 2; ++scan) {
    const PlacedScan& other = scans[1 - scan];
    for (const TablePoint& point : scans[scan].samples.points) {
      const Eigen::Vector3f place = scans[scan].place(point);
      const auto near = other.index.nearest(place, kReach * part.size_mm);
      if (near)
        distances.push_back(std::abs(other.normal(near->index).dot(place - other.points_mm[near->index])));
    }
  }
  return distances.empty() ? kReach * part.size_mm : median(std::move(distances));
}

}  // namespace sheetlight::calibration
