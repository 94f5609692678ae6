#pragma once

#include <cmath>

#include "core/vision/circle.hpp"
#include "core/vision/circles/ellipse.hpp"
#include "core/vision/circles/votes.hpp"

/// From a peak of the votes to a verified ellipse, for both back ends. The work is shared by a team of 32
/// lanes: a warp on the GPU, a loop on the CPU. A Team has
///   each(f)       calls f(lane) for every lane, and waits for all;
///   sum(f)        adds up the ConicSums f(lane), in a butterfly;
///   most(f)       the highest int f(lane);
///   direction(i)  the unit vector at i / kOutlinePoints of a turn.
namespace sheetlight::vision {

inline constexpr int kLanes = 32;
inline constexpr int kOutlinePoints = 128;
inline constexpr int kGuesses = 16;

/// What a team's lanes share.
struct Outline {
  Vector2 points[kOutlinePoints];
  float contrast[kOutlinePoints];  ///< Zero where no edge was found.
  Ellipse guesses[kGuesses];
};

/// Bilinear, and clamped to a picture of at least 2x2 pixels.
SHEETLIGHT_HOST_DEVICE float grey_at(const GreyPixels& mono, float x, float y) {
  x = lesser(greater(0.0F, x), static_cast<float>(mono.width - 1));
  y = lesser(greater(0.0F, y), static_cast<float>(mono.height - 1));
  const int left = lesser(static_cast<int>(x), mono.width - 2);
  const int top = lesser(static_cast<int>(y), mono.height - 2);
  const std::uint8_t* pixel = mono.row(top) + left;
  const float across = x - static_cast<float>(left);
  const float upper = static_cast<float>(pixel[0]) + across * static_cast<float>(pixel[1] - pixel[0]);
  const float lower = static_cast<float>(pixel[mono.pitch]) +
                      across * static_cast<float>(pixel[mono.pitch + 1] - pixel[mono.pitch]);
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

struct Crossing {
  Vector2 point{};
  float contrast = 0;
};

/// Walks `Steps` pixels from `start`, and finds where `sign` times the brightness rises: the first crest of
/// the slope that reaches `threshold` and `share` of the highest. Two steps at each end only support the
/// others.
template <int Steps>
SHEETLIGHT_HOST_DEVICE Crossing find_crossing(const GreyPixels& mono, Vector2 start, Vector2 way, float sign,
                                              float threshold, float share, float limit = Steps) {
  float grey[Steps];
  SHEETLIGHT_UNROLL
  for (int i = 0; i < Steps; ++i) {
    const float step = lesser(static_cast<float>(i), limit);
    grey[i] = sign * grey_at(mono, start.x + step * way.x, start.y + step * way.y);
  }
  SHEETLIGHT_UNROLL
  for (int i = 2; i < Steps - 2; ++i) threshold = greater(threshold, share * (grey[i + 1] - grey[i - 1]));
  float steps = 0;
  float rise = 0;
  float bend = -1;
  float contrast = 0;
  SHEETLIGHT_UNROLL
  for (int i = Steps - 3; i >= 2; --i) {
    const float before = grey[i] - grey[i - 2];
    const float slope = grey[i + 1] - grey[i - 1];
    const float after = grey[i + 2] - grey[i];
    if (slope < threshold || slope <= before || slope < after) continue;
    steps = static_cast<float>(i);
    rise = after - before;
    bend = (before - slope) + (after - slope);
    contrast = slope;
  }
  steps -= 0.5F * rise / bend;
  const Vector2 point{start.x + steps * way.x, start.y + steps * way.y};
  const bool inside = point.x >= 1 && point.y >= 1 && point.x <= static_cast<float>(mono.width - 2) &&
                      point.y <= static_cast<float>(mono.height - 2);
  return {point, inside ? contrast : 0.0F};
}

/// How far a point may lie from an outline of this radius and belong to it.
SHEETLIGHT_HOST_DEVICE float outline_tolerance(float radius) { return 0.2F + 0.035F * radius; }

struct OutlineFit {
  Ellipse ellipse{};
  float coverage = 0;  ///< Zero when the fit failed.
  float rms = 0;
  float contrast = 0;
};

/// Fits the points within `tolerance` of `ellipse`. The figures describe them against that earlier ellipse.
template <class Team>
SHEETLIGHT_HOST_DEVICE OutlineFit refit(const Team& team, const Outline& outline, int count,
                                        const Ellipse& ellipse, float tolerance) {
  const float scale = 1.0F / ellipse.radius();
  const ConicSums sums = team.sum([&](int lane) {
    ConicSums own;
    for (int i = lane; i < count; i += kLanes) {
      const float distance2 = ellipse.distance2(outline.points[i]);
      if (!(outline.contrast[i] > 0 && distance2 <= tolerance * tolerance)) continue;
      own.add(outline.points[i], ellipse.centre, scale);
      own.of[ConicSums::Distance2] += distance2;
      own.of[ConicSums::Contrast] += outline.contrast[i];
    }
    return own;
  });
  OutlineFit fit;
  if (!sums.solve(ellipse.centre, scale, fit.ellipse)) return {};
  const float kept = sums.of[ConicSums::Count];
  fit.coverage = kept / static_cast<float>(count);
  fit.rms = sqrtf(sums.of[ConicSums::Distance2] / kept);
  fit.contrast = sums.of[ConicSums::Contrast] / kept;
  return fit;
}

/// Casts a ray for each lane from inside the dot, and fits the crossings. Glints and neighbours spoil some,
/// so ellipses through five crossings each are tried first, and the one that most others agree with is kept.
template <class Team>
SHEETLIGHT_HOST_DEVICE OutlineFit guess_ellipse(const Team& team, Outline& outline, const CirclePlan& plan,
                                                const Candidate& candidate) {
  const Band& band = plan.bands[candidate.band];
  const auto cell = static_cast<float>(1 << band.cell_shift);
  const Vector2 origin{(static_cast<float>(candidate.cell_x) + 0.5F) * cell - 0.5F,
                       (static_cast<float>(candidate.cell_y) + 0.5F) * cell - 0.5F};
  team.each([&](int lane) {
    const Vector2 way = team.direction(lane * (kOutlinePoints / kLanes));
    const Crossing crossing =
        find_crossing<18>(plan.levels[band.level], {origin.x - way.x, origin.y - way.y}, way,
                          candidate.dark != 0 ? 1.0F : -1.0F, 0.5F * plan.min_contrast, 0.5F, 1 + 8 * cell);
    outline.points[lane] = crossing.point;
    outline.contrast[lane] = crossing.contrast;
  });
  const float scale = 1.0F / (3 * cell);
  const int best = team.most([&](int lane) {
    if (lane >= kGuesses) return 0;
    ConicSums sums;
    for (int i = 0; i < 5; ++i) {
      const int ray = (2 * lane + i * (lane % 2 == 0 ? 4 : 6)) % kLanes;
      if (outline.contrast[ray] > 0) sums.add(outline.points[ray], origin, scale);
    }
    Ellipse guess{};
    if (!sums.solve(origin, scale, guess)) return 0;
    outline.guesses[lane] = guess;
    const float tolerance = outline_tolerance(guess.radius());
    int agreeing = 0;
    for (int ray = 0; ray < kLanes; ++ray) {
      agreeing +=
          int{outline.contrast[ray] > 0 && guess.distance2(outline.points[ray]) <= tolerance * tolerance};
    }
    return agreeing * kGuesses + lane;
  });
  const int agreeing = best / kGuesses;
  if (agreeing < 5 || static_cast<float>(agreeing) < 0.8F * plan.min_coverage * kLanes) return {};
  const Ellipse guess = outline.guesses[best % kGuesses];
  return refit(team, outline, kLanes, guess, 1.5F * outline_tolerance(guess.radius()));
}

/// Looks for the edge along the normals of `ellipse`, and fits the points at which it runs the right way.
template <class Team>
SHEETLIGHT_HOST_DEVICE OutlineFit trace_outline(const Team& team, Outline& outline, const GreyPixels& mono,
                                                const Ellipse& ellipse, float sign, float threshold,
                                                bool trim) {
  const float radius = ellipse.radius();
  const int count = radius < 6 ? kLanes : (radius < 14 ? 2 * kLanes : kOutlinePoints);
  team.each([&](int lane) {
    for (int i = lane; i < count; i += kLanes) {
      const Vector2 way = team.direction(i * (kOutlinePoints / count));
      Vector2 n = ellipse.normal(way);
      const float reach = 1.0F / sqrtf(way.x * n.x + way.y * n.y);
      const float unit = 1.0F / sqrtf(n.x * n.x + n.y * n.y);
      n = {n.x * unit, n.y * unit};
      const Vector2 start{ellipse.centre.x + reach * way.x - 4 * n.x,
                          ellipse.centre.y + reach * way.y - 4 * n.y};
      const Crossing crossing = find_crossing<9>(mono, start, n, sign, threshold, 0.99F);
      const Vector2 p = crossing.point;
      const float along = grey_at(mono, p.x - n.y, p.y + n.x) - grey_at(mono, p.x + n.y, p.y - n.x);
      outline.points[i] = p;
      // Within 17 degrees, which most of a square's outline is not.
      outline.contrast[i] = magnitude(along) < 0.3F * crossing.contrast ? crossing.contrast : 0.0F;
    }
  });
  const float tolerance = outline_tolerance(radius);
  OutlineFit fit = refit(team, outline, count, ellipse, 3 * tolerance);
  if (fit.coverage > 0) fit = refit(team, outline, count, fit.ellipse, tolerance);
  if (fit.coverage == 0 || !trim) return fit;
  const OutlineFit trimmed =
      refit(team, outline, count, fit.ellipse, lesser(tolerance, 2.5F * fit.rms + 0.05F));
  if (trimmed.coverage > 0) fit.ellipse = trimmed.ellipse;
  return fit;
}

/// Whether `candidate` is a circle that the plan asks for.
template <class Team>
SHEETLIGHT_HOST_DEVICE bool fit_circle(const Team& team, Outline& outline, const CirclePlan& plan,
                                       const Candidate& candidate, Circle& circle) {
  OutlineFit fit = guess_ellipse(team, outline, plan, candidate);
  if (fit.coverage == 0) return false;
  const Band& band = plan.bands[candidate.band];
  const float cells = fit.ellipse.radius() / static_cast<float>(1 << band.cell_shift);
  if (!(cells > 1.3F && cells < 6.0F)) return false;

  // The shape is judged one level below the votes. Finer levels then sharpen it for as long as they see the
  // same outline; a blurred or ragged edge stops the descent early.
  const float sign = candidate.dark != 0 ? 1.0F : -1.0F;
  int level = band.level;
  for (bool judged = false; !judged || level > 0; judged = true) {
    const int next = greater(level - 1, 0);
    const OutlineFit finer =
        trace_outline(team, outline, plan.levels[next], next < level ? fit.ellipse.doubled() : fit.ellipse,
                      sign, 0.4F * plan.min_contrast, next == 0);
    if (!judged && (finer.coverage < plan.min_coverage || finer.contrast < 0.7F * plan.min_contrast))
      return false;
    if (judged && (finer.coverage < greater(0.8F * fit.coverage, plan.min_coverage) ||
                   finer.rms > 3 * fit.rms + 0.1F)) {
      break;
    }
    fit = finer;
    level = next;
  }
  for (; level > 0; --level) {
    fit.ellipse = fit.ellipse.doubled();
    fit.rms *= 2;
  }

  const Ellipse& ellipse = fit.ellipse;
  circle.x_px = ellipse.centre.x;
  circle.y_px = ellipse.centre.y;
  circle.radius_px = ellipse.radius();
  circle.semi_major_px = ellipse.semi_major();
  circle.semi_minor_px = ellipse.semi_minor();
  circle.angle_deg = 28.647890F * atan2f(-2 * ellipse.xy, ellipse.yy - ellipse.xx);
  circle.coverage = fit.coverage;
  circle.rms_px = fit.rms;
  circle.contrast = fit.contrast;
  circle.dark = candidate.dark != 0;
  return circle.semi_major_px >= plan.min_radius_px - 0.5F &&
         circle.semi_minor_px <= plan.max_radius_px + 0.5F &&
         circle.semi_minor_px >= plan.min_axis_ratio * circle.semi_major_px;
}

/// Whether two fits describe one thing: the same outline twice, or the two edges of a thin ring.
SHEETLIGHT_HOST_DEVICE bool same_circle(const Circle& a, const Circle& b) {
  const float larger = greater(a.radius_px, b.radius_px);
  const float smaller = lesser(a.radius_px, b.radius_px);
  const float apart2 = (a.x_px - b.x_px) * (a.x_px - b.x_px) + (a.y_px - b.y_px) * (a.y_px - b.y_px);
  return apart2 < 0.36F * larger * larger && larger - smaller < greater(4.0F, 0.25F * larger);
}

/// Of two fits of one thing, whether `a` is kept. Between equals, neither is.
SHEETLIGHT_HOST_DEVICE bool outranks(const Circle& a, const Circle& b) {
  const float a_weight = a.coverage * a.coverage * a.contrast;
  const float b_weight = b.coverage * b.coverage * b.contrast;
  if (a_weight != b_weight) return a_weight > b_weight;
  if (a.x_px != b.x_px) return a.x_px < b.x_px;
  return a.y_px != b.y_px ? a.y_px < b.y_px : a.radius_px > b.radius_px;
}

/// Whether circles[i] gives way to circles[j].
SHEETLIGHT_HOST_DEVICE bool gives_way(const Circle* circles, int i, int j) {
  if (!same_circle(circles[i], circles[j])) return false;
  return outranks(circles[j], circles[i]) || (j < i && !outranks(circles[i], circles[j]));
}

}  // namespace sheetlight::vision
