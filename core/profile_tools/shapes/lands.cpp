#include "core/profile_tools/shapes/lands.hpp"

namespace sheetlight::profile_shapes {
namespace {

/// Whether `next`, which lies `inward` of `face`, is more of the same gently curved surface.
bool carries_on(const Outline& outline, const Face& face, const Face& next, int inward) {
  constexpr double kLeastShare = 0.2;  // of the length; less is the start of a rounded edge
  constexpr double kBow = 0.01;        // how far a surface drifts from its line, for each mm beyond its end
  if (next.length < kLeastShare * face.length || face.line.skew(next.line) > kParallelSine) return false;
  const Spot end = outline[inward > 0 ? face.last : face.first];
  const Spot start = next.line.foot(outline[inward > 0 ? next.first : next.last]);
  return std::abs(face.line.height(start)) < 2 * outline.tolerance() + kBow * norm(start - end);
}

/// The sharp tip where two straight flanks meet, if they describe the points about `top` better than a curve.
std::optional<Spot> tip_at(const Outline& outline, const Straight& line, Index top, Index reach, Index first,
                           Index last) {
  constexpr double kMostScatter = 2;  // in noises
  const Index from = std::max(first, top - reach);
  const Index to = std::min(last, top + reach);
  if (top - from < 2 || to - top < 2) return std::nullopt;
  const Moments left = outline.moments(from, top - 1);
  const Moments right = outline.moments(top + 1, to);
  const double squares = left.squares() + right.squares();
  const Spot tip = left.line().crossing(right.line());
  const double step = std::max(norm(outline[top] - outline[top - 1]), norm(outline[top] - outline[top + 1]));
  if (squares > std::pow(kMostScatter * outline.noise(), 2) * (left.count + right.count) ||
      !(norm(tip - outline[top]) < step * (1 + static_cast<double>(reach) / 8)))
    return std::nullopt;
  // The points at a round top fall short of both flanks.
  const double outward = cross(left.line().way, right.line().way) < 0 ? 1 : -1;
  double short_by = 0;
  for (Index i = top - 1; i <= top + 1; ++i)
    short_by -=
        std::max(outward * left.line().height(outline[i]), outward * right.line().height(outline[i])) / 3;
  if (short_by > 1.2 * outline.noise()) return std::nullopt;
  ThreeUnknowns parabola;
  const auto along = [&](Index i) { return line.along(outline[i]) - line.along(outline[top]); };
  for (Index i = from; i <= to; ++i) parabola.add(1, along(i), along(i) * along(i), line.height(outline[i]));
  const auto [a, b, c] = parabola.solve().value_or(ThreeUnknowns::Row{});
  double curved = 0;
  for (Index i = from; i <= to; ++i)
    curved += std::pow(a + b * along(i) + c * along(i) * along(i) - line.height(outline[i]), 2);
  return curved > 2 * squares ? std::optional(tip) : std::nullopt;
}

}  // namespace

MainFaces::MainFaces(Outline& outline) {
  const auto shorter = [](const Face* a, const Face* b) { return a->length < b->length; };
  for (const Face& face : outline.faces()) {
    if (count_ == kMost) {
      const auto shortest = std::ranges::min_element(faces_, shorter);
      if (!shorter(*shortest, &face)) continue;
      std::shift_left(shortest, faces_.end(), 1);
      --count_;
    }
    faces_[count_++] = &face;
  }
}

Land land_of(Outline& outline, const Face& face, int outward) {
  const std::span<const Face> faces = outline.faces();
  Land land{face.moments,
            {},
            face.length,
            outward < 0 ? face.last : face.first,
            outward < 0 ? face.first : face.last};
  double squares = face.squares;
  for (const int way : {-1, 1}) {
    if (way == -outward) continue;
    for (Index i = &face - faces.data() + way; i >= 0 && i < std::ssize(faces); i += way) {
      const Face& other = faces[static_cast<std::size_t>(i)];
      if (!outline.collinear(land.moments, squares, other.moments, other.squares)) continue;
      land.moments = land.moments + other.moments;
      squares = land.moments.squares();
      land.length += other.length;
      land.outer = way < 0 ? other.first : other.last;
    }
  }
  // On a bowed surface the last facet alone would give a poor direction.
  constexpr double kAmplePoints = 60;
  for (Index i = &face - faces.data(); outward != 0 && land.moments.count < kAmplePoints;) {
    const Face& nearer = faces[static_cast<std::size_t>(i)];
    if ((i += outward) < 0 || i >= std::ssize(faces)) break;
    const Face& other = faces[static_cast<std::size_t>(i)];
    if (!carries_on(outline, nearer, other, outward) ||
        land.outer != (outward < 0 ? nearer.first : nearer.last))
      break;
    land.moments = land.moments + other.moments;
    land.length += other.length;
    land.outer = outward < 0 ? other.first : other.last;
  }
  land.line = land.moments.line();
  return land;
}

std::optional<Joint> best_joint(Outline& outline, double (*size_of)(const Joint&, const Outline&)) {
  constexpr double kSteepestCosine = 0.4;  // a face beyond 66 degrees is a wall
  constexpr double kClearlyBetter = 1.1;   // of equals the left one is taken, whatever the noise does
  const MainFaces faces(outline);
  std::array<Land, MainFaces::kMost> as_right;
  std::array<Index, MainFaces::kMost> voids_before{};
  for (std::size_t i = 0; i < faces.size(); ++i) {
    as_right[i] = land_of(outline, faces[i], 1);
    if (i == 0) continue;
    voids_before[i] = voids_before[i - 1];
    for (Index k = faces[i - 1].last; k < faces[i].first; ++k)
      voids_before[i] += outline.is_void(k, k + 1) ? 1 : 0;
  }
  std::optional<Joint> best;
  double best_score = 0;
  for (std::size_t a = 0; a + 1 < faces.size(); ++a) {
    if (faces[a].line.way.x < kSteepestCosine) continue;
    Joint joint{land_of(outline, faces[a], -1)};
    for (std::size_t b = a + 1; b < faces.size(); ++b) {
      if (b > a + 1 && carries_on(outline, faces[a], faces[b - 1], 1)) break;
      bool nearest = faces[b].line.way.x >= kSteepestCosine;
      for (std::size_t c = a + 1; c < b && nearest; ++c)
        nearest = !carries_on(outline, faces[b], faces[c], -1);
      if (!nearest) continue;
      joint.right = as_right[b];
      const Spot from = joint.left.line.foot(outline[joint.left.inner]);
      const Spot to = joint.right.line.foot(outline[joint.right.inner]);
      joint.span = std::abs(joint.left.line.along(to) - joint.left.line.along(from));
      joint.offset = (joint.left.line.height(to) - joint.right.line.height(from)) / 2;
      joint.count = std::max<Index>(joint.right.inner - joint.left.inner - 1, 0);
      joint.unseen = voids_before[b] > voids_before[a];
      joint.above_both = joint.above_either = joint.above_chord = 0;
      if (joint.count > 0) {
        const Spot mean = outline.moments(joint.left.inner + 1, joint.right.inner - 1).mean();
        joint.above_both = std::min(joint.left.line.height(mean), joint.right.line.height(mean));
        joint.above_chord =
            Straight::through(outline[joint.left.inner], outline[joint.right.inner]).height(mean);
        joint.above_either = std::max(joint.left.line.height(mean), joint.right.line.height(mean));
      }
      const double lengths = joint.left.length + joint.right.length;
      const double share = lengths / (lengths + joint.span);
      const double score = size_of(joint, outline) *
                           std::sqrt(std::min(joint.left.length, joint.right.length)) * share * share;
      if (score > kClearlyBetter * best_score) best_score = score, best = joint;
    }
  }
  return best;
}

Summit summit_of(const Outline& outline, const Straight& line, double sign, Index first, Index last) {
  constexpr double kCrownInNoise = 8;  // deep enough to show a curve, and too shallow to take in a flank
  constexpr Index kFewestOnCrown = 7;
  constexpr Index kFlankPoints = 5;
  const auto height = [&](Index i) { return sign * line.height(outline[std::clamp(i, first, last)]); };
  const auto steady = [&](Index i) { return middle_of_three(height(i - 1), height(i), height(i + 1)); };
  Index top = first;
  double highest = -INFINITY;
  for (Index i = first; i <= last; ++i) {
    if (height(i + 1) <= highest && height(i) <= highest) continue;
    if (const double here = steady(i); here > highest) highest = here, top = i;
  }
  const double floor = highest - kCrownInNoise * outline.noise();
  Index from = top;
  Index to = top;
  while (from > first && steady(from - 1) > floor) --from;
  while (to < last && steady(to + 1) > floor) ++to;
  while (from < top && height(from) <= floor) ++from;
  while (to > top && height(to) <= floor) --to;

  const bool broad = to - from + 1 >= kFewestOnCrown;
  for (Index i = from; i <= to; ++i) top = height(i) > height(top) ? i : top;
  if (broad) top = (from + to) / 2;
  if (const auto tip = tip_at(outline, line, top, std::max(kFlankPoints, to - from), first, last);
      tip && sign * line.height(*tip) > floor && !outline.is_void(top - 1, top) &&
      !outline.is_void(top, top + 1))
    return {top, *tip, sign * line.height(*tip)};
  if (broad) {
    const double middle = line.along(between(outline[from], outline[to]));
    const double half = std::abs(line.along(outline[to]) - middle);
    ThreeUnknowns parabola;
    for (Index i = from; i <= to; ++i) {
      const double t = line.along(outline[i]) - middle;
      parabola.add(1, t, t * t, height(i));
    }
    if (const auto fit = parabola.solve()) {
      const auto [a, b, c] = *fit;
      const bool round = -c * half * half > kCrownInNoise / 2 * outline.noise();
      const double t = round ? std::clamp(-b / (2 * c), -half, half) : 0;
      const double crown = round ? a + b * t + c * t * t : a + c * half * half / 3;
      return {(from + to) / 2, line.at(middle + t, sign * crown), crown};
    }
  }
  bool seen = true;
  for (Index i = std::max(from - 1, first); i < std::min(to + 1, last); ++i)
    seen = seen && !outline.is_void(i, i + 1);
  return {top, outline[top], height(top), seen};
}

Spot brink_of(const Outline& outline, const Straight& line, Index last, int inward) {
  constexpr Index kNearPoints = 24;  // average the speckle away, and still share the edge's print and light
  constexpr Index kMostBlurred = 4;  // the points that an edge can dim
  constexpr Index kAlwaysBlurred = 2;
  constexpr double kDimmed = 0.75;  // speckle alone seldom takes a point below it
  constexpr double kBrightest = 1.5;
  constexpr double kWallLight = 0.2;  // as much comes from a wall that the sheet grazes
  if (const double reach = outline.reach(last); std::isfinite(reach))
    return line.at(line.along(outline[last]) + inward * reach);
  const auto has = [&](Index i) { return i >= 0 && i < outline.size(); };
  // Steps that are uneven, as in an oblique section, leave more beyond the last point than half of their
  // mean.
  double steps = 0;
  double squares = 0;
  double count = 0;
  for (Index k = 0; k < kNearPoints && has(last - inward * (k + 1)); ++k) {
    const Index i = last - inward * k;
    if (outline.is_void(i, i - inward)) break;
    const double step = std::abs(line.along(outline[i]) - line.along(outline[i - inward]));
    if (k > 1) steps += step, squares += step * step, ++count;
  }
  const double step = steps > 0 ? steps / count : outline.spacing();
  const double beyond = steps > 0 ? squares / steps / 2 : step / 2;

  // A pixel across the edge is lit by the share of it that the surface covers.
  struct Dimmed {
    Index count = 0;
    double light = 0;  ///< In whole points.
  };
  const auto dimmed = [&](Index edge, int away) {
    // One point on a wall is no floor, and what follows it lies beyond the gap.
    if (!has(edge + away) || outline.is_void(edge, edge + away)) return Dimmed();
    double full = 0;
    double lit = 0;
    for (Index k = 2; k < kNearPoints && has(edge + away * k); ++k) {
      const Index i = edge + away * k;
      if (outline.is_void(i, i - away) ||
          std::abs(line.height(outline[i]) - line.height(outline[i - away])) > 4 * step)
        break;
      full += outline.intensity(i), ++lit;
    }
    Dimmed found;
    for (double share = 0; found.count < kMostBlurred && (found.count < kAlwaysBlurred || share < kDimmed) &&
                           lit >= kMostBlurred && full > 0;
         ++found.count) {
      share = std::min(outline.intensity(edge + away * found.count) * lit / full, kBrightest);
      if (share > kWallLight) found.light += share;
    }
    return found;
  };
  // Dim points are also displaced, so only their light counts.
  const Dimmed own = dimmed(last, -inward);
  double light = own.light;
  // Where a floor takes over, the part of the pixel that it does not fill is the land's.
  if (has(last + inward) && !outline.is_void(last, last + inward)) {
    const Dimmed floor = dimmed(last + inward, inward);
    light += std::clamp(static_cast<double>(floor.count) - floor.light, -0.5, 0.5);
  }
  double end = inward * line.along(outline[last - inward * own.count]) + step * light;
  constexpr double kEvenSteps = 1.15;  // their mean square over their squared mean
  if (own.count == 0 && count >= kNearPoints / 2.0 && squares * count < kEvenSteps * steps * steps) {
    // On an even grid, points that crowd back from an edge are still as many as the surface holds.
    double counted = 0;
    for (Index k = 2; k < 2 + kMostBlurred; ++k)
      counted +=
          (inward * line.along(outline[last - inward * k]) + step * static_cast<double>(k)) / kMostBlurred;
    end = std::max(end, counted);
  }
  return line.at(inward * (end + beyond));
}

}  // namespace sheetlight::profile_shapes
