#include "core/measure/relief/survey.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/quantile.hpp"
#include "core/fitting/tools.hpp"
#include "core/measure/relief/coherence.hpp"
#include "core/measure/relief/extent.hpp"
#include "core/measure/relief/margin.hpp"
#include "core/measure/relief/master_face.hpp"
#include "core/surface/table.hpp"

namespace sheetlight {
namespace {

using fitting::PointList;
using relief::Cells;
using relief::Layer;
using relief::Mask;

constexpr std::size_t kFewestSurveyed = 300;
/// Where a surface turns more than 60 degrees from the view, its points thin out and its edge begins.
constexpr double kLeastFacing = 0.5;
/// Beyond the curl of an edge.
constexpr int kEdgeCells = 2;
/// A part is found, and its master's edges are known, to better than this.
constexpr double kFoundToMm = 1;
/// Of the inliers, to each side, as in every form.
constexpr double kDroppedShare = 0.0015;

/// A point seen along a surface: x and y across the view, z its distance from the surface.
struct LaidPoint {
  Eigen::Vector3f along;
  Eigen::Vector3f place;
  int cell = 0;
};

/// Looks at a surface from one direction.
class SurfaceView {
 public:
  SurfaceView(const SurveyRequest& request, const Eigen::Isometry3d& view_from_cloud, const Master* master)
      : request_(request),
        view_from_cloud_(view_from_cloud),
        master_(master),
        taught_(master != nullptr && !master->sparse && request.master_model) {}

  void add_to(Survey& survey) {
    if (!lay_out()) return;
    const Mask none = map_.raster.none();
    relief::ExtentHints hints{.seeds = none,
                              .designed = none,
                              .expected = none,
                              .whole_view = !request_.place_mm,
                              .shows_table = [this](Eigen::Index cell) { return shows_table(cell); },
                              .margin_cells = kEdgeCells};
    for (const Eigen::Vector3f& point : own_) {
      if (const auto cell = map_.raster.cell_under(point)) hints.seeds(*cell) = true;
    }
    hints.seeds = hints.seeds && map_.on_surface();
    Mask taught = none;
    Mask rim = none;
    if (master_ != nullptr) read_master(taught, hints.designed, rim);
    if (master_ != nullptr && master_->sparse) {
      hints.expected = from_master(relief::anchor_on_surface(request_, map_, hints.seeds));
      hints.designed = hints.designed && !hints.expected;
    }
    const relief::Extent own = own_extent(map_, hints);
    // Wide limits let a feature lie far from the master's, but what the scan shows as face beside it counts.
    const int own_margin_cells =
        std::min(slack_cells(), std::max(map_.raster.cells_in(kFoundToMm), kEdgeCells));
    const Mask extent = (taught && !relief::dilated(hints.designed, slack_cells())) ||
                        (own.cells && !relief::dilated(hints.designed, own_margin_cells));
    if (master_ == nullptr || master_->sparse) survey.guessed_features += own.guessed.size();

    // A gap that opens onto an edge may be a shadow, along which the scan curls.
    const Mask outside = !extent;
    Mask open_gaps = none;
    for (const Cells& gap : relief::regions_of(!map_.seen())) {
      if (relief::meets(gap, outside)) relief::set_cells(open_gaps, gap);
    }
    find_gaps(taught && extent, open_gaps, survey);
    count_blemishes(extent, relief::dilated(open_gaps, kEdgeCells), rim, survey);
  }

 private:
  [[nodiscard]] bool faces_view(const SurfaceModel::Offset& offset) const {
    return view_from_cloud_.linear().row(2).dot(offset.normal) >= kLeastFacing;
  }

  [[nodiscard]] std::optional<Eigen::Vector3f> laid(const SurfaceModel& model,
                                                    const Eigen::Vector3d& point) const {
    const SurfaceModel::Offset offset = model.offset_of(point);
    if (!faces_view(offset)) return std::nullopt;
    const Eigen::Vector3d seen = view_from_cloud_.linear() * point + view_from_cloud_.translation();
    return Eigen::Vector3d(seen.x(), seen.y(), offset.distance_mm).cast<float>();
  }

  [[nodiscard]] bool in_band(const Eigen::Vector3f& along) const {
    return std::abs(along.z()) <= request_.model.band_mm;
  }

  [[nodiscard]] int slack_cells() const {
    return master_ == nullptr ? 0 : std::max(map_.raster.cells_in(master_->tolerance_mm), kEdgeCells);
  }

