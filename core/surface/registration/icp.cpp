#include "core/surface/registration/icp.hpp"

#include "core/base/quantile.hpp"

namespace sheetlight::registration {
namespace {

/// Nearly all the gaps of right pairs lie within this many times their median.
constexpr float kScaleInMedians = 4;
/// Of the reach that has yet to go. The few points that hold a direction may all be far off at first.
constexpr float kScaleInReaches = 0.3F;
/// Of the reach; it keeps the weights finite between surfaces without noise.
constexpr float kLeastScaleInReaches = 1e-6F;
/// Of the reach; a shorter step is far below any scan's noise.
constexpr double kSettledStepInReaches = 2e-4;

IcpEquations equations_of(const std::vector<IcpPair>& pairs, float scale_mm) {
  IcpEquations equations;
  double total = 0;
  for (const IcpPair& pair : pairs) {
    const double relative = pair.gap.size_mm / std::max(scale_mm, pair.gap.tolerance_mm);
    total += equations.weights.emplace_back(pair.gap.trust / (1 + relative * relative));
  }
  Matrix6d crossed = Matrix6d::Zero();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const IcpPair& pair = pairs[i];
    const double weight = equations.weights[i] /= total;
    const Vector6d slope = (pair.by_own_normal + pair.by_other_normal) / 2;
    equations.hessian.noalias() += weight * slope * slope.transpose();
    crossed.noalias() += weight * pair.by_own_normal * pair.by_other_normal.transpose();
    equations.gradient += weight * pair.gap.size_mm * slope;
  }
  equations.evidence = (crossed + crossed.transpose()) / 2;
  return equations;
}

/// Three turns about the middle of the contacts, then three shifts.
class RigidModel : public IcpModel {
 public:
  RigidModel(const FindContacts& find_contacts, const Eigen::Isometry3d& start)
      : fit{start}, find_contacts_(find_contacts) {}

  std::vector<IcpPair> pair_up(float reach_mm) override {
    const std::vector<Contact> contacts = find_contacts_(fit.fixed_from_moving.cast<float>(), reach_mm);
    fitting::PointList places;
    for (const Contact& contact : contacts) places.push_back(contact.place_mm);
    const fitting::Spread spread = fitting::spread_of(places);
    pivot_mm_ = spread.centre;
    radius_mm_ = std::max(spread.deviations.norm(), double{std::numeric_limits<float>::min()});

    std::vector<IcpPair> pairs;
    pairs.reserve(contacts.size());
    for (const Contact& contact : contacts) {
      const Eigen::Vector3d arm = (contact.place_mm.cast<double>() - pivot_mm_) / radius_mm_;
      const auto slope_along = [&](const Eigen::Vector3d& normal) -> Vector6d {
        return (Vector6d() << arm.cross(normal), normal).finished();
      };
      pairs.push_back({contact.gap, slope_along(contact.moving_normal.cast<double>()),
                       slope_along(contact.fixed_normal.cast<double>())});
    }
    return pairs;
  }

  double step(const IcpEquations& equations) override {
    const fitting::EigenSystem held = fitting::eigen_system_of(equations.evidence);
    Vector6d change = Vector6d::Zero();
    for (int i = 0; i < 6; ++i) {
      if (held.values[i] < kLeastStiffness / 2) continue;
      const Vector6d direction = held.vectors.col(i);
      change -= direction * direction.dot(equations.gradient) / direction.dot(equations.hessian * direction);
    }
    const Eigen::AngleAxisd turn(change.head<3>().norm() / radius_mm_, change.head<3>().normalized());
    fit = {Eigen::Translation3d(pivot_mm_ + change.tail<3>()) * turn * Eigen::Translation3d(-pivot_mm_) *
               fit.fixed_from_moving,
           held.values[0]};
    return change.norm();
  }

  RigidFit fit;

 private:
  const FindContacts& find_contacts_;
  Eigen::Vector3d pivot_mm_ = Eigen::Vector3d::Zero();
  double radius_mm_ = 1;
};

}  // namespace

bool iterate_closest_points(IcpModel& model, const IcpOptions& options, const Progress& progress) {
  const float last_mm = options.last_reach_mm;
  float reach_mm = std::max(options.first_reach_mm, last_mm);
  for (int round = 0; round < options.rounds; ++round) {
    progress.throw_if_cancelled();
    const std::vector<IcpPair> pairs = model.pair_up(reach_mm);
    if (pairs.size() < options.fewest_pairs) return false;
    std::vector<float> gaps_mm;
    for (const IcpPair& pair : pairs) gaps_mm.push_back(std::abs(pair.gap.size_mm));
    const float usual_mm = kScaleInMedians * median(std::move(gaps_mm));
    const double step_mm = model.step(equations_of(
        pairs,
        std::max({usual_mm, kScaleInReaches * (reach_mm - last_mm), kLeastScaleInReaches * reach_mm})));
    if (reach_mm == last_mm && step_mm < kSettledStepInReaches * reach_mm) break;
    // The reach waits for surfaces that are still far apart.
    reach_mm = std::max({last_mm, options.shrink * reach_mm, std::min(reach_mm, usual_mm)});
  }
  return true;
}

RigidFit fit_rigidly(const FindContacts& find_contacts, const Eigen::Isometry3d& fixed_from_moving,
                     const IcpOptions& options, const Progress& progress) {
  RigidModel model(find_contacts, fixed_from_moving);
  if (!iterate_closest_points(model, options, progress)) model.fit.stiffness = 0;
  return model.fit;
}

}  // namespace sheetlight::registration
