#include "core/measure/edges/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/measure/edges/flat_face.hpp"
#include "core/measure/edges/outlines.hpp"
#include "core/surface/table.hpp"

namespace sheetlight::edges {
namespace {

using fitting::PointList;
using relief::Mask;

constexpr std::size_t kFewestPartPoints = 200;

/// Where the part reaches farthest toward one side of its box.
struct Support {
  double offset_mm = 0;  ///< Outward from the side's middle.
  double variance_mm2 = 0;
  double doubt_mm = 0;
  /// For a straight side: the sums that give its slope.
  double leverage_mm2 = 0;
  double moment_mm2 = 0;
};

std::optional<Support> support_of(const Caliper& caliper, const Segment& side) {
  constexpr double kFlushSpacings = 1.5;  // readings this near to the outermost are of the same side
  constexpr double kBulgeSpacings = 0.8;  // a side that bulges by more is round
  constexpr std::size_t kFewestForCurve = 3;
  const double spacing_mm = caliper.spacing_mm();
  struct Reading {
    double along_mm;
    EdgeReading edge;
  };
  std::vector<Reading> readings;
  for (const Station& station : stations_of(side, caliper.pitch_mm())) {
    if (const auto edge = caliper.read(station))
      readings.push_back({side.direction().dot(station.place_mm - side.middle), *edge});
  }
  // One reading may be noise, and two neighbours that agree are a tab or a burr.
  std::optional<double> outermost_mm;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const double both_mm = std::min(readings[i - 1].edge.offset_mm, readings[i].edge.offset_mm);
    outermost_mm = std::max(outermost_mm.value_or(both_mm), both_mm);
  }
  if (!outermost_mm) return std::nullopt;
  std::erase_if(readings, [&](const Reading& each) {
    return std::abs(each.edge.offset_mm - *outermost_mm) > kFlushSpacings * spacing_mm;
  });
  // The last of them may have begun to round a corner.
  const std::size_t ends = readings.size() < 3 ? 0 : readings.size() / 10 + 1;
  const std::span<const Reading> kept = std::span(readings).subspan(ends, readings.size() - 2 * ends);

