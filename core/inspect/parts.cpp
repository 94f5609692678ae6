#include "core/inspect/parts.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/fitting/tools.hpp"
#include "core/inspect/locate.hpp"
#include "core/measure/relief/raster.hpp"

namespace sheetlight {
namespace {

/// Of the largest piece's area. Less is swarf, or a corner of a part that a shadow cuts off.
constexpr double kLeastPieceShare = 0.05;
constexpr std::size_t kFewestPieceCells = 25;
constexpr double kMostPieceCellsAcross = 400;
constexpr int kNoPiece = -1;

/// What stands on the table, seen from above, in pieces that do not touch. Shadows may cut one part into
/// several.
class Pieces {
 public:
  Pieces(const PartAnchor& anchor, const PointCloud& cloud, const std::optional<Table>& table)
      : cloud_(cloud) {
    constexpr double kClearInMargins = 2;  // above the table's noise, and the curl along shadows
    constexpr double kClearMm = 0.3;
    const bool on_table = table && table->seen() && table->certainty != TableCertainty::Disputed;
    view_from_cloud_ =
        fitting::frame_about(on_table ? Eigen::Vector3d(table->plane_mm.normal()) : anchor.up).cast<float>();
    fitting::PointList points = cloud.points_mm;
    for (Eigen::Vector3f& point : points) point = view_from_cloud_ * point;
    const Eigen::AlignedBox2d box = relief::bulk_of(points);
    raster_ = relief::Raster::over(
        box, std::max(relief::gapless_cell_mm(points), box.sizes().maxCoeff() / kMostPieceCellsAcross));
    heights_mm_ = relief::median_heights(raster_, points);
    const double floor_mm = on_table ? table->plane_mm.normal().dot(table->centre_mm) +
                                           kClearInMargins * table->margin_mm + kClearMm
                                     : relief::kNothing;
    const relief::Mask standing = heights_mm_ > static_cast<float>(floor_mm);
    pieces_ = relief::regions_of(relief::dilated(relief::eroded(standing, 1), 2));
    std::ranges::stable_sort(pieces_, std::greater(), &relief::Cells::size);
    std::erase_if(pieces_,
                  [least = pieces_.empty() ? 0 : kLeastPieceShare * static_cast<double>(pieces_[0].size())](
                      const relief::Cells& piece) {
                    return piece.size() < kFewestPieceCells || static_cast<double>(piece.size()) < least;
                  });
    labels_.setConstant(raster_.columns, raster_.rows, kNoPiece);
    for (int piece = 0; piece < count(); ++piece) {
      for (const Eigen::Index cell : pieces_[piece]) labels_(cell) = piece;
    }
    // Only a table shows where the view ends.
    view_edge_ = raster_.none();
    if (on_table && raster_.columns > 2 && raster_.rows > 2) {
      view_edge_.setConstant(true);
      view_edge_.block(1, 1, raster_.columns - 2, raster_.rows - 2) = false;
    }
  }

  [[nodiscard]] int count() const { return static_cast<int>(pieces_.size()); }
  [[nodiscard]] std::size_t area(int piece) const { return pieces_[piece].size(); }
  [[nodiscard]] bool cut_by_view(int piece) const { return relief::meets(pieces_[piece], view_edge_); }

  [[nodiscard]] bool any_cut_by_view() const {
    return std::ranges::any_of(
        pieces_, [this](const relief::Cells& piece) { return relief::meets(piece, view_edge_); });
  }

  /// On it, in true coordinates.
  [[nodiscard]] Eigen::Vector3d middle_mm(int piece) const {
    return place_mm(raster_.centre_mm(pieces_[piece]), top_of(piece));
  }

  /// The pieces that lie mostly within the anchor's bounds.
  [[nodiscard]] std::vector<bool> under(const PartAnchor& anchor, const PartPose& pose) const {
    constexpr double kMostlyShare = 0.6;  // an anchor that straddles two parts covers less of each
    const Eigen::Matrix3d frame = fitting::frame_about(anchor.up);
    Eigen::AlignedBox2d bounds;
    for (const Eigen::Vector3d& point : anchor.points_mm)
      bounds.extend(Eigen::Vector2d(frame.topRows<2>() * point));
    const Eigen::Isometry3d plan_from_scan = pose.scan_from_plan.inverse();
    std::vector<bool> met;
    for (int piece = 0; piece < count(); ++piece) {
      const float top_mm = top_of(piece);
      const auto inside = std::ranges::count_if(pieces_[piece], [&](Eigen::Index cell) {
        return bounds.exteriorDistance(Eigen::Vector2d(
                   frame.topRows<2>() * (plan_from_scan * place_mm(raster_.centre_mm(cell), top_mm)))) <=
               2 * raster_.cell_mm;
      });
      met.push_back(static_cast<double>(inside) >= kMostlyShare * static_cast<double>(area(piece)));
    }
    return met;
  }

