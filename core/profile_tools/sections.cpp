#include "core/profile_tools/sections.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/quantile.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/fitting/tools.hpp"
#include "core/profile_tools/descriptions.hpp"
#include "core/profile_tools/section_edges.hpp"
#include "core/surface/mesh.hpp"

namespace sheetlight {
namespace {

/// A point of the cloud by its distance along the sections.
struct Placed {
  double position_mm;
  float x_mm;
  std::uint32_t index;
};

struct Slice {
  double position_mm;
  std::size_t first;
  std::size_t end;
};

struct Slicing {
  std::vector<Slice> slices;
  double pitch_mm = 0;
  bool rows = false;
};

/// A scan's usual step from one column to the next, along the table; zero for any other cloud.
Eigen::Vector3d stripe_step_mm(const PointCloud& cloud, const Eigen::Vector3d& up) {
  constexpr std::size_t kStride = 7;
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  std::vector<double> lengths_mm;
  for (std::size_t i = 1; i < cloud.grid.size(); i += kStride) {
    if (cloud.grid[i].frame != cloud.grid[i - 1].frame ||
        cloud.grid[i].column != cloud.grid[i - 1].column + 1)
      continue;
    const Eigen::Vector3d step_mm = (cloud.points_mm[i] - cloud.points_mm[i - 1]).cast<double>();
    sum += step_mm.normalized();
    lengths_mm.push_back(step_mm.cross(up).norm());
  }
  return median(std::move(lengths_mm)) * (sum - up * up.dot(sum)).normalized();
}

/// Nothing unless the points fall into rows, each of which is a whole profile.
std::optional<Slicing> rows_of(const std::vector<Placed>& placed) {
  constexpr std::size_t kFewestInRow = 16;
  constexpr double kFlatMm = 1e-4;  // what rounding leaves of one plane
  constexpr double kSparsestRow =
      3;  // its points' spacing over the rows'; an oblique grid's rows are sparser
  if (placed.back().position_mm - placed.front().position_mm < kFlatMm)
    return Slicing{{{placed.front().position_mm, 0, placed.size()}}, 0, true};
  // Between rows lies most of the length, and within them most of the points.
  std::vector<double> gaps_mm;
  for (std::size_t i = 1; i < placed.size(); ++i) {
    if (const double gap = placed[i].position_mm - placed[i - 1].position_mm; gap > kFlatMm)
      gaps_mm.push_back(gap);
  }
  if (gaps_mm.empty()) return std::nullopt;
  std::ranges::sort(gaps_mm);
  // A few long holes must not pass for the pitch.
  gaps_mm.resize(gaps_mm.size() - gaps_mm.size() / 1000 - (gaps_mm.size() > 8 ? 2 : 0));
  double rest_mm = 0;
  for (const double gap : gaps_mm) rest_mm += gap / 2;
  const double pitch_mm = *std::ranges::find_if(gaps_mm, [&](double gap) { return (rest_mm -= gap) <= 0; });

  Slicing slicing{{}, pitch_mm, true};
  std::vector<double> counts;
  std::vector<double> spacings_mm;
  for (std::size_t first = 0, i = 1; i <= placed.size(); ++i) {
    if (i < placed.size() && placed[i].position_mm - placed[i - 1].position_mm < pitch_mm / 2) continue;
    if (placed[i - 1].position_mm - placed[first].position_mm > 2 * pitch_mm) return std::nullopt;
    const auto [least, most] =
        std::ranges::minmax(std::span(placed).subspan(first, i - first), {}, &Placed::x_mm);
    slicing.slices.push_back({placed[(first + i) / 2].position_mm, first, i});
    counts.push_back(static_cast<double>(i - first));
    spacings_mm.push_back((most.x_mm - least.x_mm) / counts.back());
    first = i;
  }
  if (median(counts) < kFewestInRow || median(spacings_mm) > kSparsestRow * pitch_mm) return std::nullopt;
  return slicing;
}

std::size_t first_from(const std::vector<Placed>& placed, double position_mm) {
  return static_cast<std::size_t>(std::ranges::lower_bound(placed, position_mm, {}, &Placed::position_mm) -
                                  placed.begin());
}

/// The least thickness at which a slice shows nearly all that one three times as thick does.
double whole_thickness_mm(const std::vector<Placed>& placed) {
  constexpr double kWholeShare = 0.97;
  constexpr double kCellInSpacings = 2;
  constexpr int kTrials = 7;
  const auto [least, most] = std::ranges::minmax(placed, {}, &Placed::x_mm);
  const double length_mm = placed.back().position_mm - placed.front().position_mm;
  const double width_mm = std::max<double>(most.x_mm - least.x_mm, 1e-6);
  const double spacing_mm = std::sqrt(length_mm * width_mm / static_cast<double>(placed.size()));
  const auto cells_shown = [&](double middle_mm, double thickness_mm) {
    std::vector<std::int64_t> cells;
    for (std::size_t i = first_from(placed, middle_mm - thickness_mm / 2);
         i < placed.size() && placed[i].position_mm < middle_mm + thickness_mm / 2; ++i)
      cells.push_back(std::llround(placed[i].x_mm / (kCellInSpacings * spacing_mm)));
    std::ranges::sort(cells);
    return static_cast<double>(std::unique(cells.begin(), cells.end()) - cells.begin());
  };
  double thickness_mm = 0.7 * spacing_mm;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): it grows by a factor.
  for (; thickness_mm < length_mm; thickness_mm *= 1.2) {
    std::vector<double> shares;
    for (int trial = 1; trial <= kTrials; ++trial) {
      const double middle_mm =
          placed[placed.size() * static_cast<std::size_t>(trial) / (kTrials + 1)].position_mm +
          spacing_mm / 3;
      shares.push_back(cells_shown(middle_mm, thickness_mm) /
                       std::max(cells_shown(middle_mm, 3 * thickness_mm), 1.0));
    }
    if (quantile(shares, 0.3) >= kWholeShare) break;
  }
  return thickness_mm;
}

/// A scan's columns lie elsewhere at each height, so a slice that is thinner than their pitch misses some
/// levels.
Slicing slices_of(const std::vector<Placed>& placed, double column_pitch_mm) {
  constexpr double kPitchSlack = 1.1;  // for the levels that lie farther from the camera than most
  Slicing slicing{{}, std::max(whole_thickness_mm(placed), kPitchSlack * column_pitch_mm)};
  const double start_mm = placed.front().position_mm;
  for (std::size_t first = 0; first < placed.size();) {
    const double number = std::floor((placed[first].position_mm - start_mm) / slicing.pitch_mm);
    const std::size_t end =
        std::max(first_from(placed, start_mm + (number + 1) * slicing.pitch_mm), first + 1);
    slicing.slices.push_back({start_mm + (number + 0.5) * slicing.pitch_mm, first, end});
    first = end;
  }
  return slicing;
}

}  // namespace

