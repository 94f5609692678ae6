#include "core/fitting/spot_edge.hpp"
#include "core/profile_tools/shapes/lands.hpp"
#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight::profile_shapes {
namespace {

/// Falls from 1 as the lands lie out of line by more than `scale`.
double evenness(const Joint& joint, double scale) {
  return 1 / (1 + joint.offset * joint.offset / (scale * scale));
}

/// Where a hump, or with a `sign` of -1 a hollow, leaves a land.
struct Toe {
  Spot spot;
  bool at_wall = false;
};

/// The flank is followed back to the land's line, since near it the flank is lost in the noise or rounded
/// off.
Toe toe_of(const Outline& outline, const Land& land, int inward, double sign, Index summit) {
  constexpr double kFlankFrom = 0.08;  // of the summit's height
  constexpr double kFlankTo = 0.55;
  constexpr double kWallShare = 0.5;  // one step that climbs so much of it is a wall
  constexpr double kFewestForCurve = 6;
  const Straight& line = land.line;
  const auto height = [&](Index i) { return sign * line.height(outline[i]); };
  const double full = height(summit);
  Index high = land.inner;
  while (high != summit && height(high) < kFlankTo * full) high += inward;
  if (high == land.inner) return {line.foot(outline[high])};
  const Index below = high - inward;
  Index foot = below;
  while (foot != land.outer && height(foot) > outline.tolerance() / 2) foot -= inward;

  ThreeUnknowns curve;
  Moments flank;
  for (Index i = foot + inward; i != high + inward; i += inward) {
    if (height(i) < kFlankFrom * full || (i == high && height(i) > 0.9 * full)) continue;
    curve.add(1, height(i), height(i) * height(i), line.along(outline[i]));
    flank = flank + Moments::of(outline[i]);
  }
  if (height(high) - height(below) > kWallShare * full || flank.count < 2) {
    const Spot brink =
        sign < 0 ? brink_of(outline, line, below, inward) : brink_of(outline, line, high, -inward);
    return {brink, true};
  }
  const auto bent = flank.count >= kFewestForCurve ? curve.solve() : std::nullopt;
  const double met = bent ? (*bent)[0] : line.along(line.crossing(flank.line()));
  // It cannot lie farther out than the last point that is plainly on the land.
  const double slope =
      std::max(flank.line().skew(line), 1e-3) / std::max(std::abs(dot(flank.line().way, line.way)), 1e-3);
  const double outermost = inward * line.along(outline[foot]) - outline.tolerance() / slope;
  if (!(inward * met >= outermost)) return {line.foot(between(outline[foot], outline[foot + inward]))};
  return {line.at(inward * std::min(inward * met, inward * line.along(outline[high])))};
}

/// Between the profile and the chord, on the side of `sign`. A wall is taken as upright at its toe.
double area_between(const Outline& outline, const Joint& joint, const Straight& chord,
                    const std::array<Toe, 2>& toes, double sign) {
  const double from = chord.along(toes[0].spot);
  const double to = chord.along(toes[1].spot);
  double area = 0;
  std::optional<Spot> before;  // along the chord, and from it
  for (Index i = joint.left.inner; i <= joint.right.inner; ++i) {
    const Spot here{chord.along(outline[i]), std::max(sign * chord.height(outline[i]), 0.0)};
    if (here.x <= from || here.x >= to) continue;
    if (!before) before = Spot{from, toes[0].at_wall ? here.z : 0};
    area += (here.x - before->x) * (here.z + before->z) / 2;
    before = here;
  }
  return before ? area + (to - before->x) * before->z * (toes[1].at_wall ? 1 : 0.5) : 0;
}

void draw_lands(const Search& search, const Joint& joint, Spot left, Spot right) {
  search.draw({joint.left.line.foot(search.outline[joint.left.outer]), left});
  search.draw({right, joint.right.line.foot(search.outline[joint.right.outer])});
}

/// What a groove and a bead share.
struct Relief {
  std::array<Toe, 2> toes;
  Straight chord;
  Summit summit;
};

/// The level face that makes up most of a groove's bottom, if it has one. Its corners are where a scan errs.
const Face* floor_of(Outline& outline, const Joint& joint, const Relief& relief) {
  constexpr double kLeastWidthShare = 0.35;
  constexpr double kLeastDepthShare = 0.95;
  constexpr double kDeepInTolerances = 20;  // a shallower U has such a facet too
  if (relief.summit.height < kDeepInTolerances * outline.tolerance()) return nullptr;
  for (const Face& face : outline.faces()) {
    if (face.first >= joint.left.inner && face.last <= joint.right.inner &&
        face.line.skew(relief.chord) < kParallelSine &&
        face.length > kLeastWidthShare * norm(relief.toes[1].spot - relief.toes[0].spot) &&
        -relief.chord.height(face.line.centre) > kLeastDepthShare * relief.summit.height)
      return &face;
  }
  return nullptr;
}

Relief measure_relief(const Search& search, const Joint& joint, double sign) {
  const Outline& outline = search.outline;
  const Index first = joint.left.inner;
  const Index last = joint.right.inner;
  const Straight across =
      Straight::through(joint.left.line.foot(outline[first]), joint.right.line.foot(outline[last]));
  const Index top = joint.level() ? summit_of(outline, across, sign, first, last).index : (first + last) / 2;
  Relief relief{{toe_of(outline, joint.left, 1, sign, top), toe_of(outline, joint.right, -1, sign, top)}};
  const auto [left, right] = relief.toes;
  relief.chord = Straight::through(left.spot, right.spot);
  // A fillet may be hollow.
  const double side = joint.level() || relief.chord.height(outline[top]) > 0 ? sign : -sign;
  const Index margin = joint.level() ? 0 : (last - first) / 4;
  relief.summit = summit_of(outline, relief.chord, side, first + margin, last - margin);
  relief.summit.height *= side * sign;
  if (const Face* floor = sign < 0 ? floor_of(search.outline, joint, relief) : nullptr)
    relief.summit = {(floor->first + floor->last) / 2, floor->line.centre,
                     -relief.chord.height(floor->line.centre)};
  search.set(ProfileValue::Width, norm(right.spot - left.spot));
  if (relief.summit.seen && joint.level())
    search.set(ProfileValue::Area, area_between(outline, joint, relief.chord, relief.toes, sign));
  draw_lands(search, joint, left.spot, right.spot);
  search.draw({left.spot, right.spot});
  search.draw({relief.chord.foot(relief.summit.spot), relief.summit.spot});
  return relief;
}

/// The longest face on one side of a groove that spans much of its depth.
const Face* flank_of(Outline& outline, const Relief& relief, Index first, Index last) {
  constexpr double kLeastShare = 0.4;
  for (const Face& face : outline.faces()) {
    const Index middle = (face.first + face.last) / 2;
    if (middle > first && middle < last &&
        face.length * face.line.skew(relief.chord) > kLeastShare * relief.summit.height)
      return &face;
  }
  return nullptr;
}

/// The deepest notch beside a toe.
double undercut_at(const Outline& outline, const Land& land, int inward, Spot toe, double width) {
  constexpr double kLeastInNoise = 3;  // a shallower one cannot be told from the noise
  const auto beyond = [&](Index i) { return inward * (land.line.along(outline[i]) - land.line.along(toe)); };
  Index near = land.inner;
  while (near + inward >= 0 && near + inward < outline.size() && beyond(near) < 0) near += inward;
  Index far = land.inner;
  while (far != land.outer && beyond(far) > -width / 4) far -= inward;
  const double depth = summit_of(outline, land.line, -1, std::min(near, far), std::max(near, far)).height;
  return depth > kLeastInNoise * outline.noise() ? depth : 0;
}

/// The last point on the left land and the first on the right, about the widest stretch that is on neither.
std::array<Index, 2> opening_of(const Outline& outline, const Joint& joint) {
  std::array<Index, 2> widest{joint.left.inner, joint.right.inner};
  double width = 0;
  for (Index before = joint.left.inner, i = before + 1; i <= joint.right.inner; ++i) {
    const double off =
        std::min(std::abs(joint.left.line.height(outline[i])), std::abs(joint.right.line.height(outline[i])));
    if (off > outline.tolerance() && i != joint.right.inner) continue;
    if (outline[i].x - outline[before].x > width)
      width = outline[i].x - outline[before].x, widest = {before, i};
    before = i;
  }
  // The shoulder of the higher face passes the lower one's level, and a stray may lie at either.
  const auto step_back = [&](Index& i, const Land& land, int outward) {
    const auto on_land = [&](Index k) {
      return std::abs(land.line.height(outline[k])) <= outline.tolerance();
    };
    while (i != land.inner && !(on_land(i) && !outline.is_void(i, i + outward))) i += outward;
  };
  step_back(widest[0], joint.left, -1);
  step_back(widest[1], joint.right, 1);
  return widest;
}

/// A face that falls to a floor within a few points is sharp, and their light has mixed. That draws the
/// middle of the fall toward the darker of the two. This is the way back, outward from the face.
double contrast_shift(const Outline& outline, Index start, Index end, int inward) {
  constexpr Index kLongestFall = 4;
  constexpr Index kLitPoints = 6;
  const Index floor = start + inward * kLongestFall;
  const Index farthest = floor + inward * kLitPoints;
  if (inward * (end - farthest) < 0 || start - inward * kLitPoints < 0 ||
      start - inward * kLitPoints >= outline.size() ||
      std::abs(outline[farthest].z - outline[floor].z) > outline.tolerance())
    return 0;
  double face_light = 0;
  double floor_light = 0;
  for (Index k = 1; k <= kLitPoints; ++k) {
    face_light += outline.intensity(start - inward * k);
    floor_light += outline.intensity(floor + inward * k);
  }
  return face_light > 0 && floor_light > 0
             ? edges::kSpacingsPerContrast * outline.spacing() * std::log(floor_light / face_light)
             : 0;
}

/// Follows a face from `start` over its rounded edge, to where it ends or has fallen by `edge_depth`.
Spot gap_edge(const Outline& outline, const Land& land, int inward, Index start, Index limit,
              std::optional<double> edge_depth) {
  constexpr double kJumpInSpacings = 4;
  constexpr double kLostInSpacings = 4.5;
  constexpr double kSteepening = 2.5;  // from one step to the next, on a round edge
  const Straight& line = land.line;
  const auto depth = [&](Index i) { return -line.height(outline[i]); };
  const auto crossing = [&](double level) {
    Index i = start;
    while (i + inward != limit && depth(i + inward) < level) i += inward;
    const double share = std::clamp((level - depth(i)) / (depth(i + inward) - depth(i)), 0.0, 1.0);
    return line.foot(outline[i] + share * (outline[i + inward] - outline[i]));
  };
  Index end = start;
  double deepest = 0;
  double fall = 0;
  for (Index next = end + inward; next != limit; next += inward) {
    const double step = depth(next) - depth(end);
    const double run = std::max(std::abs(outline[next].x - outline[end].x), outline.spacing());
    // A few points that a face loses do not end it.
    const bool own_side =
        std::abs(outline[next].x - outline[start].x) < std::abs(outline[limit].x - outline[next].x);
    if (outline.is_void(end, next) &&
        (run > kLostInSpacings * outline.spacing() || !own_side || std::abs(step) > 2 * run))
      break;
    const bool on_shoulder = deepest > outline.tolerance();
    if (std::abs(step) >
        (on_shoulder ? kJumpInSpacings : kJumpInSpacings / 2) * run + kSteepening * std::abs(fall))
      break;
    if (edge_depth && depth(next) >= *edge_depth) return crossing(*edge_depth);
    end = next, fall = step, deepest = std::max(deepest, depth(next));
  }
  if (std::isfinite(outline.reach(end)) && deepest < outline.spacing())
    return brink_of(outline, line, end, inward);
  // Blur alone bends the last two points.
  const bool sharp = std::abs(end - start) <= 2 || depth(end - 2 * inward) < outline.tolerance();
  const bool through = end + inward == limit && !outline.is_void(end, limit) && end != start;
  // A seam that is seen down to its bottom has no end, so it is taken at half its depth.
  if (through || (!sharp && fall < outline.spacing() / 4 && deepest > 2 * outline.tolerance()))
    return crossing(deepest / 2) + inward * contrast_shift(outline, start, end, inward) * line.way;
  if (sharp) return brink_of(outline, line, end, inward);
  return line.at(line.along(outline[end]) + inward * outline.spacing() / 2);
}

}  // namespace