  const auto count = static_cast<double>(kept.size());
  Support support;
  double middle_mm = 0;
  for (const Reading& each : kept) {
    middle_mm += each.along_mm / count;
    support.offset_mm += each.edge.offset_mm / count;
    support.doubt_mm += each.edge.doubt_mm / count;
  }
  fitting::Matrix6d information = fitting::Matrix6d::Zero();
  fitting::Vector6d sums = fitting::Vector6d::Zero();
  for (const Reading& each : kept) {
    const double along_mm = each.along_mm - middle_mm;
    const fitting::Vector6d row(1, along_mm, along_mm * along_mm, 0, 0, 0);
    information += row * row.transpose();
    sums += row * (each.edge.offset_mm - support.offset_mm);
  }
  const fitting::Vector6d curve = fitting::solve(information, sums);
  const double half_mm = (kept.back().along_mm - kept.front().along_mm) / 2;
  if (kept.size() < kFewestForCurve) {
    support.variance_mm2 = spacing_mm * spacing_mm / 12;
    return support;
  }
  std::vector<double> distances_mm;
  for (const Reading& each : kept) {
    const double along_mm = each.along_mm - middle_mm;
    distances_mm.push_back(each.edge.offset_mm - support.offset_mm - curve[0] -
                           along_mm * (curve[1] + along_mm * curve[2]));
  }
  support.variance_mm2 = independent_variance(distances_mm, kFlushSpacings * spacing_mm) / count;
  if (kept.size() == kFewestForCurve) support.variance_mm2 = spacing_mm * spacing_mm / 12;
  const double reach_mm = (readings.back().along_mm - readings.front().along_mm) / 2;
  if (-curve[2] * reach_mm * reach_mm > kBulgeSpacings * spacing_mm) {
    const double top_mm = std::clamp(-curve[1] / (2 * curve[2]), -half_mm, half_mm);
    support.offset_mm += curve[0] + top_mm * (curve[1] + top_mm * curve[2]);
    support.variance_mm2 *= 2;
    return support;
  }
  support.leverage_mm2 = information(1, 1);
  support.moment_mm2 = sums[1];
  support.variance_mm2 += caliper.grid_variance_mm2(
      {side.middle + support.offset_mm * side.outward + middle_mm * side.direction(), side.outward}, half_mm);
  return support;
}

/// Brings each side of a box that lies about the raster's cells onto the part.
void close_onto_part(const Caliper& caliper, double cell_mm, RoundedBox& box, Envelope& envelope) {
  constexpr int kPasses = 4;
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::array<Segment, 4> sides = box.sides();
    fitting::Vector6d step = fitting::Vector6d::Zero();
    Eigen::Vector2d variances_mm2 = Eigen::Vector2d::Zero();
    Eigen::Vector2d doubts_mm = Eigen::Vector2d::Zero();
    double leverage_mm2 = 0;
    double moment_mm2 = 0;
    for (int i = 0; i < 4; ++i) {
      // A sharp tip gives no reading, and is known only as well as the raster shows it.
      const Support support =
          support_of(caliper, sides[i]).value_or(Support{.variance_mm2 = cell_mm * cell_mm / 4});
      step.head<2>() += sides[i].outward * support.offset_mm / 2;
      step[3 + i % 2] += support.offset_mm / 2;
      variances_mm2[i % 2] += support.variance_mm2;
      doubts_mm[i % 2] += std::hypot(support.doubt_mm, caliper.least_doubt_mm());
      envelope.curled |= pass + 1 == kPasses && support.doubt_mm > caliper.spacing_mm() / 4;
      leverage_mm2 += support.leverage_mm2;
      moment_mm2 += support.moment_mm2;
    }
    if (pass + 1 < kPasses && leverage_mm2 > 0) step[2] = -moment_mm2 / leverage_mm2;
    box = box.moved(step);
    envelope.sigma_mm.head<2>() = variances_mm2.cwiseSqrt();
    envelope.bias_mm.head<2>() = doubts_mm;
  }
}

/// The scan in the frame of its table.
class StandingScan {
 public:
  StandingScan(const PointCloud& cloud, const Eigen::Isometry3d& level_from_cloud,
               const std::optional<Table>& table)
      : laid_from_cloud_(level_from_cloud.linear()) {
    for (const Eigen::Vector3f& point : cloud.points_mm)
      laid_.emplace_back((level_from_cloud * point.cast<double>()).cast<float>());
    if (table) {
      constexpr double kTopShare = 0.9;
      constexpr double kLowestShare = 0.4;  // of the part's height, for a part as thin as the table's curl
      std::vector<float> heights_mm;
      for (const Eigen::Vector3f& point : laid_) {
        if (point.z() > table->clearance_mm()) heights_mm.push_back(point.z());
      }
      const double curl_mm = cloud.facts.space_time ? kTableCurlMm / 2 : kTableCurlMm;
      floor_mm_ = std::max(table->clearance_mm(),
                           std::min(curl_mm, kLowestShare * quantile_in_place(heights_mm, kTopShare)));
    }
    above_ = fitting::points_where(laid_, [&](const Eigen::Vector3d& p) { return p.z() > floor_mm_; });
    if (!has_part()) return;
    constexpr double kBorderMm = 20;  // beyond the shadow of most parts
    const Eigen::AlignedBox2d bulk = relief::bulk_of(above_);
    const Eigen::Vector2d border = Eigen::Vector2d::Constant(kBorderMm);
    spacing_mm_ = spacing_of(above_);
    raster_ = relief::Raster::over({bulk.min() - border, bulk.max() + border}, kSpacingsInCell * spacing_mm_);
    heights_mm_ = relief::median_heights(raster_, above_);
    shows_table_ =
        relief::median_heights(raster_, fitting::points_where(laid_, [&](const Eigen::Vector3d& p) {
                                 return p.z() <= floor_mm_;
                               })) > relief::kNothing;
  }

