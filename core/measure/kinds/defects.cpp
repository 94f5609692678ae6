#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/quantile.hpp"
#include "core/fitting/consensus.hpp"
#include "core/measure/kinds/extraction.hpp"

namespace sheetlight::kinds {
namespace {

constexpr Quantity kDeepest{"deepest_mm", Words("Deepest"), Quantity::Role::Error};
constexpr Quantity kHighest{"highest_mm", Words("Highest"), Quantity::Role::Error};

struct Defect {
  Eigen::Vector3d centre_mm;
  Eigen::Vector3d normal;
  double depth_mm = 0;
  double area_mm2 = 0;
  double length_mm = 0;
  double width_mm = 0;

  [[nodiscard]] const char* sort() const {
    constexpr double kScratchInWidths = 4;
    return depth_mm > 0 ? "burr" : length_mm > kScratchInWidths * width_mm ? "scratch" : "dent";
  }
};

/// Of the flat, round and cylindrical surfaces at the place, the one that reaches farthest.
Extraction surface_to_search(const MeasureInput& input) {
  constexpr double kClearlyMore = 1.5;  // a slight bow does not make a face a cylinder
  Extraction best = extract(input, fitting::Element::Plane, sole_place(input));
  for (const auto element : {fitting::Element::Cylinder, fitting::Element::Sphere}) {
    if (2 * best.points_mm.size() > input.cloud.size() || (best.remarks.ok() && input.request.at_mm.empty()))
      break;
    Extraction other = extract(input, element, sole_place(input));
    if (static_cast<double>(other.points_mm.size()) >
        kClearlyMore * static_cast<double>(best.points_mm.size()))
      best = std::move(other);
  }
  return best;
}

/// A blemish's steep flank breaks it into rings of points that agree. Those of one sign that touch are one.
std::vector<Blemish> joined_blemishes(std::vector<Blemish> blemishes, const fitting::Figure& surface,
                                      double cell_mm) {
  std::ranges::stable_sort(blemishes, std::greater(),
                           [](const Blemish& each) { return std::abs(each.distance_mm); });
  std::vector<std::vector<std::int64_t>> cells;
  for (const Blemish& blemish : blemishes) {
    std::vector<std::int64_t>& own = cells.emplace_back();
    for (const Eigen::Vector3f& point : blemish.points_mm)
      own.push_back(fitting::cell_of(surface.foot(point.cast<double>()), cell_mm));
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
  }
  const auto touch = [&](std::size_t one, std::size_t other) {
    return std::ranges::any_of(cells[other], [&](std::int64_t cell) {
      return std::ranges::any_of(fitting::cells_around(cell), [&](std::int64_t near) {
        return std::ranges::binary_search(cells[one], near);
      });
    });
  };
  std::vector<Blemish> whole;
  std::vector<bool> taken(blemishes.size());
  for (std::size_t first = 0; first < blemishes.size(); ++first) {
    if (taken[first]) continue;
    Blemish& joined = whole.emplace_back(blemishes[first]);
    for (std::vector<std::size_t> open{first}; !open.empty();) {
      const std::size_t one = open.back();
      open.pop_back();
      for (std::size_t other = first + 1; other < blemishes.size(); ++other) {
        if (taken[other] || blemishes[other].distance_mm * joined.distance_mm < 0 || !touch(one, other))
          continue;
        taken[other] = true;
        open.push_back(other);
        joined.points_mm.insert(joined.points_mm.end(), blemishes[other].points_mm.begin(),
                                blemishes[other].points_mm.end());
      }
    }
  }
  return whole;
}

/// The area of the surface that each point about a place on it stands for, from those up to a depth off it.
double area_per_point_mm2(Points cloud, const fitting::Figure& surface, const Eigen::Vector3d& place_mm,
                          double depth_mm) {
  constexpr std::size_t kPatchPoints = 100;
  constexpr double kFarthestMm = 20;  // spares looking at the rest
  std::vector<double> squares_mm2;
  for (const Eigen::Vector3f& point : cloud) {
    const Eigen::Vector3d p = point.cast<double>();
    if ((p - place_mm).squaredNorm() < std::pow(kFarthestMm + depth_mm, 2) &&
        std::abs(surface.distance_mm(p)) <= depth_mm)
      squares_mm2.push_back((surface.foot(p) - place_mm).squaredNorm());
  }
  if (squares_mm2.empty()) return 0;
  const std::size_t count = std::min(kPatchPoints, squares_mm2.size());
  std::ranges::nth_element(squares_mm2, squares_mm2.begin() + static_cast<std::ptrdiff_t>(count) - 1);
  return std::numbers::pi * squares_mm2[count - 1] / static_cast<double>(count);
}

Measurement measure_defects(const MeasureInput& input) {
  constexpr std::size_t kMostMarked = 50;
  constexpr std::size_t kDensityPlaces = 5;
  const Extraction surface = surface_to_search(input);
  if (!surface.remarks.ok()) return surface.remarks;
  std::vector<double> areas_mm2;
  for (const std::uint32_t i : spread_indices(surface.points_mm.size(), kDensityPlaces))
    areas_mm2.push_back(area_per_point_mm2(input.cloud.points_mm, surface.figure,
                                           surface.figure.foot(surface.points_mm[i]), surface.band_mm));
  const double point_mm2 = median(areas_mm2);
  const double spacing_mm = std::sqrt(point_mm2);

  Measurement result{.label_mm = sole_place(input).value_or(surface.figure.point_mm),
                     .warnings = surface.remarks.warnings,
                     .doubts = surface.remarks.doubts};
  // The first warning names the worst blemish, which the list does too.
  if (!surface.blemishes.empty()) result.warnings.erase(result.warnings.begin());
  Json list = Json::array();
  double deepest_mm = 0;
  double highest_mm = 0;
  double area_mm2 = 0;
  double outlines_mm = 0;
  for (const Blemish& blemish : joined_blemishes(surface.blemishes, surface.figure, 2 * spacing_mm)) {
    fitting::PointList feet;
    for (const Eigen::Vector3f& point : blemish.points_mm)
      feet.emplace_back(surface.figure.foot(point.cast<double>()).cast<float>());
    const fitting::Spread spread = fitting::spread_of(feet);
    Eigen::AlignedBox3d reach;
    for (const Eigen::Vector3f& foot : feet)
      reach.extend(spread.axes.transpose() * (foot.cast<double>() - spread.centre));
    const Defect defect{
        surface.figure.foot(spread.centre),
        blemish.normal,
        blemish.distance_mm,
        area_per_point_mm2(input.cloud.points_mm, surface.figure, surface.figure.foot(spread.centre),
                           std::abs(blemish.distance_mm) + surface.band_mm) *
            static_cast<double>(feet.size()),
        reach.sizes()[2] + spacing_mm,
        reach.sizes()[1] + spacing_mm};
    list.push(Json::object({{"kind", defect.sort()},
                            {"centre_mm", input.place_json(defect.centre_mm)},
                            {"depth_mm", defect.depth_mm},
                            {"area_mm2", defect.area_mm2},
                            {"length_mm", defect.length_mm},
                            {"width_mm", defect.width_mm}}));
    deepest_mm = std::max(deepest_mm, -defect.depth_mm);
    highest_mm = std::max(highest_mm, defect.depth_mm);
    area_mm2 += defect.area_mm2;
    outlines_mm += 2 * (defect.length_mm + defect.width_mm);
    if (list.size() <= kMostMarked)
      result.outlines_mm.push_back(ring(defect.centre_mm, defect.normal, defect.length_mm + 1));
  }
  result.values = Json::object({{"count", list.size()},
                                {kDeepest.key, deepest_mm},
                                {kHighest.key, highest_mm},
                                {"total_area_mm2", area_mm2},
                                {"threshold_mm", surface.band_mm},
                                {"defects", list}});
  // Whatever is lower than the threshold goes unseen, which a guarded limit must allow for.
  for (const Quantity& quantity : {kDeepest, kHighest})
    result.state({std::string(quantity.key),
                  surface.band_mm / (result.quantity(quantity.key) > 0 ? fitting::kBandInRms : 2)});
  result.state({"total_area_mm2", point_mm2 * std::sqrt(outlines_mm / spacing_mm)});
  return result;
}

}  // namespace

const MeasureKind& defects() {
  static const MeasureKind kind{
      .name = "defects",
      .label = Words("Defects"),
      .summary = Words("The dents, burrs and scratches on a face, a cylinder or a ball"),
      .icon = "defects",
      .tool_set = ToolSet::Sizes,
      .places = {Words("Click the surface")},
      .quantities = {{"count", Words("Count"), Quantity::Role::Count},
                     kDeepest,
                     kHighest,
                     {"total_area_mm2", Words("Total area"), Quantity::Role::Error}},
      .fit = measure_defects};
  return kind;
}

}  // namespace sheetlight::kinds