  [[nodiscard]] PointList laid_in_band(Points points) const {
    PointList level;
    level.reserve(points.size());
    for (const Eigen::Vector3f& point : points) {
      const auto along = laid(request_.model, point.cast<double>());
      if (along && in_band(*along)) level.push_back(*along);
    }
    return level;
  }

  /// Around all that may belong to the surface.
  [[nodiscard]] Eigen::AlignedBox2d reach_of_surface() const {
    if (taught_) {
      Eigen::AlignedBox2d box = relief::bulk_of(own_);
      for (Eigen::Index cell = 0; cell < learnt_.face.size(); ++cell) {
        if (learnt_.face(cell)) box.extend(master_->raster.centre_mm(cell));
      }
      const Eigen::Vector2d slack = Eigen::Vector2d::Constant(master_->tolerance_mm);
      if (request_.place_mm) return {box.min() - slack, box.max() + slack};
    }
    PointList along;
    for (const Eigen::Vector3f& point : request_.cloud.points_mm) {
      const auto each = laid(request_.model, point.cast<double>());
      if (each && (!request_.place_mm || in_band(*each))) along.push_back(*each);
    }
    Eigen::AlignedBox2d box = relief::bulk_of(along);
    if (master_ != nullptr)
      box.extend(master_->raster.corner_mm).extend(master_->raster.centre_mm(master_->heights_mm.size() - 1));
    return box;
  }

  /// False when too little of the surface faces this way.
  bool lay_out() {
    constexpr double kBorderCells = 12;  // room to close cuts without meeting the raster's edge
    own_ = laid_in_band(request_.surface);
    if (own_.size() < kFewestSurveyed) return false;
    map_.band_mm = request_.model.band_mm;
    map_.raster.cell_mm = relief::gapless_cell_mm(own_);
    if (master_ != nullptr) learnt_ = relief::master_face_of(request_, map_);
    const Eigen::AlignedBox2d box = reach_of_surface();
    const Eigen::Vector2d border = Eigen::Vector2d::Constant(kBorderCells * map_.raster.cell_mm + 2);
    map_.raster = relief::Raster::over({box.min() - border, box.max() + border}, map_.raster.cell_mm);
    const Eigen::Matrix3f turn = view_from_cloud_.linear().cast<float>();
    const Eigen::Vector3f shift_mm = view_from_cloud_.translation().cast<float>();
    points_.reserve(request_.cloud.size());
    for (const Eigen::Vector3f& point : request_.cloud.points_mm) {
      const Eigen::Vector3f seen = turn * point + shift_mm;
      const auto cell = map_.raster.cell_under(seen);
      if (!cell) continue;
      const SurfaceModel::Offset offset = request_.model.offset_of(point.cast<double>());
      if (faces_view(offset))
        points_.push_back(
            {{seen.x(), seen.y(), static_cast<float>(offset.distance_mm)}, point, static_cast<int>(*cell)});
    }
    drop_far_side();
    map_.distances_mm = relief::median_heights(map_.raster, along_of(points_));
    return true;
  }

  static PointList along_of(const std::vector<LaidPoint>& points) {
    PointList along(points.size());
    std::ranges::transform(points, along.begin(), &LaidPoint::along);
    return along;
  }

  /// A part that was scanned all round shows its far side through the surface. No blemish does: it takes the
  /// surface's place.
  void drop_far_side() {
    constexpr int kWideCells = 3;
    constexpr double kThinnestShare = 0.1;
    Layer own = Layer::Zero(map_.raster.columns, map_.raster.rows);
    std::array sides{own, own};
    for (const LaidPoint& point : points_)
      ++(in_band(point.along) ? own : sides[point.along.z() > 0 ? 1 : 0])(point.cell);
    for (const float side : {-1.F, 1.F}) {
      const Layer& others = sides[side > 0 ? 1 : 0];
      const Mask doubled = relief::eroded(own > 0 && 4 * others >= own, kWideCells);
      if (!doubled.any()) continue;
      std::vector<double> depths_mm;
      for (const LaidPoint& point : points_) {
        if (side * point.along.z() > map_.band_mm && doubled(point.cell))
          depths_mm.push_back(side * point.along.z());
      }
      if (depths_mm.empty()) continue;
      const double half_way_mm = quantile_in_place(depths_mm, kThinnestShare) / 2;
      std::erase_if(points_, [&](const LaidPoint& point) { return side * point.along.z() > half_way_mm; });
    }
  }