Sections::Sections(const PointCloud& cloud, const Sectioning& sectioning, const Eigen::Vector3d& origin_mm,
                   bool upward_only) {
  constexpr double kLeastUpward = 0.05;  // an upright wall has no height to give
  constexpr double kHoleInPitches = 2.5;
  constexpr double kAlongStripeCosine = 0.99;  // 8 degrees
  const Eigen::Vector3d up = cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
  const Eigen::Vector3d stripe = stripe_step_mm(cloud, up);
  const bool travelled_along_x =
      cloud.facts.frame == CloudFrame::Table && std::abs(stripe.y()) > 2 * std::abs(stripe.x());
  along_ = sectioning.along.value_or(Eigen::Vector3d::Unit(travelled_along_x ? 0 : 1)).normalized();
  if (along_.cross(up).norm() < 0.1) {
    throw UsageError(phrase("the sections would lie flat, and show no heights"),
                     remedy("give {} a direction along the part", setting::kAlong));
  }
  up_ = (up - up.dot(along_) * along_).normalized();
  across_ = fitting::with_largest_positive(along_.cross(up_));
  const Eigen::Vector3d origin = origin_mm + cloud.origin_mm;
  const ObliqueScan oblique{cloud, across_, up_, stripe};
  const bool is_oblique = cloud.facts.space_time && !cloud.viewpoints_mm.empty() &&
                          !cloud.intensity.empty() &&
                          std::abs(stripe.dot(across_)) < kAlongStripeCosine * stripe.norm();

  std::vector<Placed> placed;
  placed.reserve(cloud.size());
  for (std::uint32_t i = 0; i < cloud.size(); ++i) {
    if (upward_only && !cloud.normals.empty() && cloud.normals[i].cast<double>().dot(up_) < kLeastUpward)
      continue;
    const Eigen::Vector3d point = cloud.points_mm[i].cast<double>();
    placed.push_back({along_.dot(point) + along_.dot(origin), static_cast<float>(across_.dot(point)), i});
  }
  if (placed.empty()) return;
  std::ranges::sort(placed, {}, &Placed::position_mm);
  const double column_pitch_mm = std::abs(stripe.dot(along_));
  const std::optional<Slicing> rows = column_pitch_mm > stripe.norm() / 2 ? std::nullopt : rows_of(placed);
  const Slicing slicing = rows ? *rows : slices_of(placed, column_pitch_mm);

  const auto [from_mm, to_mm] = sectioning.stretch_mm.value_or(
      ProfileRange{slicing.slices.front().position_mm, slicing.slices.back().position_mm});
  const double every_mm = std::max(sectioning.every_mm.value_or(0), slicing.pitch_mm);
  double reached_mm = from_mm;
  const auto note_hole = [&](double next_mm) {
    if (next_mm - reached_mm > every_mm + (kHoleInPitches - 1) * slicing.pitch_mm && slicing.pitch_mm > 0)
      cuts_.push_back({(reached_mm + next_mm) / 2, points_.size(), 0});
    reached_mm = next_mm;
  };
  for (const Slice& slice : slicing.slices) {
    if (slice.position_mm < from_mm || slice.position_mm > to_mm) continue;
    if (sectioning.every_mm && !cuts_.empty() &&
        slice.position_mm - reached_mm < every_mm - slicing.pitch_mm / 2)
      continue;
    note_hole(slice.position_mm);
    const std::span own = std::span(placed).subspan(slice.first, slice.end - slice.first);
    // A row keeps the order in which it was seen, which is right also where the surface overhangs.
    slicing.rows && !is_oblique ? std::ranges::sort(own, {}, &Placed::index)
                                : std::ranges::sort(own, {}, &Placed::x_mm);
    std::vector<ProfilePoint> points;
    std::vector<std::uint32_t> indices;
    for (const Placed& each : own) {
      const Eigen::Vector3d point = origin + cloud.points_mm[each.index].cast<double>();
      points.push_back(
          {across_.dot(point), up_.dot(point), cloud.intensity.empty() ? 0 : cloud.intensity[each.index]});
      indices.push_back(each.index);
    }
    if (is_oblique) std::ranges::copy(oblique.sharpen(points, indices), std::back_inserter(reaches_mm_));
    cuts_.push_back({slice.position_mm, points_.size(), points.size()});
    points_.insert(points_.end(), points.begin(), points.end());
  }
  note_hole(to_mm);
}

