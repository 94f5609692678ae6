#include "core/measure/measurement.hpp"

#include <algorithm>

#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/drawing/uncertainty.hpp"
#include "core/measure/measure_kind.hpp"
#include "core/measure/relief/master.hpp"
#include "core/surface/mesh.hpp"

namespace sheetlight {
namespace {

/// A mesh with fewer corners is taken to be designed, and one with more to be scanned.
constexpr std::size_t kDenseMeshCorners = 50'000;
/// As many as a scan of a small part has.
constexpr std::size_t kFaceSamples = 500'000;

/// Empty when the cloud serves as it is.
std::optional<PointCloud> points_for(const MeasureRequest& request, const PointCloud& whole) {
  const MeshUse use = request.kind->mesh_use;
  const bool needs_faces = use == MeshUse::Faces || (use == MeshUse::Solid && request.box_mm);
  std::optional<PointCloud> own;
  if (!whole.origin_mm.isZero()) own.emplace(whole).origin_mm.setZero();
  if (needs_faces && !whole.faces.empty() && whole.size() < kDenseMeshCorners)
    own = sample_faces(own ? *own : whole, kFaceSamples);
  if (request.box_mm) own = crop(own ? *own : whole, *request.box_mm);
  // A repeated point is no further evidence, and a repeated stray would pass for a surface. A master comes
  // with a plan's run, which has left them out once for all its measurements.
  if (whole.faces.empty() && use != MeshUse::Corners && !request.master) {
    const std::vector<std::uint8_t> first = fitting::first_of_repeats((own ? *own : whole).points_mm);
    if (!first.empty()) keep_only(own ? *own : own.emplace(whole), first);
  }
  return own;
}

}  // namespace

void require_valid(MeasureRequest request) {
  const MeasureKind& kind = *request.kind;
  if (request.at_mm.size() != kind.places.size() && (!request.at_mm.empty() || kind.needs_places)) {
    throw UsageError(phrase("a {} measurement takes {} places, not {}", kind.name, kind.places.size(),
                            request.at_mm.size()));
  }
  validate_settings(bind_settings(request));
  if (const auto conflict = kind.conflict == nullptr ? std::nullopt : kind.conflict(request))
    throw UsageError(remedy("{} must be {}", conflict->setting, conflict->must_be));
}

void MeasureRequest::move(const Eigen::Isometry3d& new_from_old) {
  if (box_mm) box_mm->transform(new_from_old);
  for (Eigen::Vector3d& place : at_mm) place = new_from_old * place;
  if (holes.up) holes.up = new_from_old.linear() * *holes.up;
  if (edge) edge->outward = new_from_old.linear() * edge->outward;
}

bool Datum::moves_along(const Eigen::Vector3d& way) const {
  constexpr double kLeastCosine = 0.7;  // within 45 degrees, most of a change shows
  return !held || std::ranges::any_of(*held, [&](const Eigen::Vector3d& each) {
    return std::abs(each.dot(way.normalized())) >= kLeastCosine;
  });
}

Datum Datum::as_wall() const {
  return is_edge() ? Datum{.kind = Kind::Plane, .point_mm = point_mm, .direction = *across, .sways = sways}
                   : *this;
}

void Datum::move(const Eigen::Isometry3d& new_from_old) {
  point_mm = new_from_old * point_mm;
  direction = new_from_old.linear() * direction;
  if (across) across = new_from_old.linear() * *across;
  if (held) {
    for (Eigen::Vector3d& way : *held) way = new_from_old.linear() * way;
  }
  for (Sway& sway : sways)
    sway = {new_from_old.linear() * sway.shift_mm, new_from_old.linear() * sway.turn_rad, sway.is_bias};
}

bool Doubt::bears_on(std::string_view key) const {
  return quantities.empty() || std::ranges::count(quantities, key) > 0;
}

bool Measurement::doubted_wholly() const {
  return std::ranges::any_of(doubts, [](const Doubt& doubt) { return doubt.quantities.empty(); });
}

std::optional<double> Measurement::quantity(std::string_view key) const {
  return ok() && values.has(key) ? std::optional(values[key].number()) : std::nullopt;
}

void Measurement::move(const Eigen::Isometry3d& new_from_old) {
  if (datum) datum->move(new_from_old);
  if (label_mm) label_mm = new_from_old * *label_mm;
  for (Polyline& outline : outlines_mm) {
    for (Eigen::Vector3d& point : outline) point = new_from_old * point;
  }
}

Measurement measure(const PointCloud& cloud, const MeasureRequest& request, Vision& vision,
                    const Progress& progress, std::vector<Measurement> ends) {
  require_valid(request);
  const MeasureKind& kind = *request.kind;
  if (!kind.takes_ends(ends.size()))
    throw UsageError(
        phrase("a {} measurement has {} ends, not {}", kind.name, kind.ends.size(), ends.size()));
  progress.throw_if_cancelled();
  if (!kind.reads_cloud())
    return fit_with_sways({cloud, request, ends, Eigen::Vector3d::Zero(), vision, progress});

  const Eigen::Isometry3d local_from_true(Eigen::Translation3d(-cloud.origin_mm));
  MeasureRequest local = request;
  local.move(local_from_true);
  if (local.base_z_mm) *local.base_z_mm -= cloud.origin_mm.z();
  if (local.master && !cloud.origin_mm.isZero()) {
    Master moved = *local.master;
    moved.base_mm -= cloud.origin_mm;
    local.master = std::make_shared<const Master>(std::move(moved));
  }
  for (Measurement& end : ends) end.move(local_from_true);
  const std::optional<PointCloud> own = points_for(local, cloud);
  const PointCloud& points = own ? *own : cloud;
  if (points.empty())
    return Measurement::failed(request.box_mm ? phrase("there are no points in the box")
                                              : phrase("there are no points"));
  const Points corners =
      !cloud.faces.empty() && cloud.size() < kDenseMeshCorners ? cloud.points_mm : Points();
  Measurement result = kind.fit({points, local, ends, cloud.origin_mm, vision, progress, corners});
  result.move(local_from_true.inverse());
  return result;
}

}  // namespace sheetlight