  bool shows_table(Eigen::Index cell) {
    // An opening that the master does not have is damage, also when it goes right through.
    if (taught_) return false;
    if (!table_cells_) {
      table_cells_ = map_.raster.none();
      const std::optional<Table> table = find_table(request_.cloud);
      for (const LaidPoint& point : table && table->seen() ? std::span(points_) : std::span<LaidPoint>()) {
        if (!in_band(point.along) && std::abs(table->height_of(point.place)) <= table->margin_mm &&
            std::abs(map_.distances_mm(point.cell) - point.along.z()) <= table->margin_mm)
          (*table_cells_)(point.cell) = true;
      }
    }
    return (*table_cells_)(cell);
  }

  [[nodiscard]] Mask from_master(const Mask& theirs) const {
    return relief::resampled(theirs, master_->raster, map_.raster);
  }

  /// Finds where the master has this surface, well within its edges; where it has something else; and the rim
  /// about its edges where nothing stands higher.
  void read_master(Mask& taught, Mask& designed, Mask& rim) const {
    designed = from_master(learnt_.other);
    if (!taught_) return;
    const Mask whole = from_master(learnt_.face);
    taught = relief::eroded(whole, slack_cells());
    rim = relief::dilated(whole, slack_cells()) &&
          !relief::dilated(from_master(learnt_.higher), 2 * slack_cells()) &&
          !from_master(learnt_.shaded && master_->heights_mm == relief::kNothing);
  }

  void find_gaps(const Mask& taught, const Mask& open_gaps, Survey& survey) const {
    if (!taught.any()) return;
    const Mask unseen = taught && !map_.seen();
    survey.seen_share = 1 - static_cast<double>(unseen.count()) / static_cast<double>(taught.count());
    const Mask unexplained = unseen && !(open_gaps && from_master(learnt_.shaded));
    // One empty cell or row may be chance, or a single lost frame.
    for (Eigen::Index cell = 0; cell + map_.raster.columns + 1 < unexplained.size(); ++cell) {
      const Eigen::Index above = cell + map_.raster.columns;
      if (!(unexplained(cell) && unexplained(cell + 1) && unexplained(above) && unexplained(above + 1)))
        continue;
      const Eigen::Vector2d centre = map_.raster.centre_mm(above + 1);
      survey.gap_mm = master_->place_mm(centre, master_->heights_mm(*master_->raster.cell_at(centre)));
      return;
    }
  }

  /// A scan that lifts the edges on one side of a face drops those on the other. Where it drops next to none,
  /// a lower burr can be told from a curl.
  [[nodiscard]] double least_burr_mm(const Mask& face, const Mask& rim) const {
    constexpr std::ptrdiff_t kEdgeCellsPerCurled = 40;  // the ends of a long strip are a larger share
    constexpr double kSharpShare = 0.4;                 // of a curl, for the spikes that any scanner has
    Mask dropped = map_.raster.none();
    for (const LaidPoint& point : points_) {
      if (rim(point.cell) && point.along.z() < -2 * map_.band_mm && point.along.z() > -map_.curl_mm())
        dropped(point.cell) = true;
    }
    const Mask edge = face && !relief::eroded(face, 1);
    const bool sharp =
        (dropped && relief::dilated(edge, kEdgeCells)).count() * kEdgeCellsPerCurled < edge.count();
    return (sharp ? kSharpShare : 1) * map_.curl_mm();
  }