  [[nodiscard]] bool has_part() const { return above_.size() >= kFewestPartPoints; }

  /// False when nothing but strays stands there.
  bool choose_part(const std::optional<Eigen::Vector3d>& place_mm, Envelope& envelope) {
    constexpr double kShadowInHeights = 0.6;  // half of the longest that a part casts on itself
    constexpr std::size_t kFewestCells = 25;
    Mask standing = raster_.none();
    for (const relief::Cells& piece : relief::regions_of(heights_mm_ > relief::kNothing)) {
      if (piece.size() >= kFewestCells) relief::set_cells(standing, piece);
    }
    if (!standing.any()) return false;
    const float tallest_mm = standing.select(heights_mm_, 0).maxCoeff();
    std::vector<relief::Cells> parts = relief::regions_of(
        standing ||
        (relief::dilated(standing, raster_.cells_in(kShadowInHeights * tallest_mm) + 1) && !shows_table_));
    for (relief::Cells& part : parts) std::erase_if(part, [&](Eigen::Index cell) { return !standing(cell); });
    std::erase_if(parts, [](const relief::Cells& part) { return part.empty(); });
    const relief::Cells& chosen = *std::ranges::min_element(parts, {}, [&](const relief::Cells& part) {
      return place_mm ? gap_to(raster_, part, place_mm->head<2>()) : -static_cast<double>(part.size());
    });
    part_ = raster_.none();
    relief::set_cells(part_, chosen);
    envelope.other_parts = parts.size() - 1;
    return true;
  }

  /// The highest level that is more than a spike.
  [[nodiscard]] Level top(double band_mm) const {
    constexpr int kClearOfCurl = 2;  // cells
    const relief::Layer own = part_.select(heights_mm_, relief::kNothing);
    relief::Layer sunk = -relief::dilated(relief::Layer(-own), kClearOfCurl);
    const relief::Layer narrow = -relief::dilated(relief::Layer(-own), 1);
    if (!(sunk.maxCoeff() > narrow.maxCoeff() - 2 * raster_.cell_mm)) sunk = narrow;
    if (sunk.maxCoeff() == relief::kNothing) return {own.maxCoeff(), band_mm};
    const float highest_mm = sunk.maxCoeff();
    std::vector<double> heights_mm;
    for (const Eigen::Vector3f& point : above_) {
      if (const auto cell = raster_.cell_under(point); cell && sunk(*cell) >= highest_mm - band_mm)
        heights_mm.push_back(point.z());
    }
    return level_among(std::move(heights_mm), band_mm).value_or(Level{highest_mm, band_mm});
  }

  [[nodiscard]] RoundedBox outline(const PointCloud& cloud, double band_mm, Envelope& envelope) const {
    RoundedBox box = box_about(border_between(raster_, part_, !part_));
    PointList own = laid_;
    const Mask near = relief::dilated(part_, 2);
    for (Eigen::Vector3f& point : own) {
      if (const auto cell = raster_.cell_under(point); point.z() > floor_mm_ && (!cell || !near(*cell)))
        point.z() = relief::kNothing;
    }
    close_onto_part(Caliper(cloud, own, {raster_, spacing_mm_, band_mm, laid_from_cloud_, floor_mm_}),
                    raster_.cell_mm, box, envelope);
    return box;
  }

  /// Whether the table shows beyond each side of the box.
  [[nodiscard]] bool is_surrounded(const RoundedBox& box) const {
    constexpr int kFewestPoints = 20;
    return std::ranges::all_of(box.sides(), [&](const Segment& side) {
      return std::ranges::count_if(laid_, [&](const Eigen::Vector3f& p) {
               return p.z() <= floor_mm_ && side.distance(p.cast<double>()) > raster_.cell_mm &&
                      std::abs(side.along(p.cast<double>())) < side.half_length;
             }) >= kFewestPoints;
    });
  }

