#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/cloud/point_cloud.hpp"
#include "core/fitting/spot_edge.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/relief/raster.hpp"

/// Edges to a fraction of the points' spacing. docs/sizes.md gives the method.
namespace sheetlight::edges {

/// Where an edge is expected.
struct Station {
  Eigen::Vector2d place_mm = Eigen::Vector2d::Zero();
  Eigen::Vector2d outward = Eigen::Vector2d::UnitX();  ///< Unit, along the face and over its edge.
  double curvature = 0;                                ///< In 1/mm; positive where the face bulges outward.
};

struct EdgeReading {
  double offset_mm = 0;  ///< Outward from the station.
  double doubt_mm = 0;   ///< The standard uncertainty of an edge that is not sharp; 0 for one that is.
};

/// The variance that independent readings would need to move a fit as much as these do. They are the
/// distances of stations in a row from their outline. What they share with their neighbours, the edge's own
/// form, does not count, and nor does a reading beyond the band.
double independent_variance(std::span<const double> distances_mm, double band_mm);

/// Finds where a surface ends, seen along z. Thread safe once it is made.
class Caliper {
 public:
  struct Setup {
    relief::Raster raster;  ///< Points outside it are left out.
    double spacing_mm = 1;
    double band_mm = 0;  ///< Of the surface's noise.
    Eigen::Matrix3d laid_from_cloud = Eigen::Matrix3d::Identity();
    /// With this, the surface is the outermost above that height, at whatever level. Otherwise it is z = 0.
    std::optional<double> floor_mm;
  };

  Caliper() = default;
  /// `laid_mm` are the cloud's points in the frame of the raster.
  Caliper(const PointCloud& cloud, Points laid_mm, const Setup& setup);

  [[nodiscard]] double spacing_mm() const { return setup_.spacing_mm; }
  /// How far a reading reaches along the edge to each side, and so how far apart stations should be.
  [[nodiscard]] double pitch_mm() const;
  /// The standard uncertainty of where even a sharp edge appears, which more points do not lessen.
  [[nodiscard]] double least_doubt_mm() const;

  /// Nothing when the surface does not end within about ten spacings.
  [[nodiscard]] std::optional<EdgeReading> read(const Station& station) const;

  /// A straight edge that runs along the rows of points may lie anywhere between two of them. This is the
  /// variance that it then has, which is next to none when the rows cross it, or when space-time analysis has
  /// placed them.
  [[nodiscard]] double grid_variance_mm2(const Station& middle, double half_length_mm) const;

 private:
  /// From the innermost to the outermost. With `viewed_at_mm`, each point is first moved to that height along
  /// its ray to the camera.
  [[nodiscard]] std::vector<EdgePoint> gather(const Station& station, double half_width_mm, double behind_mm,
                                              double ahead_mm, std::optional<double> viewed_at_mm = {}) const;
  [[nodiscard]] std::optional<double> end_of(EdgePoints seen, bool outermost) const;
  [[nodiscard]] std::optional<EdgePoint> outermost_of(EdgePoints seen) const;
  [[nodiscard]] std::optional<double> counted_end(EdgePoints seen, double last_mm,
                                                  const Station& station) const;
  [[nodiscard]] std::optional<double> curled_end(EdgePoints seen, double last_mm) const;
  [[nodiscard]] std::optional<double> slide_end(const Station& station, double near_mm,
                                                double height_mm) const;
  [[nodiscard]] std::optional<EdgeReading> read_face(const Station& station, EdgePoints seen) const;
  [[nodiscard]] std::optional<EdgeReading> read_outermost(const Station& station,
                                                          std::vector<EdgePoint> seen) const;
  void follow_level(std::vector<EdgePoint>& seen, double last_mm) const;
  [[nodiscard]] std::vector<EdgePoint> on_level(EdgePoints seen) const;
  [[nodiscard]] SpotStation spot_station(const Station& station) const;
  [[nodiscard]] double window_unit_mm(const Station& station) const;
  [[nodiscard]] double level_tolerance_mm() const;

  Setup setup_;
  bool sharp_ = false;  // space-time analysis placed the points
  relief::Raster buckets_;
  std::vector<std::uint32_t> starts_;  // of each bucket's samples, and the end of the last
  std::vector<EdgeSample> samples_;
  Eigen::AlignedBox2d ray_slopes_;  // of the samples
};

}  // namespace sheetlight::edges