Words find_groove(const Search& search) {
  Outline& outline = search.outline;
  const std::optional<Joint> joint = best_joint(outline, [](const Joint& each, const Outline& on) {
    const double depth = each.hollow();
    return each.level() && each.count >= 3 && depth > on.tolerance() ? depth * evenness(each, depth / 2)
                                                                     : 0.0;
  });
  if (!joint) return Words("no hollow lies between two straight faces");
  const Relief relief = measure_relief(search, *joint, -1);
  search.place(relief.chord.foot(between(relief.toes[0].spot, relief.toes[1].spot)));
  if (relief.summit.seen) search.set(ProfileValue::Depth, relief.summit.height);
  const Face* left = flank_of(outline, relief, joint->left.inner, relief.summit.index);
  const Face* right = flank_of(outline, relief, relief.summit.index, joint->right.inner);
  if (left != nullptr && right != nullptr) {
    const auto upward = [&](const Face* face) {
      return (cross(relief.chord.way, face->line.way) < 0 ? -1.0 : 1.0) * face->line.way;
    };
    search.set(ProfileValue::Angle, degrees_between(upward(left), upward(right)));
  }
  return {};
}

Words find_bead(const Search& search) {
  Outline& outline = search.outline;
  const std::optional<Joint> joint = best_joint(outline, [](const Joint& each, const Outline& on) {
    constexpr double kWalledWeight = 0.02;  // a block or a clamp is taken only when there is nothing else
    constexpr double kFilletWeight = 0.3;   // so is an inside corner that merely looks filled
    const double height = each.level() ? (each.above_both + each.above_either) / 2 : each.above_both;
    const bool inside_corner = cross(each.left.line.way, each.right.line.way) > 0;
    if (each.count < kFewestFacePoints || height <= on.tolerance() || each.above_both <= 0 ||
        !(each.level() || inside_corner))
      return 0.0;
    // The flanks of two grooves are no corner, though the ridge between them would fill it.
    if (!each.level())
      return 4 * std::min(each.left.length, each.right.length) > each.span ? kFilletWeight * height : 0;
    const double first_step = std::max(each.left.line.height(on[each.left.inner + 1]),
                                       each.right.line.height(on[each.right.inner - 1]));
    return height * evenness(each, height) * (first_step > 0.75 * height ? kWalledWeight : 1);
  });
  if (!joint) return Words("no hump lies between two straight faces");
  const Relief relief = measure_relief(search, *joint, 1);
  const auto [left, right] = relief.toes;
  const double width = norm(right.spot - left.spot);
  search.place(between(left.spot, right.spot));
  if (relief.summit.seen) search.set(ProfileValue::Height, relief.summit.height);
  search.set(ProfileValue::Undercut, std::max(undercut_at(outline, joint->left, 1, left.spot, width),
                                              undercut_at(outline, joint->right, -1, right.spot, width)));
  if (joint->level())
    search.set(ProfileValue::Flush,
               (joint->left.line.height(right.spot) - joint->right.line.height(left.spot)) / 2);
  return {};
}

Words find_gap(const Search& search) {
  Outline& outline = search.outline;
  const std::optional<Joint> joint = best_joint(outline, [](const Joint& each, const Outline& on) {
    const bool open = each.unseen || each.hollow() > on.tolerance();
    const bool covered = each.above_both > 2 * on.tolerance();
    return each.level() && open && !covered ? each.span * evenness(each, each.span) : 0.0;
  });
  if (!joint) return Words("no opening lies between two straight faces");
  const auto [from, to] = opening_of(outline, *joint);
  const Spot left = gap_edge(outline, joint->left, 1, from, to, search.tool.edge_depth_mm);
  const Spot right = gap_edge(outline, joint->right, -1, to, from, search.tool.edge_depth_mm);
  const Straight across{left, Straight::through({}, joint->left.line.way + joint->right.line.way).way};
  search.place(between(left, right));
  search.set(ProfileValue::Gap, std::max(across.along(right), 0.0));
  search.set(ProfileValue::Flush, across.height(right));
  search.set(ProfileValue::Angle, degrees_of(std::asin(cross(joint->left.line.way, joint->right.line.way))));
  draw_lands(search, *joint, left, right);
  search.draw({left, across.foot(right), right});
  return {};
}

}  // namespace sheetlight::profile_shapes
