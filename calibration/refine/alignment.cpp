#include "calibration/refine/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <Eigen/Eigenvalues>

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/surface/neighbours.hpp"
#include "core/surface/normals.hpp"

namespace sheetlight::calibration {
namespace {

using Vector5 = Eigen::Matrix<double, 5, 1>;  // the axis's four freedoms, then the start
using Matrix5 = Eigen::Matrix<double, 5, 5>;

/// Of the part's size: how far apart the scans may begin.
constexpr float kReach = 0.3F;
/// Of the part's size: a distance that counts as agreement.
constexpr float kClose = 0.01F;
/// A freedom is determined when moving by 1 mm parts the scans by this many mm.
constexpr double kLeastSensitivity = 0.04;
constexpr float kLeastNormalCosine = 0.7F;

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
  [[nodiscard]] Vector5 slope(std::size_t i, const Eigen::Vector3f& direction) const {
    const Eigen::Vector3f seen = as_seen(i, direction);
    const Eigen::Vector3f torque =
        (correction_ * samples.surface[i].seen_mm - pivot_mm_).cross(seen) / size_mm_;
    return {torque.x(), torque.y(), seen.x(), seen.y(), turns_ ? -torque.z() : 0};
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

struct Pair {
  float residual_mm = 0;
  float apart_mm = 0;
  Vector5 slope_by_own_normal;
  Vector5 slope_by_other_normal;
  Vector5 slope_by_each_normal;
};

/// Returns how many samples were tried.
std::size_t pair_up(const PlacedScan& from, const PlacedScan& to, std::size_t samples, float gate_mm,
                    std::vector<Pair>& pairs) {
  const std::size_t count = std::min(samples, from.points_mm.size());
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t i = k * from.points_mm.size() / count;
    const auto near = to.index.nearest(from.points_mm[i], gate_mm);
    if (!near) continue;
    const Eigen::Vector3f own = from.normal(i);
    const Eigen::Vector3f other = to.normal(near->index);
    if (own.dot(other) < kLeastNormalCosine) continue;
    const Vector5 own_slope = from.slope(i, own);
    const Vector5 other_slope = to.slope(near->index, other);
    // Along the mean normal two points of one arc are no distance apart, so curvature leaves no bias.
    pairs.push_back({(from.points_mm[i] - to.points_mm[near->index]).dot(own + other) / 2,
                     std::sqrt(near->squared_mm2), own_slope - to.slope(near->index, own),
                     from.slope(i, other) - other_slope, own_slope - other_slope});
  }
  return count;
}

/// The weighted means that one Gauss-Newton step needs.
struct Equations {
  Matrix5 hessian = Matrix5::Zero();
  /// The same from one scan's normals times the other's. Noise in the normals makes any freedom look
  /// determined in `hessian`, but averages out here.
  Matrix5 evidence = Matrix5::Zero();
  /// The same with each point moved along its own normal. On a curved surface the two above mistake the gap
  /// between a pair's profiles for information, and this does not.
  Matrix5 gapless = Matrix5::Zero();
  Vector5 gradient = Vector5::Zero();

  Equations(const std::vector<Pair>& pairs, double scale_mm) {
    double total = 0;
    for (const Pair& pair : pairs) {
      const double weight = 1 / (1 + std::pow(pair.residual_mm / scale_mm, 2));
      const Vector5 slope = (pair.slope_by_own_normal + pair.slope_by_other_normal) / 2;
      hessian += weight * slope * slope.transpose();
      evidence += weight * pair.slope_by_own_normal * pair.slope_by_other_normal.transpose();
      gapless += weight * pair.slope_by_each_normal * pair.slope_by_each_normal.transpose();
      gradient += weight * pair.residual_mm * slope;
      total += weight;
    }
    hessian /= total;
    evidence = (evidence + evidence.transpose()).eval() / (2 * total);
    gapless /= total;
    gradient /= total;
  }

  [[nodiscard]] bool determines(const Vector5& freedom) const {
    const double shown = std::min(freedom.dot(evidence * freedom), freedom.dot(gapless * freedom));
    return shown > kLeastSensitivity * kLeastSensitivity && shown > freedom.dot(hessian * freedom) / 2;
  }
};

/// Moves along each determined freedom, takes the others back to zero, and returns the step's length.
double take_step(const Equations& equations, const AlignmentOptions& options, double size_mm,
                 Alignment& state) {
  const Matrix5& hessian = equations.hessian;
  state.start_determined = options.move_start && equations.determines(Vector5::Unit(4));
  // Nothing is known of the start beforehand, so each freedom of the axis takes the best start along.
  Eigen::Matrix<double, 5, 4> with_start = Eigen::Matrix<double, 5, 4>::Identity();
  Vector5 step = Vector5::Zero();
  if (state.start_determined) {
    with_start.row(4) = -hessian.block<1, 4>(4, 0) / hessian(4, 4);
    step[4] = -equations.gradient[4] / hessian(4, 4);
  }
  state.axis_freedoms = 0;
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d> freedoms(with_start.transpose() * hessian *
                                                                with_start);
  for (int i = 0; i < 4 && options.move_axis; ++i) {
    const Vector5 freedom = with_start * freedoms.eigenvectors().col(i);
    if (equations.determines(freedom)) {
      step -= freedom * freedom.dot(equations.gradient) / freedoms.eigenvalues()[i];
      ++state.axis_freedoms;
    } else {
      step -= freedom * freedom.head<4>().dot(state.placement.axis_mm);
    }
  }
  step *= std::min(1.0, kReach * size_mm / 2 / std::max(step.norm(), 1e-12));
  state.placement.axis_mm += step.head<4>();
  state.placement.start_rad += step[4] / size_mm;
  return step.norm();
}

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
  constexpr std::size_t kFewestPairs = 50;
  const float touching_mm = 3 * part.spacing_mm;
  const float close_mm = kClose * part.size_mm;
  Alignment state{.placement = start};
  float gate_mm = std::max(kReach * part.size_mm, touching_mm);
  std::vector<Pair> pairs;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    progress.throw_if_cancelled();
    const PlacedScan first(part, 0, state.placement);
    const PlacedScan second(part, 1, state.placement);
    pairs.clear();
    const auto tried = static_cast<double>(pair_up(first, second, options.samples, gate_mm, pairs) +
                                           pair_up(second, first, options.samples, gate_mm, pairs));
    state.overlap = state.score = 0;
    if (pairs.size() < kFewestPairs) break;

    std::vector<float> residuals;
    for (const Pair& pair : pairs) {
      residuals.push_back(std::abs(pair.residual_mm));
      if (pair.apart_mm > touching_mm) continue;
      state.overlap += (residuals.back() < 2 * close_mm ? 1 : 0) / tried;
      state.score += 1 / (1 + std::pow(pair.residual_mm / close_mm, 2)) / tried;
    }
    const float typical_mm = median(std::move(residuals));
    // Early on the surfaces that disagree most are the ones that tell, so the loss narrows gradually.
    const double scale_mm =
        std::max(3.5 * typical_mm, gate_mm > touching_mm ? gate_mm / 4.0 : close_mm / 20.0);
    const double step_mm = take_step(Equations(pairs, scale_mm), options, part.size_mm, state);
    if (gate_mm == touching_mm && step_mm < 2e-5 * part.size_mm) break;
    gate_mm = std::max({touching_mm, 0.7F * gate_mm, std::min(gate_mm, 4 * typical_mm)});
  }
  return state;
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
