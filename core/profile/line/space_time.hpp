#pragma once

#include <cmath>

#include "core/base/grazing.hpp"
#include "core/profile/line/detectors.hpp"
#include "core/profile/line/track_light.hpp"
#include "core/profile/line/triangulation.hpp"

/// Space-time analysis (Curless and Levoy, 1995), on the host and on the device.
///
/// A stripe's centre in one picture is pulled aside wherever the surface is darker on one side of it, or
/// ends. But one spot of the surface, followed through the frames, brightens and fades evenly as it crosses
/// the sheet, whatever its colour. So each peak's spot is followed through the neighbouring frames in a small
/// window, and the point is the centroid of that light in time and in the window together. The centroid in
/// time alone would belong to the window's brighter side; taken together they lie on the surface, since a
/// mean of points of a plane does.
namespace sheetlight {

/// A track ends where its light has fallen to this share of its height, which is 2.5 sigma from its middle.
inline constexpr float kTrackFloor = 0.04F;
/// A track that is cut off while it is still brighter than this shows too little of its top to be centred.
inline constexpr float kHighestTrackFloor = 0.85F;
/// A centroid of samples this many of the track's sigmas apart is off by 0.01 sigma at most; at the second
/// figure, by ten times that. In between, a point fades back to the ordinary one.
inline constexpr float kFineGapSigmas = 2.2F;
inline constexpr float kCoarseGapSigmas = 2.8F;
/// Speckle disturbs each sample in proportion, so a track's flanks are as good as its top, and its levels are
/// weighed by their roots. Below this share of full scale the sensor's noise prevails, and they count as they
/// are.
inline constexpr float kSpeckledShare = 1.0F / 24;
/// At a scan's ends, a track that ends brighter than this share of its height is centred by a fit.
inline constexpr float kCutShare = 0.1F;
/// In that fit the sheet's measured thickness counts as much as this many samples do. The fit must bear the
/// thickness out to within the ratio, and put the crossing no farther from the samples than the sigmas.
inline constexpr float kThicknessWeight = 4;
inline constexpr float kMostVarianceRatio = 2;
inline constexpr float kFarthestCutSigmas = 2.5F;
/// Fewer cannot object to that thickness, which is wrong on a face that leans from the laser.
inline constexpr int kFewestCutSamples = 3;
/// In coarser steps, a track that begins at the scan's end has too few samples to be centred well.
inline constexpr float kCutGapSigmas = 1.2F;
/// How far a track may slide beyond the outermost line, which then stands in for its neighbours.
inline constexpr float kBeyondLinesPx = 2;

/// The camera blurs too, so light that sits to one end of a window came from still farther that way: by the
/// variance of that blur over the window's. No camera has less than its pixels' 0.08 px^2, and a sharp lens
/// adds nearly as much. From line to line it is left alone, since that shifts a point along the stripe and
/// not off the surface.
inline constexpr float kCameraBlurPx2 = 0.14F;
/// A spot that crosses the sheet this far from its own frame, along its track, is more than noise.
inline constexpr float kAsidePx = 0.6F;
/// Where an edge cuts the stripe, it lies 0.6 of the peak's width from its centre. A track goes half that
/// way, since on the edge itself the camera's blur would misplace it.
inline constexpr float kEdgeWidths = 0.3F;
/// Near a scan's end the second track is of a spot that crosses the sheet this far inside it, and so shows
/// both flanks.
inline constexpr float kInsideEndSigmas = 2;
/// A second track with less than this share of the first's light has missed the surface.
inline constexpr float kLeastSecondLight = 0.15F;
/// If that is still as far as this from its own frame, only the sheet's flank met the surface there.
inline constexpr float kGrazingPx = 1;

/// When each track's light was centred, and where.
template <int N>
struct Crossings {
  float travel[N];
  float line[N];
  float position[N];
  float light[N];
  int grazing[N];
  int followed[N];  ///< Otherwise it is the peak itself, or nearer to that than to the centroid.
};

/// Sets the motion of track `i`, whose peak lies on the ray (x, y, 1).
template <int N>
SHEETLIGHT_HOST_DEVICE void aim_track(const LensMap& lens, const FramePose& pose, const Passage& passage,
                                      float x, float y, Tracks<N>& tracks, int i) {
  const float per_depth = 1 / depth_on_sheet(pose, x, y);
  const auto speed = [&](const float* row) { return row[0] * x + row[1] * y + row[2] + row[3] * per_depth; };
  const float x_step = (speed(passage.velocity[0]) - x * speed(passage.velocity[2])) * passage.chord;
  const float y_step = (speed(passage.velocity[1]) - y * speed(passage.velocity[2])) * passage.chord;
  const float crossing = pose.normal[0] * speed(passage.velocity[0]) +
                         pose.normal[1] * speed(passage.velocity[1]) +
                         pose.normal[2] * speed(passage.velocity[2]);
  tracks.sigma_travel[i] = passage.cut_sigma_mm * per_depth / fabsf(crossing);
  float lines[2];
  float positions[2];
  pixel_of(lens, x - 0.5F * x_step, y - 0.5F * y_step, lines[0], positions[0]);
  pixel_of(lens, x + 0.5F * x_step, y + 0.5F * y_step, lines[1], positions[1]);
  tracks.lines_per_travel[i] = (lines[1] - lines[0]) / passage.chord;
  tracks.positions_per_travel[i] = (positions[1] - positions[0]) / passage.chord;
}

/// The light along N tracks, from their own frame outward until each has faded or left the picture.
template <int N>
struct TrackLights {
  WindowLight<N> seen[2 * kMostNeighbours + 1];  ///< As a Passage's neighbours. Unused levels are negative.
  int ends[2];
  WindowLight<N> ambient;
  float top[N];
  float end_level[N];  ///< The brighter of its two ends.

