#include "core/profile_tools/section_edges.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/grazing.hpp"
#include "core/fitting/edge_inset.hpp"
#include "core/fitting/spot_edge.hpp"
#include "core/profile_tools/shapes/outline.hpp"

namespace sheetlight {
namespace {

using profile_shapes::Index;
using profile_shapes::Spot;

/// The points this near to an edge know where it is, since any of them may be the last that a tool keeps.
constexpr double kNearEdgePx = 4;

class SectionSharpener {
 public:
  SectionSharpener(const ObliqueScan& scan, std::span<const ProfilePoint> points,
                   std::span<const std::uint32_t> indices)
      : scan_(scan),
        points_(points),
        indices_(indices),
        pixel_mm_(scan.stripe_mm.norm()),
        travel_(scan.up.cross(scan.stripe_mm).normalized()),
        reaches_mm_(points.size(), NAN),
        dropped_(points.size()) {
    for (Index last = 0; last < std::ssize(points); ++last) {
      for (const int outward : {-1, 1}) {
        if (!joined(last, last + outward)) find_gathered_edge(last, outward);
      }
      dropped_[last] = !scan.cloud.confidence.empty() && is_grazing(scan.cloud.confidence[indices[last]]);
    }
    for (const int outward : {-1, 1}) find_slides(outward);
  }

  [[nodiscard]] bool keeps(std::size_t i) const { return !dropped_[i]; }
  [[nodiscard]] float reach_mm(std::size_t i) const { return reaches_mm_[i]; }

 private:
  [[nodiscard]] Spot spot(Index i) const { return {points_[i].x_mm, points_[i].z_mm}; }
  [[nodiscard]] Eigen::Vector3d to_camera(Index i) const {
    return (scan_.cloud.viewpoints_mm[indices_[i]] - scan_.cloud.points_mm[indices_[i]]).cast<double>();
  }
  [[nodiscard]] bool joined(Index i, Index next) const {
    constexpr double kBreakPx = 4;  // the analysis leaves shorter gaps near an edge
    return next >= 0 && next < std::ssize(points_) && norm(spot(i) - spot(next)) < kBreakPx * pixel_mm_;
  }

  void find_gathered_edge(Index last, int outward) {
    constexpr double kFacePx = 20;
    constexpr double kFewestOnFace = 4;
    const auto behind_px = [&](Index i) { return std::abs(spot(i).x - spot(last).x) / pixel_mm_; };
    profile_shapes::Moments face;
    double light = 0;
    double from_sheet_mm = 0;
    for (Index i = last; joined(i, i - outward) && behind_px(i - outward) < kFacePx;) {
      i -= outward;
      if (behind_px(i) < kNearEdgePx) continue;
      face = face + profile_shapes::Moments::of(spot(i) - spot(last));
      light += points_[i].intensity;
      from_sheet_mm += travel_.dot(to_camera(i));
    }
    if (face.count < kFewestOnFace || !(light > 0)) return;
    const Eigen::Vector3d over = outward * scan_.across;
    const Eigen::Vector3d ray = to_camera(last) / scan_.up.dot(to_camera(last));
    const EdgeSpots spots{.facing_travel = std::pow(travel_.dot(over), 2),
                          .view_secant = std::hypot(1.0, travel_.dot(ray)),
                          .brightness = points_[last].intensity * face.count / light,
                          .inner_brightness = points_[last - outward].intensity * face.count / light,
                          .drawn_px = (travel_.dot(to_camera(last)) - from_sheet_mm / face.count) *
                                      travel_.dot(over) / pixel_mm_,
                          .slide_px = -over.dot(ray) * face.line().height({}) / pixel_mm_};
    for (Index i = last; joined(i, i - outward) && behind_px(i) < kNearEdgePx; i -= outward)
      reaches_mm_[i] = static_cast<float>(pixel_mm_ * (spots.inset_px() + behind_px(i)));
  }

  /// Where the points fall that way from a face to a floor, as the camera sees them.
  void find_slides(int outward) {
    constexpr double kBandPx = 0.4;  // of the noise that the analysis leaves
    constexpr double kSlidePx = 4;
    const Index count = std::ssize(points_);
    if (count < 2) return;
    const double level_mm = points_[count / 2].z_mm;
    std::vector<edges::EdgeSample> samples(points_.size());
    std::vector<edges::EdgePoint> viewed;
    for (Index i = 0; i < count; ++i) {
      const Eigen::Vector3d ray = to_camera(i);
      samples[i].intensity = points_[i].intensity;
      samples[i].to_camera = Eigen::Vector3d(scan_.across.dot(ray), 0, scan_.up.dot(ray)).cast<float>();
      // A section is about a pixel thick.
      viewed.push_back({outward * (spot(i).x + (level_mm - spot(i).z) * samples[i].ray_slope().x()),
                        spot(i).z, edges::kPitchSpacings, &samples[i]});
    }
    std::ranges::sort(viewed, {}, &edges::EdgePoint::out_mm);
    const edges::SpotStation station{Eigen::Vector2d(outward, 0), pixel_mm_, pixel_mm_, kBandPx * pixel_mm_,
                                     pixel_mm_};
    const auto within = [&](double middle_mm, double reach_px) {
      return edges::EdgePoints(
          std::ranges::lower_bound(viewed, middle_mm - reach_px * pixel_mm_, {}, &edges::EdgePoint::out_mm),
          std::ranges::lower_bound(viewed, middle_mm + reach_px * pixel_mm_, {}, &edges::EdgePoint::out_mm));
    };
    for (Index i = 1; i < count; ++i) {
      if (viewed[i].height_mm > viewed[i - 1].height_mm - pixel_mm_) continue;
      const double near_mm = viewed[i].out_mm;
      const auto edge_mm =
          edges::mixed_end(within(near_mm, edges::kMixReachSpacings), level_mm, near_mm, station);
      if (!edge_mm) continue;
      const edges::EdgePoints slide = within(near_mm, kSlidePx + 2);
      const double face_mm = slide.front().height_mm;
      const double floor_mm = slide.back().height_mm;
      for (const edges::EdgePoint& point : slide) {
        const Index own = point.sample - samples.data();
        if (point.height_mm > face_mm - station.band_mm) {
          reaches_mm_[own] = static_cast<float>(*edge_mm - outward * spot(own).x);
        } else if (point.height_mm > floor_mm + station.band_mm) {
          dropped_[own] = true;
        }
      }
      while (i + 1 < count && viewed[i + 1].out_mm < near_mm + kSlidePx * pixel_mm_) ++i;
    }
  }

  const ObliqueScan& scan_;
  std::span<const ProfilePoint> points_;
  std::span<const std::uint32_t> indices_;
  double pixel_mm_;
  Eigen::Vector3d travel_;
  std::vector<float> reaches_mm_;
  std::vector<bool> dropped_;
};

}  // namespace

std::vector<float> ObliqueScan::sharpen(std::vector<ProfilePoint>& points,
                                        std::span<const std::uint32_t> indices) const {
  const SectionSharpener section(*this, points, indices);
  std::vector<float> reaches_mm;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!section.keeps(i)) continue;
    points[reaches_mm.size()] = points[i];
    reaches_mm.push_back(section.reach_mm(i));
  }
  points.resize(reaches_mm.size());
  return reaches_mm;
}

}  // namespace sheetlight
