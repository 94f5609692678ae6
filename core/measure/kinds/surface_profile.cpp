#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/cloud/cloud_edit.hpp"
#include "core/measure/drawing/filter.hpp"
#include "core/measure/kinds/common.hpp"
#include "core/measure/kinds/tolerances.hpp"

namespace sheetlight::kinds {
namespace {

Bindings surface_profile_settings(MeasureRequest& request) {
  Bindings of_comparison = comparison().settings(request);
  std::erase_if(of_comparison, [](const Binding& each) {
    return each.setting().name == "tolerance" || each.setting().name == "align";
  });
  return of_comparison + filter_settings(request);
}

Measurement measure_surface_profile(const MeasureInput& input) {
  constexpr double kMostMissingShare = 0.02;  // the rims of shadows come to about this
  MeasureRequest request = input.request;
  if (request.reference.empty())
    return Measurement::failed(phrase("the profile of a surface needs the drawn surface; give it with {}",
                                      surface_profile_settings(request)[0].setting()));
  request.comparison.align = input.ends.empty();
  PointCloud placed = input.cloud;
  if (!input.ends.empty()) {
    const std::optional<Eigen::Isometry3d> cloud_from_frame = frame_of(input.ends[0]);
    if (!cloud_from_frame) return Measurement::failed(no_frame(input.ends[0]));
    transform(placed, cloud_from_frame->inverse());
    rebase(placed, Eigen::Vector3d::Zero());
    if (request.box_mm) request.box_mm->transform(cloud_from_frame->inverse());
  }
  Measurement compared = comparison().fit({placed,
                                           request,
                                           {},
                                           input.ends.empty() ? input.origin_mm : Eigen::Vector3d::Zero(),
                                           input.vision,
                                           input.progress});
  if (!compared.ok()) return compared;

  fitting::PlaceList places_mm;
  fitting::PlaceList offsets_mm;
  for (std::size_t i = 0; const float deviation_mm : compared.comparison->deviation_mm) {
    const Eigen::Vector3f& point = input.cloud.points_mm[i++];
    if (std::isnan(deviation_mm)) continue;
    places_mm.emplace_back(point.cast<double>());
    offsets_mm.emplace_back(deviation_mm, 0, 0);
  }
  if (places_mm.empty()) return Measurement::failed(phrase("nothing but the table was compared"));
  const FilteredPoints filtered = filter_offsets(places_mm, offsets_mm, cutoff_of(input));
  const auto [lowest, highest] =
      std::ranges::minmax(filtered.points_mm, {}, [](const Eigen::Vector3d& p) { return p.x(); });
  const double zone_mm = 2 * std::max(-lowest.x(), highest.x());
  const auto worst =
      std::ranges::max_element(offsets_mm, {}, [](const Eigen::Vector3d& p) { return std::abs(p.x()); });
  Measurement result{
      .values = Json::object({{"profile_mm", zone_mm}, {"min_mm", lowest.x()}, {"max_mm", highest.x()}}),
      .label_mm = places_mm[worst - offsets_mm.begin()],
      .comparison = compared.comparison,
      .warnings = compared.warnings};
  state_filter(result, cutoff_of(input));
  const double sigma_mm = filtered.zone_sigma_mm(zone_mm) / std::numbers::sqrt2;
  result.state({"profile_mm", 2 * sigma_mm});
  for (const char* key : {"min_mm", "max_mm"}) result.state({key, sigma_mm});
  if (compared.comparison->missing_share > kMostMissingShare)
    result.doubts.push_back({phrase("{:.0f}% of the drawn surface that should show was not seen",
                                    100 * compared.comparison->missing_share)});
  return result;
}

}  // namespace

const MeasureKind& surface_profile() {
  static const MeasureKind kind{
      .name = "surface-profile",
      .label = Words("Surface profile"),
      .summary =
          Words("The profile of a surface, after ISO 1101: in a datum frame, or else after a best fit"),
      .icon = "surface-profile",
      .tool_set = ToolSet::Tolerances,
      .ends = {{"frame", {}, &frame(), Datum::Kind::Plane, true}},
      .needs_cloud = true,
      .settings = surface_profile_settings,
      .mesh_use = MeshUse::Corners,
      .quantities = {{"profile_mm", Words("Profile"), Quantity::Role::Error},
                     {"min_mm", Words("Lowest")},
                     {"max_mm", Words("Highest"), Quantity::Role::Error}},
      .fit = measure_surface_profile};
  return kind;
}

}  // namespace sheetlight::kinds
