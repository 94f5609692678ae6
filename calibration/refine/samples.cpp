#include "calibration/refine/samples.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kMostPoints = 1'500'000;
constexpr std::size_t kMeasuredPoints = 40'000;
constexpr std::size_t kFewestPoints = 300;

struct Scan {
  std::vector<TablePoint> points;
  std::vector<TablePoint> moving;
  std::vector<float> steps_rad;
};

/// The camera's place in the cloud tells each profile's angle, however the scan was positioned.
Scan read_scan(const ScanCloud& cloud, const Eigen::Vector3f& camera_mm) {
  constexpr float kReach = 0.8F;      // of the camera's distance; farther out lies the room
  constexpr float kDepthCells = 400;  // each is then a few times the noise deep
  const Eigen::Vector2f camera = camera_mm.head<2>().normalized();
  const float reach_mm = kReach * camera_mm.norm();
  const float cell_mm = camera_mm.norm() / kDepthCells;
  const std::size_t stride = cloud.point_count() / kMostPoints + 1;
  const auto ray_cell = [&](const TablePoint& point, std::uint16_t column, float offset) {
    return fitting::cell_of(
        {static_cast<double>(column), (point.seen_mm - camera_mm).norm() / cell_mm + offset, 0}, 1);
  };

  Scan scan;
  std::vector<std::uint16_t> columns;
  std::unordered_map<std::int64_t, std::size_t> visits;
  std::size_t profiles = 0;
  cloud.visit(0, [&](const Profile& profile) {
    if (profiles++ % stride != 0) return;
    const Eigen::Vector2f view =
        profile.pose.cloud_from_camera.translation().head<2>().cast<float>().normalized();
    TablePoint at_table{{0, 0, 0}, {view.dot(camera), view.x() * camera.y() - view.y() * camera.x()}};
    if (!scan.points.empty()) scan.steps_rad.push_back((at_table.turn - scan.points.back().turn).norm());
    for (const ScanPoint& point : profile.points) {
      at_table.seen_mm = at_table.from_cloud(profile.place_mm(point).cast<float>());
      if (!(at_table.seen_mm.head<2>().norm() < reach_mm)) continue;
      scan.points.push_back(at_table);
      columns.push_back(point.column);
      ++visits[ray_cell(at_table, point.column, 0)];
    }
  });

  // The table and the backdrop stay where they are while the part turns.
  for (std::size_t i = 0; i < scan.points.size(); ++i) {
    std::size_t count = 0;
    for (const float offset : {-1.0F, 0.0F, 1.0F}) {
      const auto found = visits.find(ray_cell(scan.points[i], columns[i], offset));
      if (found != visits.end()) count += found->second;
    }
    if (5 * count * stride < 2 * profiles) scan.moving.push_back(scan.points[i]);
  }
  return scan;
}

template <class Measure>
float median_over(const std::array<Scan, 2>& scans, const Measure& measure) {
  std::vector<float> values;
  for (const Scan& scan : scans) {
    for (const TablePoint& point : scan.points) values.push_back(measure(point.seen_mm));
  }
  return median(std::move(values));
}

double share_beyond_axis(const std::array<Scan, 2>& scans, const Eigen::Vector3f& camera_mm) {
  double beyond = 0;
  double total = 0;
  for (const Scan& scan : scans) {
    for (const TablePoint& point : scan.points) {
      const double toward_camera = point.seen_mm.head<2>().dot(camera_mm.head<2>());
      beyond += std::max(0.0, -toward_camera);
      total += std::abs(toward_camera);
    }
  }
  return total > 0 ? beyond / total : 0;
}

/// One mean for each cell, of the first profile to enter it, so that it still has a single angle.
std::vector<TablePoint> thin(const std::vector<TablePoint>& points, float spacing_mm) {
  std::unordered_map<std::int64_t, std::size_t> cells;
  std::vector<TablePoint> means;
  std::vector<float> counts;
  for (const TablePoint& point : points) {
    const auto [cell, fresh] = cells.try_emplace(
        fitting::cell_of(point.to_cloud(point.seen_mm).cast<double>(), spacing_mm), means.size());
    if (fresh) {
      means.push_back(point);
      counts.push_back(1);
    } else if (TablePoint& mean = means[cell->second]; mean.turn == point.turn) {
      mean.seen_mm += (point.seen_mm - mean.seen_mm) / ++counts[cell->second];
    }
  }
  return means;
}

}  // namespace

PartSamples sample_part(const Motion& motion, const ScanCloud& first, const ScanCloud& second) {
  constexpr std::size_t kPointsPerMoving = 6;  // with less that moves, the part is round
  constexpr float kSamplesPerGap = 2.5F;       // a patch then still reaches the next profile
  constexpr float kMostSamplesPerSize = 50;    // bounds the time
  PartSamples part;
  part.camera_mm = motion.table_from_camera().translation().cast<float>();
  if (part.camera_mm.head<2>().norm() < 1e-6F) {
    throw InputError(
        phrase("the camera lies exactly on the turntable's axis; calibrate the turntable with a board"));
  }
  std::array<Scan, 2> scans{read_scan(first, part.camera_mm), read_scan(second, part.camera_mm)};
  // A round part on the axis stands still too, and must then be kept.
  const bool part_moves = std::ranges::all_of(scans, [](const Scan& scan) {
    return scan.moving.size() >= std::max(kFewestPoints, scan.points.size() / kPointsPerMoving);
  });
  for (std::size_t i = 0; i < 2; ++i) {
    if (part_moves) scans[i].points = std::move(scans[i].moving);
    if (scans[i].points.size() >= kFewestPoints) continue;
    throw InputError(
        phrase("the {} scan has only {} points near the turntable; check that its laser's "
               "number is right and that the stripe falls on the part",
               i == 0 ? phrase("first") : phrase("second"), scans[i].points.size()));
  }

  part.middle_z_mm = median_over(scans, [](const Eigen::Vector3f& p) { return p.z(); });
  const Eigen::Vector3f middle(0, 0, part.middle_z_mm);
  part.size_mm =
      std::max(1e-3F, median_over(scans, [&](const Eigen::Vector3f& p) { return (p - middle).norm(); }));
  const float radius_mm = median_over(scans, [](const Eigen::Vector3f& p) { return p.head<2>().norm(); });
  const float gap_mm = radius_mm * std::max(median(scans[0].steps_rad), median(scans[1].steps_rad));
  part.spacing_mm = std::max(gap_mm / kSamplesPerGap, part.size_mm / kMostSamplesPerSize);
  part.beyond_axis_share = share_beyond_axis(scans, part.camera_mm);

  for (std::size_t i = 0; i < 2; ++i) {
    const std::vector<TablePoint>& points = scans[i].points;
    part.scans[i].surface = thin(points, part.spacing_mm);
    const std::size_t stride = points.size() / kMeasuredPoints + 1;
    for (std::size_t j = 0; j < points.size(); j += stride) part.scans[i].points.push_back(points[j]);
  }
  return part;
}

}  // namespace sheetlight::calibration
