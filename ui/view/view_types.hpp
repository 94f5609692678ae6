#pragma once

#include <QString>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <Eigen/Geometry>

#include "core/cloud/point_cloud.hpp"
#include "ui/widgets/style/theme.hpp"

namespace sheetlight::ui {

/// Bounds the fields in which a place in the view is typed.
inline constexpr double kFarthestTypedMm = 1e7;

/// A cloud that lacks the attribute is drawn grey.
enum class ColourMode { Height, Intensity, Texture, Confidence, Deviation, Plain };

inline bool has_values(const PointCloud& cloud, ColourMode mode) {
  switch (mode) {
    case ColourMode::Intensity: return !cloud.intensity.empty();
    case ColourMode::Texture: return !cloud.colours.empty();
    case ColourMode::Confidence: return !cloud.confidence.empty();
    case ColourMode::Deviation: return !cloud.deviation_mm.empty();
    default: return true;
  }
}

enum class StandardView { Isometric, Top, Front, Right, Back, Left, Bottom };

/// A cloud, or a mesh when it has faces.
struct ShownCloud {
  std::uint64_t id = 0;  ///< The document's ScanId.
  std::shared_ptr<const PointCloud> cloud;
};

struct Pick {
  std::uint64_t id = 0;   ///< The ShownCloud's.
  std::size_t index = 0;  ///< Of the point, or of a corner of the face.
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  /// The click met no surface, but a hole in one. The place is then level with the rim, and `index` is on it.
  bool in_opening = false;
};

/// The view hides what lies on the side to which the unit normal points.
struct SectionPlane {
  Eigen::Vector3d point_mm = Eigen::Vector3d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::UnitY();
};

/// A result drawn over the part: a dot at the anchor, a label that keeps clear of the others, and lines.
struct Annotation {
  Eigen::Vector3d anchor_mm = Eigen::Vector3d::Zero();
  QString text;  ///< Plain, and may have several lines. Empty for no label.
  Colour tint = Colour::Accent;
  /// Polylines, such as a hole's rim or a dimension.
  std::vector<std::vector<Eigen::Vector3d>> lines_mm;
};

}  // namespace sheetlight::ui
