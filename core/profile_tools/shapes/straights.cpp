#include "core/profile_tools/shapes/lands.hpp"
#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight::profile_shapes {
namespace {

/// Of equal shapes the left one is taken, whatever the noise does.
constexpr double kBetterShape = 1.1;

void draw_face(const Search& search, const Straight& line, Index first, Index last) {
  search.draw({line.foot(search.outline[first]), line.foot(search.outline[last])});
}

/// How a face turns to the left, in radians for each mm.
double curvature_of(const Outline& outline, const Face& face) {
  const Index middle = (face.first + face.last) / 2;
  return 2 *
         cross(outline.moments(face.first, middle).line().way,
               outline.moments(middle, face.last).line().way) /
         face.length;
}

}  // namespace

Words find_position(const Search& search) {
  Outline& outline = search.outline;
  outline.faces();
  const Index last = outline.size() - 1;
  Spot spot;
  switch (search.tool.feature) {
    case ProfileFeature::Highest: spot = summit_of(outline, {}, 1, 0, last).spot; break;
    case ProfileFeature::Lowest: spot = summit_of(outline, {}, -1, 0, last).spot; break;
    case ProfileFeature::Leftmost:
    case ProfileFeature::Rightmost: {
      const double sign = search.tool.feature == ProfileFeature::Leftmost ? -1 : 1;
      for (Index i = 0; i <= last; ++i)
        spot = i == 0 || sign * outline[i].x > sign * spot.x ? outline[i] : spot;
      break;
    }
    case ProfileFeature::Mean: spot = outline.moments(0, last).mean(); break;
  }
  search.place(spot);
  return {};
}

Words find_line(const Search& search) {
  constexpr double kBandInTolerances = 2;  // a bowed face is still one line, and its form tells the bow
  constexpr double kLeastShare = 0.15;     // of the points; the facets of a curve have fewer
  Outline& outline = search.outline;
  const MainFaces faces(outline);
  std::optional<Land> best;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Land land = land_of(outline, faces[i], 0);
    if (!best || land.length > kBetterShape * best->length) best = land;
  }
  if (!best) return Words("no stretch of the profile is straight");

  const double band = kBandInTolerances * outline.tolerance();
  Straight line = best->line;
  const auto belongs = [&](const Face& face, const Straight& to) {
    return face.line.skew(to) < kParallelSine + outline.tolerance() / face.length &&
           std::abs(to.height(face.line.centre)) < band;
  };
  Moments all = best->moments;
  Straight seed = line;
  for (int round = 0; round < 2; ++round) {
    seed = line;
    Moments gathered;
    for (const Face& face : outline.faces())
      gathered = belongs(face, seed) ? gathered + face.moments : gathered;
    if (gathered.count > 0) all = gathered;
    line = all.line();
  }
  if (all.count < kLeastShare * static_cast<double>(outline.size() - 2))
    return Words("too little of the profile is straight");
  Spot least{INFINITY, INFINITY};  // along the line, and above it
  Spot most{-INFINITY, -INFINITY};
  for (const Face& face : outline.faces()) {
    if (!belongs(face, seed)) continue;
    for (Index i = face.first; i <= face.last; ++i) {
      const Spot local{line.along(outline[i]),
                       i == face.first || i == face.last ? 0 : line.height(outline[i])};
      least = {std::min(least.x, local.x), std::min(least.z, local.z)};
      most = {std::max(most.x, local.x), std::max(most.z, local.z)};
    }
  }
  if (!(most.x > least.x)) return Words("no stretch of the profile is straight");
  const Spot middle = line.at((least.x + most.x) / 2);
  search.place(middle);
  search.set(ProfileValue::Angle, degrees_of(std::atan2(line.way.z, line.way.x)));
  search.set(ProfileValue::Height, outline.origin().z + middle.z);
  search.set(ProfileValue::Length, most.x - least.x);
  search.set(ProfileValue::Form, most.z - least.z);
  search.set(ProfileValue::Rms, std::sqrt(all.squares() / all.count));
  search.draw({line.at(least.x), line.at(most.x)});
  return {};
}

