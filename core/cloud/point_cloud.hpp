#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <Eigen/Geometry>

#include "core/image/image_view.hpp"

namespace sheetlight {

/// Where a scan saw a point: neighbours in frame and column of one laser are neighbours on the part.
struct GridIndex {
  std::uint64_t frame = 0;
  std::uint16_t column = 0;
  std::uint8_t laser = 0;
};

using Triangle = std::array<std::uint32_t, 3>;

/// What a cloud's coordinates are relative to.
enum class CloudFrame : std::uint8_t { Unknown, Camera, Table, RobotBase };

/// Frames by their numbers, with both ends included.
struct FrameRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  bool operator==(const FrameRange&) const = default;
};

/// What was known when a cloud was scanned, in the coordinates of its points. What is empty is unknown, as
/// all of it is for a stranger's cloud.
struct CloudFacts {
  CloudFrame frame = CloudFrame::Unknown;
  /// The unit direction from the part toward the side that it was seen from.
  std::optional<Eigen::Vector3d> up;
  /// What the part stands on, with its normal up. It is still known after its points were removed.
  std::optional<Eigen::Hyperplane<double, 3>> table;
  bool table_removed = false;
  std::string rig_hash;
  /// Whether the scan ran to its end.
  std::optional<bool> complete;
  /// Frames that gave no profile, and so left gaps.
  std::uint64_t lost_frame_count = 0;
  /// Where they are, in order. When there are very many, a range also spans good frames.
  std::vector<FrameRange> lost_frames;
  /// Space-time analysis placed its points, so its edges do not curl.
  bool space_time = false;
};

/// Points with optional attributes, and a mesh when it has faces. Each attribute is empty or has one
/// entry for each point.
struct PointCloud {
  std::vector<Eigen::Vector3f> points_mm;
  std::vector<Eigen::Vector3f> normals;
  std::vector<Rgb> colours;
  std::vector<float> intensity;
  std::vector<float> confidence;  ///< From 0 to 1.
  std::vector<float> deviation_mm;
  std::vector<GridIndex> grid;
  std::vector<Eigen::Vector3f> viewpoints_mm;  ///< The camera that saw each point.
  std::vector<Triangle> faces;                 ///< Counter-clockwise seen from outside.

  /// Points, viewpoints and facts are relative to this, so that floats keep their precision far from zero.
  Eigen::Vector3d origin_mm = Eigen::Vector3d::Zero();
  CloudFacts facts;

  [[nodiscard]] std::size_t size() const { return points_mm.size(); }
  [[nodiscard]] bool empty() const { return points_mm.empty(); }
  /// A point in true coordinates.
  [[nodiscard]] Eigen::Vector3d place_mm(std::size_t i) const {
    return origin_mm + points_mm[i].cast<double>();
  }
};

}  // namespace sheetlight