  SHEETLIGHT_HOST_DEVICE void gather(const KeptPictures& pictures, const Passage& passage,
                                     const Tracks<N>& tracks) {
    const int limits[2] = {kMostNeighbours - passage.before, kMostNeighbours + passage.after};
    const auto last_line = static_cast<float>(pictures.first.line_count() - 1);
    const auto last_position = static_cast<float>(pictures.first.line_length() - 1);
    SHEETLIGHT_SHORT_LOOP
    for (int turn = 0; turn < 3; ++turn) {
      const int at = turn == 0 ? limits[0] : turn == 1 ? limits[1] : kMostNeighbours;
      look_along(tracks, pictures.at(passage.neighbours[at]), passage.neighbours[at].travel, seen[at]);
    }
    // Room light on one spot does not change, so it is what the spot shows far from the sheet.
    const WindowLight<N>& first = seen[limits[0]];
    const WindowLight<N>& last = seen[limits[1]];
    const float travels[2] = {passage.neighbours[limits[0]].travel, passage.neighbours[limits[1]].travel};
    for (int i = 0; i < N; ++i) {
      const float level[2] = {first.level[i], last.level[i]};
      const float across[2] = {first.across[i], last.across[i]};
      const float along[2] = {first.along[i], last.along[i]};
      ambient.level[i] = level[0] < level[1] ? level[0] : level[1];
      ambient.across[i] = level[0] < level[1] ? across[0] : across[1];
      // A window that the picture's edge has held back says nothing of the slope on its track.
      const float position = tracks.position[i] +
                             tracks.positions_per_travel[i] * (level[0] < level[1] ? travels[0] : travels[1]);
      const int within = int{position >= 1} & int{position <= last_position - 1};
      ambient.along[i] = within == 0 ? 0 : level[0] < level[1] ? along[0] : along[1];
      top[i] = seen[kMostNeighbours].level[i];
      end_level[i] = 0;
    }
    SHEETLIGHT_SHORT_LOOP
    for (int side = 0; side < 2; ++side) {
      int lit[N];
      float reached[N];
      for (int i = 0; i < N; ++i) {
        lit[i] = 1;
        reached[i] = seen[kMostNeighbours].level[i];
      }
      int at = kMostNeighbours;
      for (int any_lit = 1; any_lit != 0 && at != limits[side];) {
        at += 2 * side - 1;
        const float travel = passage.neighbours[at].travel;
        look_along(tracks, pictures.at(passage.neighbours[at]), travel, seen[at]);
        any_lit = 0;
        for (int i = 0; i < N; ++i) {
          const float line = tracks.line[i] + tracks.lines_per_travel[i] * travel;
          const float position = tracks.position[i] + tracks.positions_per_travel[i] * travel;
          const int counts = lit[i] & int{line > -kBeyondLinesPx} & int{line < last_line + kBeyondLinesPx} &
                             int{position >= 0} & int{position <= last_position};
          const float seen_level = seen[at].level[i];
          const float earlier = reached[i];
          const float level = counts != 0 ? seen_level : -1.0F;
          const float highest = level > top[i] ? level : top[i];
          seen[at].level[i] = level;
          reached[i] = counts != 0 ? seen_level : earlier;
          top[i] = highest;
          lit[i] = int{level - ambient.level[i] >= kTrackFloor * (highest - ambient.level[i])};
          any_lit |= lit[i];
        }
      }
      ends[side] = at;
      for (int i = 0; i < N; ++i) end_level[i] = reached[i] > end_level[i] ? reached[i] : end_level[i];
    }
  }
};

/// At a scan's ends a track shows one flank only in part. Its logarithm is a parabola whose curvature the
/// sheet's thickness roughly gives, and that parabola's top is the crossing.
template <int N>
SHEETLIGHT_HOST_DEVICE void mend_cut_tracks(const TrackLights<N>& lights, const Passage& passage,
                                            const Tracks<N>& tracks, Crossings<N>& crossings) {
  SHEETLIGHT_SHORT_LOOP
  for (int i = 0; i < N; ++i) {
    const float ambient = lights.ambient.level[i];
    const float height = lights.top[i] - ambient;
    if (!(lights.end_level[i] - ambient > kCutShare * height)) continue;
    const float sigma = tracks.sigma_travel[i];
    GaussianFits<1> fit{};
    float across = 0;
    float along = 0;
    int samples = 0;
    SHEETLIGHT_SHORT_LOOP
    for (int at = lights.ends[0]; at <= lights.ends[1]; ++at) {
      const WindowLight<N>& light = lights.seen[at];
      const float share = (light.level[i] - ambient) / height;
      if (!(share > kTrackFloor)) continue;
      ++samples;
      const float weight = sqrtf(share);
      fit.add(0, passage.neighbours[at].travel / sigma, share, weight);
      across += (light.across[i] - lights.ambient.across[i]) / (weight * height);
      along += (light.along[i] - lights.ambient.along[i]) / (weight * height);
    }
    if (samples < kFewestCutSamples) continue;
    const Parabola parabola = fit.parabola(0, kThicknessWeight);
    const float narrowing = -2 * parabola.curvature / parabola.scale;
    const float sigmas = -0.5F * parabola.slope / parabola.curvature;
    const float mean_sigmas = fit.s1[0] / fit.s0[0];
    if (!(narrowing < kMostVarianceRatio && narrowing * kMostVarianceRatio > 1 &&
          fabsf(sigmas - mean_sigmas) < kFarthestCutSigmas))
      continue;
    // On the flank that was seen, the sheet's own slope draws the window's light aside.
    const float px_per_sigma = tracks.positions_per_travel[i] * sigma;
    const float drawn_px = kWindowAlongPx2 * narrowing * (sigmas - mean_sigmas) * px_per_sigma /
                           clamped(px_per_sigma * px_per_sigma, 1, 1e9F);
    crossings.travel[i] = sigmas * sigma;
    crossings.line[i] = tracks.line[i] + tracks.lines_per_travel[i] * sigmas * sigma + across / fit.s0[0];
    crossings.position[i] = tracks.position[i] + px_per_sigma * sigmas +
                            (1 + kCameraBlurPx2 / kWindowAlongPx2) * (along / fit.s0[0] - drawn_px);
    crossings.followed[i] = 1;
  }
}

/// Where a track shows too little or the steps are too coarse for it, its crossing is its peak.
template <int N>
SHEETLIGHT_HOST_DEVICE void find_crossings(const KeptPictures& pictures, const Passage& passage,
                                           const Tracks<N>& tracks, Crossings<N>& crossings) {
  TrackLights<N> lights;
  lights.gather(pictures, passage, tracks);
  const WindowLight<N>& ambient = lights.ambient;
  const float knee = kSpeckledShare * static_cast<float>(full_scale(pictures.first.image.format));
  float floor[N];
  float floor_root[N];
  float mass[N];
  float travels[N];
  float squares[N];
  float across[N];
  float along[N];
  float widest_gap[N];
  for (int i = 0; i < N; ++i) {
    // One level cuts both flanks, so a track that ends early on one side loses as much on the other.
    const float faded = ambient.level[i] + kTrackFloor * (lights.top[i] - ambient.level[i]);
    floor[i] = lights.end_level[i] > faded ? lights.end_level[i] : faded;
    floor_root[i] = sqrtf(floor[i] - ambient.level[i] + knee);
    mass[i] = travels[i] = squares[i] = across[i] = along[i] = widest_gap[i] = 0;
  }
  SHEETLIGHT_SHORT_LOOP
  for (int at = lights.ends[0] + 1; at < lights.ends[1]; ++at) {
    const WindowLight<N>& light = lights.seen[at];
    const float travel = passage.neighbours[at].travel;
    const float before = travel - passage.neighbours[at - 1].travel;
    const float after = passage.neighbours[at + 1].travel - travel;
    const float gap = before > after ? before : after;
    for (int i = 0; i < N; ++i) {
      const float above = light.level[i] - floor[i];
      const float root = sqrtf((above > 0 ? light.level[i] : floor[i]) - ambient.level[i] + knee);
      const float weight = (root - floor_root[i]) * (before + after);
      const float share = weight / (above > 0 ? light.level[i] - ambient.level[i] : 1);
      const float lit_gap = above > 0 ? gap : 0;
      widest_gap[i] = lit_gap > widest_gap[i] ? lit_gap : widest_gap[i];
      mass[i] += weight;
      travels[i] += weight * travel;
      squares[i] += weight * travel * travel;
      across[i] += share * (light.across[i] - ambient.across[i]);
      along[i] += share * (light.along[i] - ambient.along[i]);
    }
  }
  for (int i = 0; i < N; ++i) {
    const float middle = travels[i] / mass[i];
    const float gap_sigmas = widest_gap[i] / sqrtf(squares[i] / mass[i] - middle * middle);
    const float trust = clamped((kCoarseGapSigmas - gap_sigmas) / (kCoarseGapSigmas - kFineGapSigmas), 0, 1);
    const int sound = int{trust > 0} & int{floor[i] - ambient.level[i] <
                                           kHighestTrackFloor * (lights.top[i] - ambient.level[i])};
    const float lines = trust * (tracks.lines_per_travel[i] * middle + across[i] / mass[i]);
    const float positions = trust * (tracks.positions_per_travel[i] * middle +
                                     (1 + kCameraBlurPx2 / kWindowAlongPx2) * along[i] / mass[i]);
    const float travel = trust * middle;
    crossings.travel[i] = sound != 0 ? travel : 0;
    crossings.line[i] = tracks.line[i] + (sound != 0 ? lines : 0);
    crossings.position[i] = tracks.position[i] + (sound != 0 ? positions : 0);
    crossings.light[i] = lights.top[i] - ambient.level[i];
    crossings.followed[i] = sound & int{trust > 0.5F};
  }
  if (passage.cut_sigma_mm > 0) mend_cut_tracks(lights, passage, tracks, crossings);
}

/// A peak beside an edge or on print is drawn toward the light, so its spot is a true one, but not that of
/// its own frame: points would crowd on the bright side and stop short of the edge. Such a spot is looked for
/// once more, where the sheet's middle lay or else at the edge.
template <int N>
SHEETLIGHT_HOST_DEVICE void find_spots(const KeptPictures& pictures, const Passage& passage, Tracks<N> tracks,
                                       const float* widths_px, Crossings<N>& spots) {
  const float earliest = passage.neighbours[kMostNeighbours - passage.before].travel;
  const float latest = passage.neighbours[kMostNeighbours + passage.after].travel;
  const float mean_gap = (latest - earliest) / static_cast<float>(passage.before + passage.after);
  int aside[N];
  float inward_px[N];
  SHEETLIGHT_SHORT_LOOP
  for (int pass = 0, any_aside = 1; pass < 2 && any_aside != 0; ++pass) {
    Crossings<N> found;
    find_crossings(pictures, passage, tracks, found);
    any_aside = 0;
    if (pass == 0) {
      spots = found;
      for (int i = 0; i < N; ++i) {
        // A shift that the neighbours alone could have caused is no reason to leave the peak.
        const float px_per_travel = tracks.positions_per_travel[i];
        const int stays = found.followed[i] & int{fabsf(found.travel[i]) < passage.doubt_travel} &
                          int{fabsf(found.position[i] - tracks.position[i]) <
                              2 * passage.doubt_travel * fabsf(px_per_travel)};
        spots.travel[i] = stays != 0 ? 0 : found.travel[i];
        spots.line[i] = stays != 0 ? tracks.line[i] : found.line[i];
        spots.position[i] = stays != 0 ? tracks.position[i] : found.position[i];
        const float sigma = tracks.sigma_travel[i];
        const float inside = mean_gap < kCutGapSigmas * sigma ? kInsideEndSigmas * sigma : 0;
        inward_px[i] =
            (clamped(inside + earliest, 0, inside) - clamped(inside - latest, 0, inside)) * px_per_travel;
        const float aside_px = spots.travel[i] * px_per_travel;
        aside[i] =
            ((found.followed[i] & int{fabsf(aside_px) > kAsidePx}) | int{fabsf(inward_px[i]) > kAsidePx}) &
            (1 - stays) & int{widths_px[i] > 0};
        any_aside |= aside[i];
        const float shift_px =
            clamped(aside_px, -kEdgeWidths * widths_px[i], kEdgeWidths * widths_px[i]) - inward_px[i];
        // Inward it goes by whole steps, so that on plain ground its samples lie evenly about its top.
        const float step_px = mean_gap * px_per_travel;
        tracks.position[i] += inward_px[i] != 0 ? rintf(shift_px / step_px) * step_px : shift_px;
        spots.grazing[i] = 0;
      }
      continue;
    }
    for (int i = 0; i < N; ++i) {
      if (aside[i] == 0) continue;
      if (found.followed[i] != 0 && found.light[i] >= kLeastSecondLight * spots.light[i]) {
        spots.travel[i] = found.travel[i];
        spots.line[i] = found.line[i];
        spots.position[i] = found.position[i];
      }
      spots.grazing[i] =
          int{fabsf(spots.travel[i] * tracks.positions_per_travel[i]) > kGrazingPx + fabsf(inward_px[i])};
    }
  }
}

/// What find_spots() takes as a peak's width. A faint peak is too noisy to be looked for twice.
SHEETLIGHT_HOST_DEVICE float second_look_width_px(const Peak& peak) {
  return peak.faint ? 0 : peak.width_px();
}

SHEETLIGHT_HOST_DEVICE std::uint8_t confidence_of(const Peak& peak, bool grazing) {
  return static_cast<std::uint8_t>(grazing ? lesser(peak.confidence, kGrazingConfidence) : peak.confidence);
}

/// The frame's pose after some travel.
SHEETLIGHT_HOST_DEVICE FramePose pose_after(FramePose pose, const Passage& passage, float travel) {
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      pose.cloud_from_camera[row][column] +=
          travel * (passage.pose_rate[row][column] + travel * passage.pose_bend[row][column]);
    }
  }
  return pose;
}

