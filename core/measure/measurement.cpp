#include "core/measure/measurement.hpp"

#include <algorithm>
#include <numbers>

#include <fmt/core.h>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/pointing.hpp"
#include "core/measure/volume.hpp"
#include "core/surface/mesh.hpp"

namespace sheetlight {
namespace {

using fitting::PointList;

Polyline ring(const Eigen::Vector3d& centre, const Eigen::Vector3d& normal, double diameter_mm) {
  constexpr int kSides = 64;
  const Eigen::Matrix3d frame = fitting::frame_about(normal);
  Polyline line;
  for (int i = 0; i <= kSides; ++i) {
    const double turn = 2 * std::numbers::pi * i / kSides;
    line.emplace_back(centre + frame.transpose() * Eigen::Vector3d(std::cos(turn), std::sin(turn), 0) *
                                   diameter_mm / 2);
  }
  return line;
}

Polyline rectangle_round(const PlaneFit& plane, Points points) {
  const Eigen::Matrix3d frame = fitting::frame_about(plane.normal);
  std::array<std::vector<double>, 2> along{{{0}, {0}}};
  for (const Eigen::Vector3f& point : fitting::sample_of(points, 5000)) {
    const Eigen::Vector3d local = frame * (point.cast<double>() - plane.centre_mm);
    if (std::abs(local.z()) > plane.band_mm) continue;
    along[0].push_back(local.x());
    along[1].push_back(local.y());
  }
  Polyline line;
  for (int corner = 0; corner <= 4; ++corner) {
    const double x = quantile_in_place(along[0], corner == 1 || corner == 2 ? 0.998 : 0.002);
    const double y = quantile_in_place(along[1], corner == 2 || corner == 3 ? 0.998 : 0.002);
    line.emplace_back(plane.centre_mm + frame.transpose() * Eigen::Vector3d(x, y, 0));
  }
  return line;
}

std::string place_text(const Eigen::Vector3d& p) {
  return fmt::format("({:.1f}, {:.1f}, {:.1f})", p.x(), p.y(), p.z());
}

/// `values` come first, and the figures that every fit has after them.
Measurement result_of(const Fit& fit, Json values, const Eigen::Vector3d& label_mm) {
  Measurement result;
  result.values = std::move(values);
  result.values.set("rms_mm", fit.rms_mm)
      .set("form_mm", fit.form_mm)
      .set("points", fit.points)
      .set("inliers", fit.inliers);
  result.label_mm = label_mm;
  if (fit.inliers * 2 < fit.points) {
    result.warnings.push_back(
        phrase("only {} of the {} points lie on it; check that it is the surface you meant", fit.inliers,
               fit.points));
  }
  return result;
}

Measurement measure_sphere(Points points) {
  const SphereFit fit = fit_sphere(points);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Measurement result = result_of(fit,
                                 Json::object({{"diameter_mm", fit.diameter_mm},
                                               {"diameter_uncertainty_mm", fit.diameter_uncertainty_mm},
                                               {"centre_mm", Json::array_of(fit.centre_mm)}}),
                                 fit.centre_mm);
  result.datum = {Datum::Kind::Point, fit.centre_mm};
  for (int axis = 0; axis < 3; ++axis) {
    result.outlines_mm.push_back(ring(fit.centre_mm, Eigen::Vector3d::Unit(axis), fit.diameter_mm));
  }
  return result;
}

Measurement measure_plane(Points points, const std::vector<Eigen::Vector3d>& at_mm) {
  const PlaneFit fit = fit_plane(points);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  const Eigen::Vector3d label = at_mm.empty() ? fit.centre_mm : at_mm[0];
  Measurement result = result_of(fit,
                                 Json::object({{"flatness_mm", fit.form_mm},
                                               {"normal", Json::array_of(fit.normal)},
                                               {"distance_mm", fit.distance_mm()},
                                               {"centre_mm", Json::array_of(fit.centre_mm)}}),
                                 label);
  result.datum = {Datum::Kind::Plane, fit.centre_mm, fit.normal};
  result.outlines_mm = {rectangle_round(fit, points)};
  return result;
}

Measurement measure_cylinder(Points points) {
  const CylinderFit fit = fit_cylinder(points);
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Measurement result = result_of(fit,
                                 Json::object({{"diameter_mm", fit.diameter_mm},
                                               {"diameter_uncertainty_mm", fit.diameter_uncertainty_mm},
                                               {"length_mm", fit.length_mm},
                                               {"centre_mm", Json::array_of(fit.centre_mm)},
                                               {"axis", Json::array_of(fit.axis)}}),
                                 fit.centre_mm);
  result.datum = {Datum::Kind::Line, fit.centre_mm, fit.axis};
  const Polyline ends{fit.centre_mm - fit.axis * fit.length_mm / 2,
                      fit.centre_mm + fit.axis * fit.length_mm / 2};
  result.outlines_mm = {ends, ring(ends[0], fit.axis, fit.diameter_mm),
                        ring(ends[1], fit.axis, fit.diameter_mm)};
  return result;
}

Measurement step_result(const StepFit& fit, const std::vector<Eigen::Vector3d>& at_mm) {
  if (!fit.ok()) return Measurement::failed(fit.failure);
  Polyline ends = at_mm.empty() ? Polyline{fit.lower_mm, fit.upper_mm} : at_mm;
  if (fit.normal.dot(ends[1] - ends[0]) < 0) std::swap(ends[0], ends[1]);
  const Eigen::Vector3d corner = ends[0] + fit.normal * fit.height_mm;
  Measurement result = result_of(fit,
                                 Json::object({{"height_mm", fit.height_mm},
                                               {"parallelism_deg", fit.parallelism_deg},
                                               {"normal", Json::array_of(fit.normal)},
                                               {"levels_mm", Json::array_of(fit.levels_mm)}}),
                                 (ends[0] + corner) / 2);
  result.outlines_mm = {{ends[0], corner, ends[1]}};
  if (fit.levels_mm.size() > 2) {
    result.warnings.push_back(
        phrase("there are {} levels, and the height is between the two largest", fit.levels_mm.size()));
  }
  return result;
}

Json to_json(const HoleFit& hole) {
  return Json::object({{"diameter_mm", hole.diameter_mm},
                       {"depth_mm", hole.depth_mm ? Json(*hole.depth_mm) : Json()},
                       {"centre_mm", Json::array_of(hole.centre_mm)},
                       {"normal", Json::array_of(hole.normal)},
                       {"rms_mm", hole.rms_mm},
                       {"form_mm", hole.form_mm}});
}

Measurement holes_result(const FoundHoles& found) {
  if (!found.failure.empty()) return Measurement::failed(found.failure);
  Measurement result;
  Json list = Json::array();
  for (const HoleFit& hole : found.holes) {
    list.push(to_json(hole));
    result.outlines_mm.push_back(ring(hole.centre_mm, hole.normal, hole.diameter_mm));
  }
  result.values.set("count", found.holes.size()).set("holes", list);
  if (found.holes.empty()) return result;
  const auto largest = [&](double HoleFit::* member) {
    return std::ranges::max(found.holes, {}, member).*member;
  };
  result.values.set("smallest_mm", std::ranges::min(found.holes, {}, &HoleFit::diameter_mm).diameter_mm)
      .set("largest_mm", largest(&HoleFit::diameter_mm))
      .set("normal", Json::array_of(found.holes[0].normal))
      .set("rms_mm", largest(&HoleFit::rms_mm))
      .set("form_mm", largest(&HoleFit::form_mm));
  result.label_mm = found.holes[0].centre_mm;
  return result;
}

/// Searches ever larger boxes around the place, since the hole's size is not known.
Measurement measure_hole(const PointCloud& cloud, const MeasureRequest& request, Vision& vision,
                         const Progress& progress) {
  const Eigen::Vector3d place =
      request.at_mm.empty() ? Eigen::Vector3d(request.box_mm.value_or(bounds(cloud).cast<double>()).center())
                            : request.at_mm[0];
  const auto off_axis_mm = [&](const HoleFit& hole) {
    return (place - hole.centre_mm).cross(hole.normal).norm();
  };
  const auto off_rim_mm = [&](const HoleFit& hole) {
    return std::max(off_axis_mm(hole) - hole.diameter_mm / 2, 0.0);
  };
  std::size_t searched = 0;
  for (int round = 0; searched < cloud.size() && round < 20; ++round) {
    const double reach_mm = std::ldexp(request.at_mm.empty() ? 1e9 : 12.0, round);
    const Eigen::Vector3d half = Eigen::Vector3d::Constant(reach_mm);
    const PointCloud near = crop(cloud, Eigen::AlignedBox3d(place - half, place + half).cast<float>());
    searched = near.size();
    const std::vector<HoleFit> holes = find_holes(near, vision, request.holes, progress.silent()).holes;
    if (holes.empty()) continue;
    const HoleFit hole = std::ranges::min(holes, {}, [&](const HoleFit& candidate) {
      return std::pair(off_rim_mm(candidate), (candidate.centre_mm - place).norm());
    });
    const bool whole = (hole.centre_mm - place).cwiseAbs().maxCoeff() + 0.6 * hole.diameter_mm < reach_mm;
    if (!request.at_mm.empty() &&
        (off_rim_mm(hole) > 1.5 + 0.1 * hole.diameter_mm || (!whole && searched < cloud.size())))
      continue;
    Measurement result;
    result.values = to_json(hole);
    result.datum = {Datum::Kind::Line, hole.centre_mm, hole.normal};
    result.label_mm = hole.centre_mm;
    result.outlines_mm = {ring(hole.centre_mm, hole.normal, hole.diameter_mm)};
    return result;
  }
  return Measurement::failed(phrase("there is no round hole in a flat face near {}", place_text(place)));
}

Measurement volume_result(const VolumeResult& volume) {
  if (!volume.failure.empty()) return Measurement::failed(volume.failure);
  Measurement result;
  result.values = Json::object({{"volume_mm3", volume.volume_mm3}, {"closed_mesh", volume.closed_mesh}});
  result.label_mm = volume.top_mm;
  if (volume.closed_mesh) return result;
  result.values.set("area_mm2", volume.area_mm2)
      .set("height_mm", volume.height_mm)
      .set("below_mm3", volume.below_mm3)
      .set("unseen_share", volume.unseen_share)
      .set("base_found", volume.base_found)
      .set("base_mm", Json::array_of(volume.base_mm))
      .set("normal", Json::array_of(volume.normal));
  if (volume.unseen_share > 0.05) {
    result.warnings.push_back(
        phrase("{:.0f}% of the area was not seen, and was filled in", 100 * volume.unseen_share));
  }
  return result;
}

Measurement measure_point(Points points, const Eigen::Vector3d& place) {
  constexpr double kFarthestMm = 5;
  const PointList nearest = points_nearest(points, place, 25);
  const PointList one = points_nearest(nearest, place, 1);
  if (one.empty() || (one[0].cast<double>() - place).norm() > kFarthestMm)
    return Measurement::failed(phrase("there is no surface near {}", place_text(place)));
  const PlaneFit plane = fit_plane(nearest);
  const Eigen::Vector3d point = plane.ok() ? Eigen::Vector3d(place - plane.normal * plane.height_of(place))
                                           : Eigen::Vector3d(one[0].cast<double>());
  Measurement result;
  result.values = Json::object({{"x_mm", point.x()}, {"y_mm", point.y()}, {"z_mm", point.z()}});
  result.datum = {Datum::Kind::Point, point};
  result.label_mm = point;
  return result;
}

Measurement measure_shape(Points points, const MeasureRequest& request) {
  const SurfaceKind surface_kind = request.kind == MeasureKind::Sphere     ? SurfaceKind::Sphere
                                   : request.kind == MeasureKind::Cylinder ? SurfaceKind::Cylinder
                                                                           : SurfaceKind::Plane;
  std::vector<PointList> surfaces;
  for (const Eigen::Vector3d& place : request.at_mm) {
    surfaces.push_back(surface_at(points, place, surface_kind));
    if (!surfaces.back().empty()) continue;
    const std::string at = place_text(place);
    if (surface_kind == SurfaceKind::Sphere)
      return Measurement::failed(phrase("there is no sphere at {}", at));
    if (surface_kind == SurfaceKind::Cylinder)
      return Measurement::failed(phrase("there is no cylinder at {}", at));
    return Measurement::failed(phrase("there is no flat face at {}", at));
  }
  if (request.kind == MeasureKind::Step) {
    return step_result(surfaces.empty() ? fit_step(points) : fit_step(surfaces[0], surfaces[1]),
                       request.at_mm);
  }
  if (!surfaces.empty()) points = surfaces[0];
  if (request.kind == MeasureKind::Plane) return measure_plane(points, request.at_mm);
  return request.kind == MeasureKind::Sphere ? measure_sphere(points) : measure_cylinder(points);
}

}  // namespace

Measurement measure(const PointCloud& whole, const MeasureRequest& request, Vision& vision,
                    const Progress& progress) {
  using enum MeasureKind;
  const MeasureKind kind = request.kind;
  const std::size_t places = kind == Step ? 2 : kind == Holes || kind == Volume ? 0 : 1;
  if (request.at_mm.size() != places && (!request.at_mm.empty() || kind == Point)) {
    throw UsageError(
        phrase("a {} measurement takes {} places, not {}", name_of(kind), places, request.at_mm.size()));
  }
  progress.throw_if_cancelled();

  // A designed mesh has corners only on the edges of its flat faces.
  constexpr std::size_t kDenseMesh = 50'000;
  const bool needs_faces = kind == Volume ? request.box_mm.has_value() : kind != Sphere && kind != Cylinder;
  std::optional<PointCloud> own;
  if (!whole.faces.empty() && whole.size() < kDenseMesh && needs_faces) own = sample_faces(whole, 500'000);
  if (request.box_mm) own = crop(own ? *own : whole, request.box_mm->cast<float>());
  const PointCloud& cloud = own ? *own : whole;
  if (cloud.empty())
    return Measurement::failed(request.box_mm ? phrase("there are no points in the box")
                                              : phrase("there are no points"));

  switch (kind) {
    case Point: return measure_point(cloud.points_mm, request.at_mm[0]);
    case Sphere:
    case Plane:
    case Cylinder:
    case Step: return measure_shape(cloud.points_mm, request);
    case Hole: return measure_hole(cloud, request, vision, progress);
    case Holes: return holes_result(find_holes(cloud, vision, request.holes, progress));
    case Volume: return volume_result(measure_volume(cloud, request.base_z_mm));
    default: throw UsageError(phrase("a {} is not measured on a cloud alone", name_of(kind)));
  }
}

}  // namespace sheetlight
