#include "core/scan/scan_output.hpp"

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"

namespace sheetlight {
namespace {

/// Enough to give every core a block to encode.
constexpr std::size_t kPiecePoints = 1 << 18;

/// The part of a growing scan that existed at one moment.
struct Snapshot {
  explicit Snapshot(const ScanCloud& scan) : facts(scan.facts()) {
    const std::size_t half = scan.point_count() / 2;
    profile_count = scan.visit(0, [&](const Profile& profile) {
      if (outline.points <= half) middle_origin_mm = profile.origin_mm;
      outline.points += profile.points.size();
      outline.far = outline.far || !profile.origin_mm.isZero(0);
      outline.last_frame = std::max(outline.last_frame, profile.frame);
      coloured = coloured || profile.coloured;
    });
  }

  /// Makes `cloud` an empty piece of the scan around `origin_mm`, and keeps its memory.
  void begin(PointCloud& cloud, const Eigen::Vector3d& origin_mm) const {
    resize(cloud, 0);
    cloud.origin_mm.setZero();
    cloud.facts = facts;
    rebase(cloud, origin_mm);
  }

  void resize(PointCloud& cloud, std::size_t count) const {
    cloud.points_mm.resize(count);
    cloud.intensity.resize(count);
    cloud.confidence.resize(count);
    cloud.grid.resize(count);
    cloud.viewpoints_mm.resize(count);
    if (coloured) cloud.colours.resize(count);
  }

  CloudFacts facts;
  CloudOutline outline;
  std::size_t profile_count = 0;
  Eigen::Vector3d middle_origin_mm = Eigen::Vector3d::Zero();
  bool coloured = false;
};

void copy_profile(const Profile& profile, PointCloud& cloud, std::size_t at) {
  const Eigen::Vector3d shift_mm = profile.origin_mm - cloud.origin_mm;
  const Eigen::Vector3f viewpoint_mm =
      (profile.pose.cloud_from_camera.translation() - cloud.origin_mm).cast<float>();
  for (const ScanPoint& point : profile.points) {
    cloud.points_mm[at] = (Eigen::Vector3d(point.x_mm, point.y_mm, point.z_mm) + shift_mm).cast<float>();
    cloud.intensity[at] = point.intensity;
    cloud.confidence[at] = static_cast<float>(point.confidence) / 255;
    cloud.grid[at] = {profile.frame, point.column, profile.laser};
    cloud.viewpoints_mm[at] = viewpoint_mm;
    if (!cloud.colours.empty()) cloud.colours[at] = point.colour;
    ++at;
  }
}

}  // namespace

PointCloud to_point_cloud(const ScanCloud& scan) {
  const Snapshot snapshot(scan);
  PointCloud cloud;
  snapshot.begin(cloud, snapshot.middle_origin_mm);
  snapshot.resize(cloud, snapshot.outline.points);
  std::size_t filled = 0;
  const auto copy = [&](const Profile& profile) {
    copy_profile(profile, cloud, filled);
    filled += profile.points.size();
  };
  scan.visit(0, copy, snapshot.profile_count);
  return cloud;
}

std::size_t write_scan(const Path& path, const ScanCloud& scan, const WriteOptions& options,
                       const Progress& progress) {
  const Snapshot snapshot(scan);
  CloudWriter writer(path, snapshot.outline, options);
  PointCloud piece{.facts = snapshot.facts};
  std::size_t written = 0;
  const auto add = [&](const Profile& profile) {
    if (piece.size() >= kPiecePoints || (!piece.empty() && piece.origin_mm != profile.origin_mm)) {
      writer.write(piece, progress.silent());
      written += piece.size();
      piece.points_mm.clear();
      progress.report(phrase("Writing"),
                      static_cast<double>(written) / static_cast<double>(snapshot.outline.points));
    }
    if (piece.empty()) snapshot.begin(piece, profile.origin_mm);
    const std::size_t filled = piece.size();
    snapshot.resize(piece, filled + profile.points.size());
    copy_profile(profile, piece, filled);
  };
  scan.visit(0, add, snapshot.profile_count);
  writer.write(piece, progress.silent());
  progress.report(phrase("Writing"), 1);
  writer.commit();
  return snapshot.outline.points;
}

}  // namespace sheetlight