/// triangulate() with space-time analysis.
SHEETLIGHT_HOST_DEVICE ScanPoint follow_peak(const KeptPictures& pictures, const Passage& passage,
                                             const LensMap& lens, const FramePose& pose,
                                             const CropLimits& crop, int line, const Peak& peak,
                                             PeakFate& fate) {
  if (!passage.usable()) return triangulate(lens, pose, crop, line, peak, fate);
  ScanPoint point{0, 0, 0, static_cast<std::uint16_t>(line), peak.intensity, 0, {}};
  Tracks<1> track{{static_cast<float>(line)}, {peak.position_px}, {}, {}, {}};
  float x = 0;
  float y = 0;
  if (peak.state != PeakState::Selected || !ray_of(lens, track.line[0], track.position[0], x, y))
    return point;
  aim_track(lens, pose, passage, x, y, track, 0);
  Crossings<1> crossing;
  const float width_px = second_look_width_px(peak);
  find_spots(pictures, passage, track, &width_px, crossing);
  fate.followed = crossing.followed[0] != 0;
  fate.on_lens = ray_of(lens, crossing.line[0], crossing.position[0], x, y);
  fate.placed = fate.on_lens && place(pose_after(pose, passage, crossing.travel[0]), crop, x, y, point.x_mm,
                                      point.y_mm, point.z_mm);
  if (fate.placed) point.confidence = confidence_of(peak, crossing.grazing[0] != 0);
  return point;
}

}  // namespace sheetlight
