#include "core/surface/registration/icp.hpp"

#include "core/base/parallel.hpp"
#include "core/base/quantile.hpp"
#include "core/surface/points/patch.hpp"

namespace sheetlight::registration {
namespace {

using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix6 = Eigen::Matrix<double, 6, 6>;

struct Pair {
  Eigen::Vector3f place;
  Eigen::Vector3f moving_normal;
  Eigen::Vector3f fixed_normal;
  float gap_mm = 0;
  float roughness_mm = 0;
  bool valid = false;
};

Pair pair_for(const Surfels& moving, const Surfels& fixed, const Eigen::Isometry3f& pose, std::uint32_t i,
              float reach_mm) {
  Pair pair{pose * moving.points_mm[i], pose.linear() * moving.normals[i]};
  const auto found = fixed.index.nearest(pair.place, reach_mm);
  // All that lies beyond the common surface finds its nearest point on the rim.
  if (!found || fixed.on_rim[found->index] != 0) return pair;
  pair.fixed_normal = fixed.normals[found->index];
  const float agreement = pair.fixed_normal.dot(pair.moving_normal);
  if (agreement < 0) pair.moving_normal = -pair.moving_normal;
  pair.valid = (moving.sides_known && fixed.sides_known ? agreement : std::abs(agreement)) > 0.7F;
  // Along the mean of the two normals, two points of the same bend have no gap.
  pair.gap_mm =
      (pair.fixed_normal + pair.moving_normal).normalized().dot(pair.place - fixed.points_mm[found->index]);
  pair.roughness_mm = std::hypot(moving.roughness_mm[i], fixed.roughness_mm[found->index]);
  return pair;
}

struct Step {
  Eigen::Isometry3d motion = Eigen::Isometry3d::Identity();
  double size_mm = 0;
  double stiffness = 0;
};

Step solve(const std::vector<Pair>& pairs, float least_scale_mm) {
  const auto count = static_cast<double>(pairs.size());
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  for (const Pair& pair : pairs) centre += pair.place.cast<double>() / count;
  double variance = 1e-20;
  std::vector<float> gaps_mm;
  for (const Pair& pair : pairs) {
    variance += (pair.place.cast<double>() - centre).squaredNorm() / count;
    gaps_mm.push_back(std::abs(pair.gap_mm));
  }
  const double radius_mm = std::sqrt(variance);
  const float scale_mm = std::max(4 * median(std::move(gaps_mm)), least_scale_mm);

  // Noise in the normals would pass for shape in the usual normal matrix. In the product of the two surfaces'
  // rows it averages out, so that matrix says which directions are really held.
  Matrix6 normal = Matrix6::Zero();
  Matrix6 crossed = Matrix6::Zero();
  Vector6 gradient = Vector6::Zero();
  double total = 0;
  for (const Pair& pair : pairs) {
    const Eigen::Vector3d arm = (pair.place.cast<double>() - centre) / radius_mm;
    const auto row_of = [&](const Eigen::Vector3d& direction) {
      Vector6 row;
      row << arm.cross(direction), direction;
      return row;
    };
    const Vector6 of_moving = row_of(pair.moving_normal.cast<double>());
    const Vector6 of_fixed = row_of(pair.fixed_normal.cast<double>());
    const Vector6 row = (of_moving + of_fixed) / 2;
    const double relative = pair.gap_mm / std::max(scale_mm, pair.roughness_mm);
    const double weight = 1 / (1 + relative * relative);
    normal.noalias() += weight * row * row.transpose();
    crossed.noalias() += weight * of_moving * of_fixed.transpose();
    gradient += weight * pair.gap_mm * row;
    total += weight;
  }
  const EigenSystem held = eigen_system_of((crossed + crossed.transpose()) / (2 * total));
  Vector6 change = Vector6::Zero();
  for (int i = 0; i < 6; ++i) {
    if (held.values[i] < kLeastStiffness / 2) continue;
    const Vector6 direction = held.vectors.col(i);
    change -= direction * direction.dot(gradient) / direction.dot(normal * direction);
  }
  const Eigen::Vector3d turn = change.head<3>() / radius_mm;
  Step step{.size_mm = change.norm(), .stiffness = held.values[0]};
  if (turn.norm() > 0) step.motion.linear() = Eigen::AngleAxisd(turn.norm(), turn.normalized()).matrix();
  step.motion.translation() = centre + change.tail<3>() - step.motion.linear() * centre;
  return step;
}

}  // namespace

IcpResult refine(const Surfels& moving, const Surfels& fixed, const Eigen::Isometry3d& fixed_from_moving,
                 const IcpOptions& options, const Progress& progress) {
  constexpr float kShrink = 0.75F;
  const std::vector<std::uint32_t> chosen = spread_indices(moving.size(), options.points);
  IcpResult result{fixed_from_moving};
  std::vector<Pair> pairs;
  float reach_mm = std::max(options.first_reach_mm, options.last_reach_mm);
  for (int round = 0; round < options.rounds; ++round) {
    progress.throw_if_cancelled();
    const Eigen::Isometry3f pose = result.fixed_from_moving.cast<float>();
    pairs.resize(chosen.size());
    parallel_ranges(chosen.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        pairs[i] = pair_for(moving, fixed, pose, moving.index.spatial_order()[chosen[i]], reach_mm);
      }
    });
    std::erase_if(pairs, [](const Pair& pair) { return !pair.valid; });
    if (pairs.size() < 12) return {result.fixed_from_moving};

    // While the reach is wide, so is the weight: the few points that hold a direction may all be far off.
    const Step step = solve(pairs, std::max(0.3F * (reach_mm - options.last_reach_mm), 1e-6F * reach_mm));
    result = {step.motion * result.fixed_from_moving, step.stiffness};
    if (reach_mm == options.last_reach_mm && step.size_mm < 2e-4 * reach_mm) break;
    reach_mm = std::max(kShrink * reach_mm, options.last_reach_mm);
  }
  return result;
}

double distance_between(const Eigen::Isometry3d& a, const Eigen::Isometry3d& b, const Surfels& moving) {
  const Eigen::Vector3d centre = moving.centre_mm.cast<double>();
  return std::hypot((a * centre - b * centre).norm(),
                    (a.linear() - b.linear()).norm() * moving.radius_mm / std::sqrt(3.0));
}

}  // namespace sheetlight::registration