Sections Sections::of(const PointCloud& cloud, const Sectioning& sectioning) {
  constexpr std::size_t kSpreadPoints = 1'000'000;
  if (cloud.faces.empty() || !cloud.grid.empty()) return {cloud, sectioning};
  return {sample_faces(cloud, kSpreadPoints), sectioning, Eigen::Vector3d::Zero(), true};
}

std::shared_ptr<const std::vector<ProfilePoint>> read_master_profile(const Path& path,
                                                                     const Sectioning& sectioning) {
  const PointCloud cloud = read_cloud(path);
  const bool one_profile =
      std::ranges::all_of(cloud.points_mm, [](const Eigen::Vector3f& p) { return p.y() == 0; });
  const Sections sections = Sections::of(cloud, {.along = one_profile ? std::nullopt : sectioning.along});
  std::vector<ProfilePoint> points;
  if (sections.size() > 0)
    std::ranges::copy(sections.points(sections.size() / 2), std::back_inserter(points));
  std::ranges::stable_sort(points, {}, &ProfilePoint::x_mm);
  if (points.size() < 2 || points.front().x_mm == points.back().x_mm)
    throw InputError(phrase("{} holds no profile; give a table headed x,z", path.string()));
  return std::make_shared<const std::vector<ProfilePoint>>(std::move(points));
}

}  // namespace sheetlight
