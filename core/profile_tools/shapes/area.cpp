#include "core/profile_tools/shapes/lands.hpp"
#include "core/profile_tools/shapes/shapes.hpp"

namespace sheetlight::profile_shapes {
namespace {

struct AreaBase {
  Straight line;
  Index first = 0;
  Index last = 0;
};

/// The surface that shows on both sides and spans most; else a long face at one end; else the chord.
AreaBase base_of(Outline& outline) {
  constexpr double kEndShare = 0.2;  // of the width
  const Index last = outline.size() - 1;
  const double width = std::abs(outline[last].x - outline[0].x);
  const MainFaces faces(outline);
  std::optional<AreaBase> best;
  double widest = width / 2;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    const Land land = land_of(outline, faces[i], 1);
    const double span = outline[land.outer].x - outline[faces[i].first].x;
    if (land.outer == faces[i].last || span <= widest) continue;
    widest = span;
    best = {land.line, faces[i].first, land.outer};
  }
  if (best) return *best;
  if (faces.size() > 0) {
    const Face& left = faces[0];
    const Face& right = faces[faces.size() - 1];
    const Face& longer = left.length >= right.length ? left : right;
    // Two ends that slope apart are the flanks of the shape itself.
    if (left.line.skew(right.line) < kParallelSine && longer.length > kEndShare * width) {
      const bool in_line = std::abs(longer.line.height((&longer == &left ? right : left).line.centre)) <
                           kParallelSine * width / 4;
      const Straight joined =
          Straight::through(left.line.foot(outline[left.last]), right.line.foot(outline[right.first]));
      if (&left != &right && in_line) return {joined, left.last, right.first};
      return {left.line.centre.z <= right.line.centre.z ? left.line : right.line, 0, last};
    }
  }
  return {Straight::through(outline[0], outline[last]), 0, last};
}

}  // namespace

Words find_area(const Search& search) {
  Outline& outline = search.outline;
  const std::optional<double> base_z = search.tool.base_z_mm;
  const auto [line, first, last] =
      base_z ? AreaBase{{{0, *base_z - outline.origin().z}}, 0, outline.size() - 1} : base_of(outline);
  std::array<double, 2> areas{};  // above and below
  Spot weighted;
  double unseen = 0;
  // A stretch on one side of the base counts only if it leaves the noise somewhere.
  double stretch = 0;
  double farthest = 0;
  Spot moment;
  const auto close_stretch = [&] {
    if (farthest > outline.tolerance())
      areas[stretch > 0 ? 0 : 1] += std::abs(stretch), weighted = weighted + moment;
    stretch = farthest = 0;
    moment = {};
  };
  const auto add = [&](Spot from, Spot to) {
    const double piece = (to.x - from.x) * (from.z + to.z) / 2;
    stretch += piece;
    farthest = std::max(farthest, std::abs(to.z));
    moment = moment + std::abs(piece) * Spot{(from.x + to.x) / 2, (from.z + to.z) / 4};
  };
  Spot before{line.along(outline[first]), line.height(outline[first])};
  farthest = std::abs(before.z);
  for (Index i = first + 1; i <= last; ++i) {
    const Spot here{line.along(outline[i]), line.height(outline[i])};
    if (outline.is_void(i - 1, i)) unseen += std::abs(here.x - before.x);
    if (before.z * here.z < 0 || before.z == 0) {
      const Spot zero{
          before.z == 0 ? before.x : before.x + (here.x - before.x) * before.z / (before.z - here.z), 0};
      add(before, zero);
      close_stretch();
      before = zero;
    }
    add(before, here);
    before = here;
  }
  close_stretch();
  const double total = areas[0] + areas[1];
  const double width = std::abs(line.along(outline[last]) - line.along(outline[first]));
  search.place(total > 0 ? line.at(weighted.x / total, weighted.z / total)
                         : line.foot(between(outline[first], outline[last])));
  search.set(ProfileValue::Area, total);
  search.set(ProfileValue::Above, areas[0]);
  search.set(ProfileValue::Below, areas[1]);
  search.set(ProfileValue::Missing, 100 * unseen / width);
  search.draw({line.foot(outline[first]), line.foot(outline[last])});
  return {};
}

}  // namespace sheetlight::profile_shapes