  /// The scan without the pieces that are not `kept`.
  [[nodiscard]] PointCloud only(const std::vector<bool>& kept) const {
    std::vector<std::uint8_t> keep(cloud_.size());
    for (std::size_t i = 0; i < keep.size(); ++i) {
      const int piece = piece_at(cloud_.points_mm[i]);
      keep[i] = piece == kNoPiece || kept[piece] ? 1 : 0;
    }
    PointCloud own = cloud_;
    keep_only(own, keep);
    return own;
  }

 private:
  [[nodiscard]] float top_of(int piece) const {
    float top_mm = relief::kNothing;
    for (const Eigen::Index cell : pieces_[piece]) top_mm = std::max(top_mm, heights_mm_(cell));
    return top_mm;
  }

  [[nodiscard]] Eigen::Vector3d place_mm(const Eigen::Vector2d& view_mm, float height_mm) const {
    return cloud_.origin_mm +
           view_from_cloud_.transpose().cast<double>() * Eigen::Vector3d(view_mm.x(), view_mm.y(), height_mm);
  }

  [[nodiscard]] int piece_at(const Eigen::Vector3f& point_mm) const {
    const auto cell = raster_.cell_under(view_from_cloud_ * point_mm);
    return cell ? labels_(*cell) : kNoPiece;
  }

  const PointCloud& cloud_;
  Eigen::Matrix3f view_from_cloud_;
  relief::Raster raster_;
  relief::Layer heights_mm_;
  std::vector<relief::Cells> pieces_;  // the largest first
  Eigen::ArrayXXi labels_;
  relief::Mask view_edge_;
};

double radius_of(const PartAnchor& anchor) {
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : anchor.points_mm) box.extend(point);
  return box.diagonal().norm() / 2;
}

}  // namespace

bool reaches_edge_of_view(const PartAnchor& anchor, const PointCloud& cloud) {
  return Pieces(anchor, cloud, find_table(cloud)).any_cut_by_view();
}

std::vector<FoundPart> find_parts(const PartAnchor& anchor, const PointCloud& cloud,
                                  const Progress& progress) {
  FoundPart whole;
  if (cloud.empty()) return {whole};
  const std::optional<Table> table = find_table(cloud);
  std::optional<Pieces> cut;
  parallel_for(2, [&](std::size_t task) {
    if (task == 0)
      whole.pose = locate_part(anchor, cloud, table, progress);
    else
      cut.emplace(anchor, cloud, table);
  });
  const Pieces& pieces = *cut;
  whole.pose.cut_by_view = pieces.any_cut_by_view();
  if (pieces.count() > 0) whole.place_mm = pieces.middle_mm(0);
  // A designed mesh is one part, however far apart its corners lie.
  if (pieces.count() < 2 || !cloud.faces.empty() ||
      (whole.pose.found && std::ranges::count(pieces.under(anchor, whole.pose), false) == 0))
    return {whole};

  std::vector<FoundPart> parts;
  std::vector<bool> taken(pieces.count());
  for (int first = 0; first < pieces.count(); ++first) {
    if (taken[first]) continue;
    // Its lesser pieces, if a part has several, lie near it.
    std::vector<bool> own(pieces.count());
    for (int piece = first; piece < pieces.count(); ++piece) {
      own[piece] =
          piece == first || (!taken[piece] && 2 * pieces.area(piece) < pieces.area(first) &&
                             (pieces.middle_mm(piece) - pieces.middle_mm(first)).norm() < radius_of(anchor));
    }
    const bool located = whole.pose.found && pieces.under(anchor, whole.pose)[first];
    FoundPart part{located ? whole.pose : locate_part(anchor, pieces.only(own), table, progress),
                   {},
                   pieces.middle_mm(first)};
    part.pose.cut_by_view = pieces.cut_by_view(first);
    if (part.pose.found) own = pieces.under(anchor, part.pose);
    own[first] = true;
    for (int piece = 0; piece < pieces.count(); ++piece) taken[piece] = taken[piece] || own[piece];
    part.cloud = pieces.only(own);
    parts.push_back(std::move(part));
  }
  if (std::ranges::none_of(parts, [](const FoundPart& part) { return part.pose.found; })) return {whole};
  std::ranges::sort(parts, {}, [row_mm = radius_of(anchor)](const FoundPart& part) {
    return std::pair(std::round(part.place_mm->y() / row_mm), part.place_mm->x());
  });
  return parts;
}

}  // namespace sheetlight
