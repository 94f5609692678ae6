#pragma once

#include <span>
#include <vector>

#include "core/base/files.hpp"
#include "core/cloud/point_cloud.hpp"
#include "core/profile_tools/tool.hpp"

namespace sheetlight {

/// A cloud as a row of profiles, seen from above. Where the cloud has rows square to the direction, as a scan
/// and a height map have, each is a section. Otherwise they are slices just thick enough to be whole. A
/// stretch that holds no points is an empty section. Any number of threads may read it.
class Sections {
 public:
  /// `origin_mm` is added to the cloud's own. With `upward_only`, points whose normals face away are left
  /// out, as suits points that were spread over a solid. Throws UsageError for a direction that points up.
  Sections(const PointCloud& cloud, const Sectioning& sectioning,
           const Eigen::Vector3d& origin_mm = Eigen::Vector3d::Zero(), bool upward_only = false);
  /// The same for a cloud or a mesh.
  static Sections of(const PointCloud& cloud, const Sectioning& sectioning);

  [[nodiscard]] std::size_t size() const { return cuts_.size(); }
  [[nodiscard]] std::span<const ProfilePoint> points(std::size_t section) const {
    return std::span(points_).subspan(cuts_[section].first, cuts_[section].count);
  }
  /// As ProfileGauge::take() wants them; empty unless a scan with space-time analysis is cut across its
  /// stripe.
  [[nodiscard]] std::span<const float> reaches_mm(std::size_t section) const {
    return reaches_mm_.empty() ? std::span<const float>()
                               : std::span(reaches_mm_).subspan(cuts_[section].first, cuts_[section].count);
  }
  /// Along the direction.
  [[nodiscard]] double position_mm(std::size_t section) const { return cuts_[section].position_mm; }
  /// In true coordinates.
  [[nodiscard]] Eigen::Vector3d place_mm(std::size_t section, double x_mm, double z_mm) const {
    return position_mm(section) * along_ + x_mm * across_ + z_mm * up_;
  }
  [[nodiscard]] const Eigen::Vector3d& along() const { return along_; }
  [[nodiscard]] const Eigen::Vector3d& across() const { return across_; }

 private:
  struct Cut {
    double position_mm = 0;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  Eigen::Vector3d along_;
  Eigen::Vector3d across_;
  Eigen::Vector3d up_;
  std::vector<ProfilePoint> points_;
  std::vector<float> reaches_mm_;
  std::vector<Cut> cuts_;
};

/// A table of one profile, or a cloud's middle section, in the order of x. Throws FileError or InputError.
std::shared_ptr<const std::vector<ProfilePoint>> read_master_profile(const Path& path,
                                                                     const Sectioning& sectioning = {});

}  // namespace sheetlight
