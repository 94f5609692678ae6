#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight::profile_shapes {
namespace {

struct Ring {
  Spot centre;
  double radius = 0;

  [[nodiscard]] double off(Spot spot) const { return norm(spot - centre) - radius; }
  /// Whether a spot is off by at most `band`, without taking a root.
  [[nodiscard]] bool holds(Spot spot, double band) const {
    const double squared = dot(spot - centre, spot - centre);
    const double inner = std::max(radius - band, 0.0);
    return squared >= inner * inner && squared <= (radius + band) * (radius + band);
  }
};

/// A run of points on a circle.
struct Arc {
  Ring ring;
  Index first = 0;
  Index last = -1;
  double band = 0;
  double turn = 0;  ///< In radians.

  /// A bowed plate has many points, and a rounded corner turns far. A ball or a rod does both.
  [[nodiscard]] double score() const { return static_cast<double>(last - first + 1) * turn; }
};

/// A few points in a row may be strays without ending an arc.
constexpr Index kMostMisses = 4;
/// An arc that rises less above its chord cannot be told from a line.
constexpr double kLeastSagInNoise = 10;

/// Kåsa's fit, which serves to gather the points.
template <class Each>
std::optional<Ring> rough_ring(Spot near, const Each& each) {
  ThreeUnknowns equations;
  each([&](Spot spot) {
    const Spot p = spot - near;
    equations.add(p.x, p.z, 1, dot(p, p));
  });
  const auto fit = equations.solve();
  if (!fit) return std::nullopt;
  const Spot centre{(*fit)[0] / 2, (*fit)[1] / 2};
  return Ring{near + centre, std::sqrt((*fit)[2] + dot(centre, centre))};
}

/// Gauss-Newton on the true distances.
Ring exact_ring(Ring ring, std::span<const Spot> spots, double precision) {
  constexpr int kMostSteps = 10;
  for (int round = 0; round < kMostSteps; ++round) {
    ThreeUnknowns equations;
    for (const Spot spot : spots) {
      const Spot out = spot - ring.centre;
      const double distance = norm(out);
      equations.add(out.x / distance, out.z / distance, 1, distance - ring.radius);
    }
    const auto step = equations.solve();
    if (!step) break;
    ring = {ring.centre + Spot{(*step)[0], (*step)[1]}, ring.radius + (*step)[2]};
    // The error that is left is about the square of the step, over the radius.
    const double moved = norm({(*step)[0], (*step)[1]});
    if (moved * moved < precision * ring.radius) break;
  }
  return ring;
}

double turn_of(const Outline& outline, const Ring& ring, Index first, Index last) {
  constexpr Index kPieces = 4;  // each is under half a turn
  double turn_deg = 0;
  for (Index k = 0; k < kPieces; ++k) {
    turn_deg += degrees_between(outline[first + (last - first) * k / kPieces] - ring.centre,
                                outline[first + (last - first) * (k + 1) / kPieces] - ring.centre);
  }
  return turn_deg / degrees_of(1);
}

double sag_of(const Arc& arc) {
  return arc.ring.radius * (1 - std::cos(std::min(arc.turn, std::numbers::pi) / 2));
}

/// Lengthens an arc at both ends, and fits it again, until it stops growing.
Arc grown(const Outline& outline, Arc arc) {
  constexpr int kMostRounds = 8;
  constexpr Index kFittedPoints = 48;
  constexpr double kBandInRms = 3.5;
  constexpr double kMostFormInSag = 0.03;  // a real arc is out of round, but a corner is far more so
  for (int round = 0; round < kMostRounds; ++round) {
    const Index stride = (arc.last - arc.first) / kFittedPoints + 1;
    const auto each = [&](const auto& take) {
      for (Index i = arc.first; i <= arc.last; i += stride) {
        if (arc.ring.holds(outline[i], arc.band)) take(outline[i]);
      }
    };
    const std::optional<Ring> ring = rough_ring(outline[(arc.first + arc.last) / 2], each);
    if (!ring) return {};
    arc.ring = *ring;
    arc.turn = turn_of(outline, arc.ring, arc.first, arc.last);
    double squares = 0;
    double count = 0;
    each([&](Spot spot) { squares += arc.ring.off(spot) * arc.ring.off(spot), ++count; });
    arc.band = std::clamp(kBandInRms * std::sqrt(squares / std::max(count, 1.0)), 0.8 * outline.tolerance(),
                          std::max(outline.tolerance(), kMostFormInSag * sag_of(arc)));
    const Index before = arc.last - arc.first;
    const auto on_ring = [&](Index i) { return arc.ring.holds(outline[i], arc.band); };
    for (Index i = arc.first - 1; i >= 0 && arc.first - i <= kMostMisses; --i)
      arc.first = on_ring(i) ? i : arc.first;
    for (Index i = arc.last + 1; i < outline.size() && i - arc.last <= kMostMisses; ++i)
      arc.last = on_ring(i) ? i : arc.last;
    if (arc.last - arc.first == before) break;
  }
  return arc;
}

/// Whether two lines describe the points better than the circle does.
bool is_corner(const Outline& outline, const Arc& arc) {
  constexpr Index kTriedCorners = 64;
  constexpr double kClearlyRound = 1.15;  // the flattest arc that is taken has 1.5
  const auto on_ring = [&](Index i) { return arc.ring.holds(outline[i], arc.band); };
  Moments all;
  double ring_squares = 0;
  for (Index i = arc.first; i <= arc.last; ++i) {
    const double off = arc.ring.off(outline[i]);
    if (std::abs(off) <= arc.band) all = all + Moments::of(outline[i]), ring_squares += off * off;
  }
  const Index stride = (arc.last - arc.first) / kTriedCorners + 1;
  Moments left;
  for (Index i = arc.first; i < arc.last; ++i) {
    if (on_ring(i)) left = left + Moments::of(outline[i]);
    if ((i - arc.first) % stride == 0 && left.count > 0 && left.count < all.count &&
        left.squares() + (all - left).squares() <= kClearlyRound * ring_squares)
      return true;
  }
  return false;
}

/// The circle through the ends and the middle of a window, if the points between lie near it too.
std::optional<Arc> seed_at(const Outline& outline, Index middle, Index reach) {
  const Spot from = outline[middle - reach];
  const Spot to = outline[middle + reach];
  const Spot chord = to - from;
  const double bulge = cross(chord, outline[middle] - from);
  const double least_sag = 0.6 * kLeastSagInNoise * outline.noise();
  if (bulge * bulge < least_sag * least_sag * dot(chord, chord)) return std::nullopt;
  const std::optional<Ring> ring = rough_ring(outline[middle], [&](const auto& take) {
    for (const Spot spot : {from, outline[middle], to}) take(spot);
  });
  if (!ring) return std::nullopt;
  const double band = outline.tolerance() + 0.02 * std::min(std::abs(bulge) / norm(chord), ring->radius);
  int misses = 0;
  for (const Index quarter : {-2, 2, -1, 1, -3, 3}) {
    if (!ring->holds(outline[middle + reach * quarter / 4], band) && ++misses > 1) return std::nullopt;
  }
  return Arc{*ring, middle - reach, middle + reach, band};
}

/// Tries windows from the whole profile down to a few points.
Arc best_arc(const Outline& outline) {
  constexpr Index kLeastReach = 4;
  constexpr Index kSmallestArcOneIn = 200;  // of the points, for half of it; a range finds smaller ones
  constexpr double kBetterArc = 1.05;
  constexpr std::size_t kMostGrown = 24;  // bounds the time
  std::array<Arc, kMostGrown> tried;
  std::size_t tried_count = 0;
  Arc best;
  const Index least_reach = std::max(kLeastReach, outline.size() / kSmallestArcOneIn);
  for (Index reach = (outline.size() - 1) / 2; reach >= least_reach; reach = reach * 2 / 3) {
    // An arc that only such windows find has under 5 reaches of points, and turns by half a circle at most.
    if (5 * static_cast<double>(reach) * std::numbers::pi < best.score()) break;
    for (Index middle = reach; middle + reach < outline.size(); middle += reach / 2) {
      const std::optional<Arc> seed = seed_at(outline, middle, reach);
      if (!seed || std::ranges::any_of(std::span(tried).first(tried_count), [&](const Arc& arc) {
            return arc.first <= seed->first && seed->last <= arc.last;
          }))
        continue;
      const Arc arc = grown(outline, *seed);
      Index on_ring = 0;
      if (arc.score() > kBetterArc * best.score() && sag_of(arc) >= kLeastSagInNoise * outline.noise()) {
        for (Index i = arc.first; i <= arc.last; ++i) on_ring += arc.ring.holds(outline[i], arc.band) ? 1 : 0;
        // More than a tenth off it, and it is no arc, though one may lie within it.
        if (10 * on_ring < 9 * (arc.last - arc.first + 1)) continue;
        if (!is_corner(outline, arc)) best = arc;
      }
      tried[tried_count++] = arc;
      if (tried_count == kMostGrown) return best;
    }
  }
  return best;
}

/// A line that leaves an arc as a tangent stays within the band for a while, and would flatten the fit.
void trim_tangents(const Outline& outline, Arc& arc) {
  const double reach = 1.2 * std::sqrt(2 * arc.ring.radius * arc.band);
  const Index most = (arc.last - arc.first) / 4;
  for (const int way : {-1, 1}) {
    Index& end = way < 0 ? arc.first : arc.last;
    const Index beyond = end + way * kFewestFacePoints;
    if (beyond < 0 || beyond >= outline.size()) continue;
    const double off = arc.ring.off(outline[beyond]);
    const double leaving = (off - arc.ring.off(outline[end])) / norm(outline[beyond] - outline[end]);
    constexpr double kTangentSlope = 0.35;  // 20 degrees
    if (!(leaving < kTangentSlope + 2 * arc.band / reach) || off < 0) continue;
    const Spot start = outline[end];
    for (Index k = 0; k < most && norm(outline[end] - start) < reach; ++k) end -= way;
  }
}

/// The arc's points, and those of any other long run on the same circle.
void gather(Outline& outline, const Arc& arc, const Arc& untrimmed) {
  std::vector<Spot>& spots = outline.scratch();
  spots.clear();
  const Index least_run = std::max<Index>(2 * kFewestFacePoints, (arc.last - arc.first) / 4);
  Index run = 0;
  const auto end_run = [&] {
    if (run < least_run) spots.resize(spots.size() - static_cast<std::size_t>(run));
    run = 0;
  };
  for (Index i = 0; i < outline.size(); ++i) {
    const bool on_ring = arc.ring.holds(outline[i], arc.band);
    const bool own = i >= untrimmed.first && i <= untrimmed.last;
    if (run > 0 && (own || !on_ring)) end_run();
    if (!on_ring || (own && (i < arc.first || i > arc.last))) continue;
    spots.push_back(outline[i]);
    run += own ? 0 : 1;
  }
  end_run();
}

}  // namespace