  void count_blemishes(const Mask& extent, const Mask& curled, const Mask& rim, Survey& survey) const {
    const Mask face = taught_ ? from_master(learnt_.face) : map_.raster.none();
    const Mask margin = face && !extent;
    const double burr_mm = least_burr_mm(face, rim);
    std::optional<relief::MasterLevels> levels;
    const auto may_be_chip = [&](const LaidPoint& point) {
      if (!margin(point.cell) || std::abs(point.along.z()) <= std::max(map_.band_mm, map_.curl_mm() / 2))
        return false;
      if (!levels) levels.emplace(*master_);
      return !levels->explain(view_from_cloud_ * point.place.cast<double>(), -point.along.z());
    };
    const auto is_suspect = [&](const Eigen::Vector3f& along, Eigen::Index cell) {
      if (in_band(along)) return false;
      if (!extent(cell)) return rim(cell) && along.z() > burr_mm;
      return !curled(cell) || std::abs(along.z()) > map_.curl_mm();
    };
    Mask near = map_.raster.none();
    for (const LaidPoint& point : points_) {
      if (is_suspect(point.along, point.cell) || may_be_chip(point)) near(point.cell) = true;
    }
    if (!near.any()) return;
    near = relief::dilated(near, 1);
    std::vector<LaidPoint> around;
    for (const LaidPoint& point : points_) {
      if (near(point.cell)) around.push_back(point);
    }
    // Sorted and without repeats, so that neither the points' order nor copies of them matter.
    const auto key = [](const LaidPoint& p) { return std::tuple(p.along.x(), p.along.y(), p.along.z()); };
    std::ranges::sort(around, {}, key);
    around.erase(std::ranges::unique(around, {}, key).begin(), around.end());
    std::vector<std::size_t> suspects;
    std::vector<std::size_t> in_margin;
    for (std::size_t i = 0; i < around.size(); ++i) {
      if (is_suspect(around[i].along, around[i].cell))
        suspects.push_back(i);
      else if (may_be_chip(around[i]))
        in_margin.push_back(i);
    }
    auto groups = relief::coherent_groups(along_of(around), suspects, map_.band_mm);
    const Mask inside = relief::eroded(face, 1);
    for (const auto& group : relief::coherent_groups(along_of(around), in_margin, map_.band_mm)) {
      // The master's outermost cells reach beyond its edge.
      if (std::ranges::none_of(group, [&](std::size_t i) { return inside(around[i].cell); })) continue;
      if (auto floor = relief::floor_of(along_of(around), group, map_.band_mm); !floor.empty())
        groups.push_back(std::move(floor));
    }
    if (groups.empty()) return;

    std::vector<double> distances_mm;
    for (const Eigen::Vector3f& point : own_) distances_mm.push_back(point.z());
    double valley_mm = quantile_in_place(distances_mm, kDroppedShare);
    double peak_mm = quantile_in_place(distances_mm, 1 - kDroppedShare);
    for (std::vector<std::size_t>& group : groups) {
      // The very farthest may be a stray that happens to lie beside it.
      const auto rank = static_cast<std::ptrdiff_t>(std::min<std::size_t>(group.size() / 8, 3));
      std::ranges::nth_element(group, group.begin() + rank, std::greater(),
                               [&](std::size_t i) { return std::abs(around[i].along.z()); });
      const LaidPoint& worst = around[group[rank]];
      survey.blemishes.push_back({worst.place.cast<double>(),
                                  request_.model.offset_of(worst.place.cast<double>()).normal,
                                  worst.along.z()});
      for (const std::size_t i : group) distances_mm.push_back(around[i].along.z());
      for (const std::size_t i : group) survey.blemishes.back().points_mm.push_back(around[i].place);
    }
    for (const Blemish& blemish : survey.blemishes) {
      valley_mm = std::min(valley_mm, blemish.distance_mm);
      peak_mm = std::max(peak_mm, blemish.distance_mm);
    }
    double squares = 0;
    for (const double distance_mm : distances_mm) squares += distance_mm * distance_mm;
    survey.form_mm = std::max(survey.form_mm, peak_mm - valley_mm);
    survey.rms_mm = std::max(survey.rms_mm, std::sqrt(squares / static_cast<double>(distances_mm.size())));
  }

  const SurveyRequest& request_;
  Eigen::Isometry3d view_from_cloud_;
  const Master* master_;
  bool taught_;  // the master shows this surface whole
  relief::MasterFace learnt_;
  PointList own_;
  std::vector<LaidPoint> points_;
  relief::SurfaceMap map_;
  std::optional<Mask> table_cells_;
};

}  // namespace

Survey survey_surface(const SurveyRequest& request) {
  constexpr double kOneSided = 0.4;  // the mean normal of half a ball is 0.5 long
  Survey survey;
  if (request.surface.size() < kFewestSurveyed) return survey;
  Eigen::Vector3d facing = Eigen::Vector3d::Zero();
  double inliers = 0;
  for (const Eigen::Vector3f& point : request.surface) {
    const SurfaceModel::Offset offset = request.model.offset_of(point.cast<double>());
    if (!(std::abs(offset.distance_mm) <= request.model.band_mm)) continue;
    facing += offset.normal;
    ++inliers;
  }
  const auto look = [&](const Eigen::Vector3d& direction) {
    Eigen::Isometry3d view_from_cloud = Eigen::Isometry3d::Identity();
    view_from_cloud.linear() = fitting::frame_about(direction);
    SurfaceView(request, view_from_cloud, nullptr).add_to(survey);
  };
  if (facing.norm() < kOneSided * inliers) {
    for (int side = 0; side < 6; ++side) look((side < 3 ? 1.0 : -1.0) * Eigen::Vector3d::Unit(side % 3));
  } else if (request.master != nullptr && request.master->up.dot(facing.normalized()) > kLeastFacing + 0.1) {
    SurfaceView(request, request.master->map_from_plan(), request.master).add_to(survey);
  } else {
    look(facing.normalized());
  }
  return survey;
}

}  // namespace sheetlight
