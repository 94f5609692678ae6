#include "core/inspect/unseen.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/measure_kind.hpp"
#include "core/measure/relief/master.hpp"

namespace sheetlight {
namespace {

/// Whether the scan shows next to nothing above or below a place.
bool is_unseen(const PointCloud& cloud, const Eigen::Vector3d& place_mm, const Eigen::Vector3d& up) {
  constexpr double kAroundMm = 5;
  constexpr std::ptrdiff_t kCellsAcross = 10;
  const Eigen::Matrix3d frame = fitting::frame_about(up.normalized());
  const Eigen::Vector2d corner = Eigen::Vector2d::Constant(kAroundMm);
  const relief::Raster raster{-corner, 2 * kAroundMm / kCellsAcross, kCellsAcross, kCellsAcross};
  relief::Mask seen = raster.none();
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    if (const auto cell = raster.cell_at(frame.topRows<2>() * (cloud.place_mm(i) - place_mm)))
      seen(*cell) = true;
  }
  return 2 * seen.count() < seen.size();
}

/// The first and the last frame that saw anything within the measurement's outlines.
std::optional<FrameRange> frames_over(const PointCloud& cloud, const Measurement& measurement) {
  constexpr double kBeyondOutlineMm = 2.5;  // a face's outline leaves out its margin
  Eigen::AlignedBox3d box;
  for (const Polyline& outline : measurement.outlines_mm) {
    for (const Eigen::Vector3d& point : outline) box.extend(point);
  }
  box = {box.min().array() - kBeyondOutlineMm, box.max().array() + kBeyondOutlineMm};
  std::optional<FrameRange> range;
  for (std::size_t i = 0; i < cloud.grid.size(); ++i) {
    if (!box.contains(cloud.place_mm(i))) continue;
    const std::uint64_t frame = cloud.grid[i].frame;
    range = range ? FrameRange{std::min(range->first, frame), std::max(range->last, frame)}
                  : FrameRange{frame, frame};
  }
  return range;
}

void doubt_lost_frames(const PointCloud& cloud, Measurement& measurement) {
  constexpr std::uint64_t kHidingFrames = 3;  // a narrower gap hides nothing that would count as a blemish
  const std::optional<FrameRange> seen = frames_over(cloud, measurement);
  if (!seen) return;
  FrameRange whole = *seen;
  std::uint64_t lost = 0;
  std::uint64_t longest = 0;
  for (const FrameRange& gap : cloud.facts.lost_frames) {
    // Nothing tells how far a feature reaches into a gap that it borders on.
    if (gap.last + 1 < seen->first || gap.first > seen->last + 1) continue;
    whole = {std::min(whole.first, gap.first), std::max(whole.last, gap.last)};
    lost += gap.last - gap.first + 1;
    longest = std::max(longest, gap.last - gap.first + 1);
  }
  const std::string why = phrase("{} frames were lost over it", lost);
  if (2 * lost > whole.last - whole.first + 1)
    measurement.doubts.push_back({why});
  else if (longest >= kHidingFrames)
    measurement.doubts.push_back({why, {"flatness_mm", "form_mm", "rms_mm"}});
}

}  // namespace

void doubt_unseen(const PointCloud& cloud, const MeasureRequest& request, Measurement& measurement) {
  if (!cloud.faces.empty()) return;
  const Eigen::Vector3d up =
      request.master ? request.master->up : cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
  if (!measurement.ok() && std::ranges::any_of(request.at_mm, [&](const Eigen::Vector3d& place) {
        return is_unseen(cloud, place, up);
      }))
    measurement.doubts.push_back({phrase("its place was mostly not seen")});
  if (measurement.ok() && request.kind->reads_cloud() && !cloud.facts.lost_frames.empty())
    doubt_lost_frames(cloud, measurement);
}

}  // namespace sheetlight