Words find_circle(const Search& search) {
  Outline& outline = search.outline;
  const Arc found = best_arc(outline);
  if (found.score() <= 0) return Words("no stretch of the profile is an arc");
  Arc arc = found;
  trim_tangents(outline, arc);
  gather(outline, arc, found);
  const std::span<const Spot> spots = outline.scratch();
  const Ring ring = exact_ring(arc.ring, spots, 1e-4 * outline.noise());
  if (std::ssize(spots) < kFewestFacePoints || !(ring.radius > 0))
    return Words("no stretch of the profile is an arc");
  double squares = 0;
  double lowest = 0;
  double highest = 0;
  for (const Spot spot : spots) {
    const double off = ring.off(spot);
    squares += off * off, lowest = std::min(lowest, off), highest = std::max(highest, off);
  }
  search.place(ring.centre);
  search.set(ProfileValue::Radius, ring.radius);
  search.set(ProfileValue::Diameter, 2 * ring.radius);
  search.set(ProfileValue::Angle, degrees_of(found.turn));
  search.set(ProfileValue::Form, highest - lowest);
  search.set(ProfileValue::Rms, std::sqrt(squares / static_cast<double>(spots.size())));
  search.draw({});
  for (Index i = found.first; search.sketch != nullptr && i <= found.last; ++i)
    search.draw_on(ring.centre + ring.radius / norm(outline[i] - ring.centre) * (outline[i] - ring.centre));
  return {};
}

}  // namespace sheetlight::profile_shapes