  [[nodiscard]] double lowest_mm() const { return part_.select(heights_mm_, -relief::kNothing).minCoeff(); }

 private:
  Eigen::Matrix3d laid_from_cloud_;
  PointList laid_;
  double floor_mm_ = -1e30;
  PointList above_;
  double spacing_mm_ = 0;
  relief::Raster raster_;
  relief::Layer heights_mm_;
  Mask shows_table_;
  Mask part_;
};

void place_box(const Eigen::Isometry3d& level_from_cloud, RoundedBox box, double base_mm, double top_mm,
               Envelope& envelope) {
  if (box.half_size.x() < box.half_size.y()) {
    box.half_size.reverseInPlace();
    box.turn_rad += std::numbers::pi / 2;
    envelope.sigma_mm.head<2>().reverseInPlace();
    envelope.bias_mm.head<2>().reverseInPlace();
  }
  envelope.size_mm << 2 * box.half_size, top_mm - base_mm;
  envelope.cloud_from_box = level_from_cloud.inverse() *
                            Eigen::Translation3d(box.centre.x(), box.centre.y(), base_mm) *
                            Eigen::AngleAxisd(box.turn_rad, Eigen::Vector3d::UnitZ());
}

/// A mesh's corners lie on its edges.
Envelope envelope_of_mesh(const PointCloud& mesh, const Eigen::Isometry3d& level_from_cloud) {
  PointList laid;
  for (const Eigen::Vector3f& point : mesh.points_mm)
    laid.emplace_back((level_from_cloud * point.cast<double>()).cast<float>());
  const auto [lowest, highest] =
      std::ranges::minmax(laid, {}, [](const Eigen::Vector3f& p) { return p.z(); });
  Envelope envelope{.on_table = true};
  place_box(level_from_cloud, box_about(laid), lowest.z(), highest.z(), envelope);
  return envelope;
}

}  // namespace

Envelope measure_envelope(const PointCloud& cloud, const std::optional<Eigen::Vector3d>& place_mm) {
  constexpr double kLeastBandMm = 2e-3;  // for points without noise
  constexpr std::size_t kPlanePoints = 20'000;
  std::optional<Table> table = find_table(cloud);
  const PlaneFit face = fit_plane(fitting::sample_of(cloud.points_mm, kPlanePoints));
  const Eigen::Vector3d up =
      table ? Eigen::Vector3d(table->plane_mm.normal()) : cloud.facts.up.value_or(Eigen::Vector3d::UnitZ());
  Eigen::Isometry3d level_from_cloud = Eigen::Isometry3d::Identity();
  level_from_cloud.linear() = fitting::frame_about(up);
  if (table) level_from_cloud.translate(-table->centre_mm);
  if (table && table->certainty == TableCertainty::Doubtful) table.reset();
  if (!cloud.faces.empty() && !(table && table->seen())) return envelope_of_mesh(cloud, level_from_cloud);

  Envelope envelope{.on_table = table.has_value()};
  StandingScan scan(cloud, level_from_cloud, table);
  if (!scan.has_part() ||
      !scan.choose_part(place_mm ? std::optional(level_from_cloud * *place_mm) : std::nullopt, envelope))
    return {phrase("nothing stands on the table")};
  const double band_mm = std::max(face.ok() ? face.band_mm : table ? table->margin_mm : 0, kLeastBandMm);
  const RoundedBox box = scan.outline(cloud, band_mm, envelope);
  const Level top = scan.top(band_mm);
  // The table is known about as well as the top.
  envelope.sigma_mm.z() = table ? std::numbers::sqrt2 * top.sigma_mm : band_mm;
  envelope.cut_by_view = table && table->seen() && !scan.is_surrounded(box);
  place_box(level_from_cloud, box, table ? 0 : scan.lowest_mm(), top.height_mm, envelope);
  return envelope;
}

}  // namespace sheetlight::edges