Words find_angle(const Search& search) {
  // Two facets of a curve have a length times turn of at most 12 tolerances.
  constexpr double kLeastBendInTolerances = 14;
  constexpr double kCurvedShare = 0.35;  // of the turn; a curve explains all of it
  constexpr double kLeastSine = 0.009;   // half a degree, below which the corner's place means nothing
  Outline& outline = search.outline;
  const MainFaces faces(outline);
  std::array<Land, MainFaces::kMost> as_right;
  for (std::size_t i = 0; i < faces.size(); ++i) as_right[i] = land_of(outline, faces[i], 1);
  double best_bend = kLeastBendInTolerances * outline.tolerance() / kBetterShape;
  std::optional<std::array<Land, 2>> best;
  for (std::size_t a = 0; a + 1 < faces.size(); ++a) {
    const Land left = land_of(outline, faces[a], -1);
    double longest_between = 0;
    for (std::size_t b = a + 1; b < faces.size();
         longest_between = std::max(longest_between, faces[b++].length)) {
      const Land& right = as_right[b];
      const double shorter = std::min(left.length, right.length);
      if (longest_between > shorter / 2 || left.line.skew(right.line) < kLeastSine) continue;
      // The lines must meet about where the faces end: a fillet or a chamfer may lie between, but no step.
      const Spot corner = left.line.crossing(right.line);
      if (norm(corner - outline[left.inner]) + norm(corner - outline[right.inner]) > 3 * shorter) continue;
      const double turn_deg = 180 - degrees_between(left.line.centre - corner, right.line.centre - corner);
      const double bend = shorter * std::min(turn_deg, 150.0) / degrees_of(1);
      const bool overshot = dot(corner - left.line.centre, outline[left.inner] - left.line.centre) <= 0 ||
                            dot(corner - right.line.centre, outline[right.inner] - right.line.centre) <= 0;
      if (overshot || bend <= kBetterShape * best_bend) continue;
      // Two facets of a curve are each bent enough to explain the angle between them.
      const double mm_per_radian =
          norm(faces[b].line.centre - faces[a].line.centre) / cross(faces[a].line.way, faces[b].line.way);
      if (turn_deg < 60 &&
          (curvature_of(outline, faces[a]) + curvature_of(outline, faces[b])) / 2 * mm_per_radian >
              kCurvedShare)
        continue;
      best_bend = bend, best = {left, right};
    }
  }
  if (!best) return Words("no two straight faces meet at an angle");
  const auto& [left, right] = *best;
  const Spot corner = left.line.crossing(right.line);
  const double angle_deg = degrees_between(left.line.centre - corner, right.line.centre - corner);
  search.place(corner);
  search.set(ProfileValue::Angle, angle_deg);
  search.set(ProfileValue::Supplement, 180 - angle_deg);
  search.draw({left.line.foot(outline[left.outer]), corner, right.line.foot(outline[right.outer])});
  return {};
}

Words find_step(const Search& search) {
  constexpr double kLedgeShare = 0.25;  // of the shorter level; a longer face between two is a level itself
  Outline& outline = search.outline;
  const MainFaces faces(outline);
  std::array<Land, MainFaces::kMost> levels;
  for (std::size_t i = 0; i < faces.size(); ++i) levels[i] = land_of(outline, faces[i], 0);
  double best_length = 0;
  std::array<std::size_t, 2> best{};
  for (std::size_t a = 0; a + 1 < faces.size(); ++a) {
    double ledge = 0;
    for (std::size_t b = a + 1; b < faces.size(); ++b) {
      if (levels[a].line.skew(levels[b].line) > kParallelSine) continue;
      const double shorter = std::min(levels[a].length, levels[b].length);
      const double rise = levels[a].line.height(levels[b].line.foot(outline[faces[b].first]));
      const double fall = levels[b].line.height(levels[a].line.foot(outline[faces[a].last]));
      const bool apart = rise * fall < 0 && std::min(std::abs(rise), std::abs(fall)) > outline.tolerance();
      if (apart && ledge <= kLedgeShare * shorter && shorter > kBetterShape * best_length)
        best_length = shorter, best = {a, b};
      ledge = std::max(ledge, faces[b].length);
    }
  }
  if (best_length == 0) return Words("there are no two parallel faces at different heights");
  const Face& left = faces[best[0]];
  const Face& right = faces[best[1]];
  const Land& left_level = levels[best[0]];
  const Land& right_level = levels[best[1]];
  const Spot way = (left_level.moments.centred() + right_level.moments.centred()).line().way;
  const Straight left_line{left_level.line.centre, way};
  const Straight right_line{right_level.line.centre, way};
  const double rise = left_line.height(right_line.centre);

  // The upper face's edge is the one that no shadow hides.
  const int inward = rise < 0 ? 1 : -1;
  const Straight& upper = rise < 0 ? left_line : right_line;
  Index edge = rise < 0 ? left.last : right.first;
  const Index limit = rise < 0 ? right.first : left.last;
  while (edge != limit && !outline.is_void(edge, edge + inward) &&
         upper.height(outline[edge + inward]) > -std::abs(rise) / 2)
    edge += inward;
  const Spot brink = brink_of(outline, upper, edge, inward);
  search.place(brink);
  search.set(ProfileValue::Height, std::abs(rise));
  search.set(ProfileValue::Angle, degrees_of(std::asin(left_level.line.skew(right_level.line))));
  draw_face(search, left_line, left.first, left.last);
  draw_face(search, right_line, right.first, right.last);
  search.draw({left_line.foot(brink), right_line.foot(brink)});
  return {};
}

}  // namespace sheetlight::profile_shapes
