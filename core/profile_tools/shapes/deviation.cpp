#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight::profile_shapes {
namespace {

/// A master profile, relative to an outline's origin.
class MasterLine {
 public:
  MasterLine(std::span<const ProfilePoint> points, Spot origin) : points_(points), origin_(origin) {}

  [[nodiscard]] Index size() const { return std::ssize(points_); }
  [[nodiscard]] Spot operator[](Index i) const {
    const ProfilePoint& point = points_[static_cast<std::size_t>(i)];
    return Spot{point.x_mm, point.z_mm} - origin_;
  }
  [[nodiscard]] bool spans(double x) const { return x >= (*this)[0].x && x <= (*this)[size() - 1].x; }
  /// The first point of the piece over `x`.
  [[nodiscard]] Index piece_at(double x) const {
    const auto after = std::ranges::upper_bound(points_, x + origin_.x, {}, &ProfilePoint::x_mm);
    return std::clamp<Index>(after - points_.begin() - 1, 0, size() - 2);
  }
  [[nodiscard]] double z_at(double x) const {
    const Index i = piece_at(x);
    const Spot step = (*this)[i + 1] - (*this)[i];
    return (*this)[i].z + (step.x > 0 ? step.z * (x - (*this)[i].x) / step.x : 0);
  }

  struct Nearest {
    double distance = INFINITY;  ///< Positive above the master.
    Spot normal{0, 1};
  };
  [[nodiscard]] Nearest nearest(Spot spot) const {
    Nearest best;
    const Index start = piece_at(spot.x);
    for (const int way : {1, -1}) {
      for (Index i = way > 0 ? start : start - 1; i >= 0 && i + 1 < size(); i += way) {
        const Spot from = (*this)[i];
        const Spot step = (*this)[i + 1] - from;
        if ((way > 0 ? from.x - spot.x : spot.x - from.x - step.x) > best.distance) break;
        if (!(dot(step, step) > 0)) continue;
        const double distance =
            norm(spot - from - std::clamp(dot(spot - from, step) / dot(step, step), 0.0, 1.0) * step);
        if (distance < best.distance) best = {distance, 1 / norm(step) * Spot{-step.z, step.x}};
      }
    }
    if (spot.z < z_at(spot.x)) best.distance = -best.distance;
    return best;
  }

 private:
  std::span<const ProfilePoint> points_;
  Spot origin_;
};

/// Takes the profile to the master.
struct ProfilePose {
  Spot shift;
  Spot turn{1, 0};  ///< The cosine and the sine.

  [[nodiscard]] Spot turned(Spot p) const {
    return {turn.x * p.x - turn.z * p.z, turn.z * p.x + turn.x * p.z};
  }
  [[nodiscard]] Spot operator()(Spot p) const { return turned(p) + shift; }
  [[nodiscard]] Spot undo(Spot p) const { return ProfilePose{{}, {turn.x, -turn.z}}.turned(p - shift); }
};

/// Slides the profile along the master, and takes the place at which their heights differ most like a line.
ProfilePose rough_pose(const Outline& outline, const MasterLine& master) {
  constexpr Index kSamples = 64;
  constexpr int kShiftsEachWay = 32;
  constexpr double kReachShare = 0.4;  // of the master's width, each way
  const double width = master[master.size() - 1].x - master[0].x;
  const double centred = (master[0].x + width / 2) - between(outline[0], outline[outline.size() - 1]).x;
  ProfilePose best{{centred, 0}};
  double least = INFINITY;
  for (int k = 0; k <= 2 * kShiftsEachWay; ++k) {
    const int steps = k % 2 == 0 ? k / 2 : -(k + 1) / 2;
    const double shift = centred + kReachShare * width * steps / kShiftsEachWay;
    Moments differences;
    for (Index s = 0; s < kSamples; ++s) {
      const Spot spot = outline[s * (outline.size() - 1) / (kSamples - 1)];
      if (master.spans(spot.x + shift))
        differences = differences + Moments::of({spot.x, master.z_at(spot.x + shift) - spot.z});
    }
    if (differences.count < 3) continue;
    // Sliding a shape out of sight must not pay.
    const double noise = outline.noise();
    const double cost =
        (differences.squares() / differences.count + noise * noise) / std::pow(differences.count, 4);
    if (cost >= least) continue;
    least = cost;
    const Straight line = differences.line();
    best = {{shift, line.centre.z - line.centre.x * line.way.z / std::max(line.way.x, 0.5)}, line.way};
  }
  return best;
}

/// ICP, in which a fault of the profile has little say.
ProfilePose refined_pose(const Outline& outline, const MasterLine& master, ProfilePose pose) {
  constexpr int kRounds = 14;
  constexpr Index kSamples = 200;
  constexpr double kDamping = 1e-4;  // holds still what can slide
  double scale = (master[master.size() - 1].x - master[0].x) / 50;
  for (int round = 0; round < kRounds; ++round, scale /= 2) {
    scale = std::max(scale, outline.tolerance() / 2);
    ThreeUnknowns equations;
    equations.add(std::sqrt(kDamping), 0, 0, 0);
    for (Index i = 0; i < outline.size(); i += outline.size() / kSamples + 1) {
      const Spot spot = pose(outline[i]);
      if (!master.spans(spot.x)) continue;
      const auto [distance, normal] = master.nearest(spot);
      const double weight = 1 / std::sqrt(1 + distance * distance / (scale * scale));
      equations.add(weight * normal.x, weight * normal.z, weight * cross(pose.turned(outline[i]), normal),
                    -weight * distance);
    }
    const auto step = equations.solve();
    if (!step) break;
    pose = {pose.shift + Spot{(*step)[0], (*step)[1]},
            pose.turned({std::cos((*step)[2]), std::sin((*step)[2])})};
  }
  return pose;
}

}  // namespace

Words find_deviation(const Search& search) {
  const Outline& outline = search.outline;
  if (!search.tool.master || search.tool.master->size() < 2) return Words("it has no master profile");
  const MasterLine master(*search.tool.master, outline.origin());
  const ProfilePose pose =
      search.tool.align ? refined_pose(outline, master, rough_pose(outline, master)) : ProfilePose{};
  double squares = 0;
  double count = 0;
  double worst = -1;
  double covered = 0;
  Spot worst_spot;
  for (Index i = 0; i < outline.size(); ++i) {
    const Spot spot = pose(outline[i]);
    if (!master.spans(spot.x)) continue;
    const double distance = std::abs(master.nearest(spot).distance);
    squares += distance * distance, ++count;
    if (distance > worst) worst = distance, worst_spot = outline[i];
    covered += i > 0 && !outline.is_void(i - 1, i) ? spot.x - pose(outline[i - 1]).x : outline.spacing();
  }
  if (count < kFewestFacePoints) return Words("the profile does not lie over its master");
  double from = master[0].x;
  double to = master[master.size() - 1].x;
  if (search.range_mm) {
    from = std::max(from, (*search.range_mm)[0] - outline.origin().x + pose.shift.x);
    to = std::min(to, (*search.range_mm)[1] - outline.origin().x + pose.shift.x);
  }
  search.place(worst_spot);
  search.set(ProfileValue::Deviation, worst);
  search.set(ProfileValue::Rms, std::sqrt(squares / count));
  search.set(ProfileValue::Missing, std::clamp(100 * (1 - covered / (to - from)), 0.0, 100.0));
  search.draw({});
  for (Index i = 0; search.sketch != nullptr && i < master.size(); ++i) search.draw_on(pose.undo(master[i]));
  return {};
}

}  // namespace sheetlight::profile_shapes
