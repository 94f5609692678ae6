#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/cloud/point_cloud.hpp"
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
  struct Sample {
    Eigen::Vector3f place_mm;
    float intensity = 0;
    Eigen::Vector3f to_camera = Eigen::Vector3f::Zero();
    Eigen::Vector2f column_and_frame = Eigen::Vector2f::Zero();
  };
  /// A sample in a station's frame, with its share in the reading.
  struct Seen {
    double out_mm;
    double height_mm;
    double weight;
    const Sample* sample;
  };

  /// From the innermost to the outermost.
  [[nodiscard]] std::vector<Seen> gather(const Station& station, double half_width_mm, double behind_mm,
                                         double ahead_mm) const;
  [[nodiscard]] std::optional<double> end_of(const std::vector<Seen>& seen, bool outermost) const;
  [[nodiscard]] std::optional<double> counted_end(const std::vector<Seen>& seen, double last_mm,
                                                  const Station& station) const;
  [[nodiscard]] std::optional<double> gathered_end(const std::vector<Seen>& level, double last_mm,
                                                   const Station& station) const;
  void follow_level(std::vector<Seen>& seen, double last_mm) const;
  [[nodiscard]] double window_unit_mm(const Station& station) const;
  [[nodiscard]] double level_tolerance_mm() const;

  Setup setup_;
  bool sharp_ = false;  // space-time analysis placed the points
  relief::Raster buckets_;
  std::vector<std::uint32_t> starts_;  // of each bucket's samples, and the end of the last
  std::vector<Sample> samples_;
};

}  // namespace sheetlight::edges
