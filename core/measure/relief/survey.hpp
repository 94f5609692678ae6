#pragma once

#include <optional>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/measure/relief/master.hpp"
#include "core/measure/shapes.hpp"

/// A robust fit leaves out whatever does not lie on its shape. This looks at what was left out, and counts
/// all of it that is coherent and lies within the surface's extent. docs/measuring.md gives the rules.
namespace sheetlight {

/// A fitted plane, ball or cylinder.
struct SurfaceModel {
  /// From the nearest place on the shape to a point: the shape's unit normal there, and the signed distance.
  struct Offset {
    Eigen::Vector3d normal;
    double distance_mm;
  };

  Eigen::Vector3d centre_mm;
  Eigen::Vector3d axis;             ///< A plane's normal. A ball is a cylinder whose axis has no length.
  std::optional<double> radius_mm;  ///< Nothing for a plane.
  double band_mm = 0;

  [[nodiscard]] Offset offset_of(const Eigen::Vector3d& point_mm) const {
    const double along_mm = axis.dot(point_mm - centre_mm);
    if (!radius_mm) return {axis, along_mm};
    const Eigen::Vector3d out = point_mm - centre_mm - axis * along_mm;
    const double out_mm = out.norm();
    return {out / out_mm, out_mm - *radius_mm};
  }
};

struct SurveyRequest {
  const PointCloud& cloud;
  Points surface;  ///< The points that the shape was fitted to.
  SurfaceModel model;
  std::optional<Eigen::Vector3d> place_mm;  ///< Without one, no single face is meant.

  /// May be null. It is in the frame of the cloud's points.
  const Master* master = nullptr;
  std::optional<SurfaceModel> master_model;   ///< The same surface on the master.
  std::optional<Eigen::AlignedBox3d> box_mm;  ///< To which the cloud was cut.
};

struct Blemish {
  Eigen::Vector3d place_mm;  ///< Of its farthest point.
  Eigen::Vector3d normal;
  double distance_mm = 0;
  std::vector<Eigen::Vector3f> points_mm;  ///< Those that lie beyond the band.
};

struct Survey {
  std::vector<Blemish> blemishes;
  /// With the blemishes; 0 without any.
  double form_mm = 0;
  double rms_mm = 0;
  std::size_t guessed_features = 0;  ///< Left out because they look designed.
  /// With a master: how much of its surface was seen, and a gap in it that no shadow explains.
  double seen_share = 1;
  std::optional<Eigen::Vector3d> gap_mm;
};

/// Finds nothing on a surface of a few hundred points, among which no neighbourhood can be judged. Thread
/// safe.
Survey survey_surface(const SurveyRequest& request);

}  // namespace sheetlight
