#include "core/surface/table.hpp"

#include <numbers>
#include <tuple>

#include "core/base/quantile.hpp"
#include "core/fitting/search.hpp"
#include "core/surface/normals.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/points/strays.hpp"

namespace sheetlight {
namespace {

constexpr std::size_t kTableSamplePoints = 20'000;  // enough to show a table that has a hundredth of them
constexpr std::size_t kGlancePoints = 3000;         // enough to show one that is plain
constexpr int kPlanesTried = 6;                     // a blocky part may have five larger faces
constexpr double kLeastPlaneShare = 0.01;           // a turntable shows only a thin ring
constexpr double kMarginInRms = 4.5;                // leaves three in a million of its points above
// As shares of the cloud's size:
constexpr float kSeedSlab = 0.004F;    // holds a fair piece of a plane whose normal is a little off
constexpr double kLeastMargin = 1e-4;  // for points without noise
constexpr double kMostMargin = 0.015;  // thicker than that, it is no plane
constexpr float kClearReach = 0.02F;   // corners stick out along a diagonal whatever the plane is
// Real rigs put their tables up to 4 mm and a degree or two from where their calibrations say.
constexpr double kStatedSlackMm = 6;
constexpr double kStatedSlackCosine = 0.996;
// As shares of the sample:
constexpr double kNextToNothing = 0.04;     // strays and curled edges
constexpr double kMostBeneath = 0.1;        // the table's own rim, holes and surroundings
constexpr double kMostPlainBeneath = 0.02;  // strays alone
constexpr double kMostBeneathDoubtful = 0.2;
constexpr double kLeastDoubtfulShare = 0.05;  // a smaller face with nothing else to show for it is chance

Table table_of(const fitting::Consensus<fitting::Plane>& fit, const Vectors& points, float size_mm) {
  Table table{.plane_mm = {fit.shape.normal(), fit.shape.origin},
              .margin_mm = std::clamp(fit.band_mm * kMarginInRms / fitting::kBandInRms,
                                      kLeastMargin * size_mm, kMostMargin * size_mm)};
  table.centre_mm = table.plane_mm.projection(fitting::spread_of(fit.inliers(points)).centre);
  return table;
}

/// Finds the planes of a sample one after another, the largest first. Seeding them by normals also finds
/// those that have too few of the points for RANSAC alone.
class PlanePeeler {
 public:
  PlanePeeler(const Vectors& points, float size_mm)
      : points_(points),
        normals_(fit_normals(points, NeighbourIndex(points))),
        rest_(spread_indices(points.size(), points.size())),
        size_mm_(size_mm) {}

  /// Nothing when the largest slab that is left holds no plane.
  std::optional<Table> next() {
    constexpr std::size_t kSeeds = 400;
    constexpr std::size_t kJurors = 4000;
    const float slab_mm = kSeedSlab * size_mm_;
    const auto in_slab = [&](std::uint32_t seed, std::uint32_t i) {
      return std::abs(normals_[seed].dot(points_[i] - points_[seed])) <= slab_mm && agree(seed, i);
    };
    const std::vector<std::uint32_t> jury = spread_indices(rest_.size(), kJurors);
    std::uint32_t best = 0;
    std::ptrdiff_t most = 0;
    for (const std::uint32_t at : spread_indices(rest_.size(), kSeeds)) {
      const auto count =
          std::ranges::count_if(jury, [&](std::uint32_t juror) { return in_slab(rest_[at], rest_[juror]); });
      if (count <= most) continue;
      most = count;
      best = rest_[at];
    }
    Vectors slab;
    Vectors parallel;
    for (const std::uint32_t i : rest_) {
      if (agree(best, i)) parallel.push_back(points_[i]);
      if (in_slab(best, i)) slab.push_back(points_[i]);
    }
    if (slab.size() <= fitting::kFewestPoints ||
        static_cast<double>(slab.size()) < kLeastPlaneShare * static_cast<double>(points_.size())) {
      rest_.clear();
      return std::nullopt;
    }
    fitting::Consensus<fitting::Plane> fit =
        fitting::search_plane(fitting::sample_of(slab, fitting::kSearchPoints));
    if (!fit.failure.empty()) {
      std::erase_if(rest_, [&](std::uint32_t i) { return in_slab(best, i); });
      return std::nullopt;
    }
    fitting::settle(fit, parallel, fit.band_mm);
    Table table = table_of(fit, parallel, size_mm_);
    std::erase_if(rest_,
                  [&](std::uint32_t i) { return std::abs(table.height_of(points_[i])) <= table.margin_mm; });
    return table;
  }

 private:
  [[nodiscard]] bool agree(std::uint32_t a, std::uint32_t b) const {
    constexpr float kLeastCosine = 0.9F;  // 25 degrees, which noisy normals stay within
    return std::abs(normals_[a].dot(normals_[b])) > kLeastCosine;
  }

  const Vectors& points_;
  Vectors normals_;
  std::vector<std::uint32_t> rest_;
  float size_mm_;
};

/// How the rest of a sample lies about a plane, in shares of the sample.
struct Standing {
  double on = 0;
  double above = 0;
  double beneath = 0;
  /// In how many of eight directions the plane reaches out beyond what stands on it.
  int reach = 0;
  bool carries = false;  ///< Whether clearly more lies above than beneath.

  /// One direction may be chance, but a table shows on two sides or round a corner.
  [[nodiscard]] bool surrounds() const { return carries && reach >= 2; }
};

Standing standing_on(const Table& table, const Vectors& points, float size_mm) {
  constexpr double kClearInMargins = 1.5;  // beyond the tail of the plane's own noise
  constexpr std::size_t kFewestAbove = 5;  // fewer may be strays
  Vectors on;
  Vectors above;
  std::size_t beneath = 0;
  for (const Eigen::Vector3f& point : points) {
    const double margins = table.height_of(point) / table.margin_mm;
    if (std::abs(margins) <= 1) on.push_back(point);
    if (margins > kClearInMargins) above.push_back(point);
    if (margins < -kClearInMargins) ++beneath;
  }
  const auto share = [&](std::size_t n) {
    return static_cast<double>(n) / static_cast<double>(points.size());
  };
  Standing standing{.on = share(on.size()), .above = share(above.size()), .beneath = share(beneath)};
  standing.carries = above.size() >= 2 * beneath + kFewestAbove && standing.beneath <= kMostBeneath;

  // The plane's outermost points count for less, since other surfaces cross it too.
  constexpr double kPlaneEnd = 0.95;
  constexpr double kPartEnd = 0.98;
  const Eigen::Vector3f normal = table.plane_mm.normal().cast<float>();
  for (int i = 0; i < 8 && standing.carries; ++i) {
    const Eigen::Vector3f direction =
        Eigen::AngleAxisf(static_cast<float>(i) * std::numbers::pi_v<float> / 4, normal) *
        normal.unitOrthogonal();
    const auto extent_mm = [&](const Vectors& some, double end) {
      std::vector<float> along;
      for (const Eigen::Vector3f& point : some) along.push_back(direction.dot(point));
      return quantile(std::move(along), end);
    };
    if (extent_mm(on, kPlaneEnd) > extent_mm(above, kPartEnd) + kClearReach * size_mm) ++standing.reach;
  }
  return standing;
}

/// Turns the plane towards the part.
Standing face_the_part(Table& table, const PointCloud& sample, float size_mm, const TableOptions& options) {
  const auto turn_to = [&](const Eigen::Vector3d& side) {
    if (side.dot(table.plane_mm.normal()) < 0) table.plane_mm.coeffs() *= -1;
    return standing_on(table, sample.points_mm, size_mm);
  };
  const std::optional<Eigen::Vector3d> told = outward_normal(sample, table.plane_mm, table.margin_mm);
  const Eigen::Vector3d side = told.value_or(fitting::upward(table.plane_mm.normal()));
  const Standing upright = turn_to(side);
  const bool known = told && (!sample.viewpoints_mm.empty() || sample.facts.up);
  if (known || upright.beneath <= upright.above) return upright;
  const Standing hanging = turn_to(-side);
  const bool no_hint = !told && !is_level(side);
  return no_hint || (options.may_hang && hanging.surrounds()) ? hanging : turn_to(side);
}

/// A part comes into view after a scan has begun, but what carries it is there from the first frame.
bool shows_in_first_frame(const Table& table, const PointCloud& cloud) {
  std::size_t on = 0;
  for (std::size_t i = 0; i < cloud.grid.size() && cloud.grid[i].frame == 0; ++i)
    on += std::abs(table.height_of(cloud.points_mm[i])) <= table.margin_mm ? 1 : 0;
  return on >= fitting::kFewestPoints;
}

std::optional<TableCertainty> certainty_of(const Table& table, const Standing& standing,
                                           const PointCloud& cloud) {
  using enum TableCertainty;
  const auto& stated = cloud.facts.table;
  if (stated && stated->normal().dot(table.plane_mm.normal()) > kStatedSlackCosine) {
    // With nothing on it, a plane that is a little high may be a thin part on a table that was not seen.

    if (stated->absDistance(table.centre_mm) <= (table.loaded ? kStatedSlackMm : table.margin_mm))
      return Certain;
  }
  if (standing.surrounds()) return !stated || shows_in_first_frame(table, cloud) ? Likely : Disputed;
  if (standing.on < kLeastDoubtfulShare || standing.beneath > kMostBeneathDoubtful) return std::nullopt;
  return Doubtful;
}

/// The table, if it plainly shows just where the facts say, around the rest and with nothing beneath. That
/// spares the search.
std::optional<Table> table_as_stated(const PointCloud& cloud) {
  constexpr std::size_t kFewestOnTable = 150;  // put its level within a twelfth of the noise
  const Eigen::Hyperplane<double, 3>& stated = *cloud.facts.table;
  const Vectors sample = fitting::sample_of(cloud.points_mm, kGlancePoints);
  const float size_mm = robust_bounds(sample).diagonal().norm();
  const Vectors slab = fitting::points_where(
      sample, [&](const Eigen::Vector3d& point) { return stated.absDistance(point) <= kSeedSlab * size_mm; });
  if (slab.size() < kFewestOnTable) return std::nullopt;
  const fitting::Consensus<fitting::Plane> fit = fitting::search_plane(slab);
  if (!fit.failure.empty() || fit.count < kFewestOnTable) return std::nullopt;
  Table table = table_of(fit, slab, size_mm);
  if (table.plane_mm.normal().dot(stated.normal()) < 0) table.plane_mm.coeffs() *= -1;
  const Standing standing = standing_on(table, sample, size_mm);
  if (table.plane_mm.normal().dot(stated.normal()) <= kStatedSlackCosine ||
      stated.absDistance(table.centre_mm) > table.margin_mm || !standing.surrounds() ||
      standing.beneath > kMostPlainBeneath || standing.above <= kNextToNothing)
    return std::nullopt;
  table.certainty = TableCertainty::Certain;
  table.loaded = true;
  return table;
}

struct TableSearch {
  std::optional<Table> best;
  bool plain = false;  ///< It shows all round the rest with nothing beneath, so no other plane can be surer.
};

TableSearch search_table(const PointCloud& cloud, std::size_t sample_points, int planes,
                         const TableOptions& options) {
  constexpr int kAllRoundReach = 7;         // a shadow may hide one direction
  constexpr double kLeastPlainShare = 0.1;  // enough of a small sample to fit it well
  const PointCloud sample = surface_sample(cloud, sample_points);
  const Eigen::AlignedBox3f box = robust_bounds(sample.points_mm);
  const float size_mm = box.diagonal().norm();
  std::optional<Table> best;
  if (const auto& stated = cloud.facts.table)
    best = Table{*stated, stated->projection(box.center().cast<double>()), 0, TableCertainty::Stated};
  if ((best && cloud.facts.table_removed) || !(size_mm > 0)) return {best};

  PlanePeeler peeler(sample.points_mm, size_mm);
  std::tuple best_rank(best ? best->certainty : TableCertainty::Doubtful, -1, 0.0);
  for (int i = 0; i < planes; ++i) {
    std::optional<Table> table = peeler.next();
    if (!table) continue;
    const Standing standing = face_the_part(*table, sample, size_mm, options);
    table->loaded = standing.surrounds() || (standing.carries && standing.above > kNextToNothing);
    const std::optional<TableCertainty> certainty = certainty_of(*table, standing, cloud);
    if (!certainty) continue;
    table->certainty = *certainty;
    // Of equals, the larger stays.
    const std::tuple rank(*certainty, standing.reach, -std::max(standing.beneath, kNextToNothing));
    if (rank <= best_rank) continue;
    best_rank = rank;
    best = table;
    const bool sure = *certainty == (cloud.facts.table ? TableCertainty::Certain : TableCertainty::Likely);
    if (sure && standing.reach >= kAllRoundReach && standing.on >= kLeastPlainShare &&
        standing.beneath <= kMostPlainBeneath)
      return {best, true};
  }
  return {best};
}

}  // namespace

std::optional<Table> find_table(const PointCloud& cloud, const TableOptions& options) {
  constexpr int kGlancePlanes = 2;  // the part's top may be larger
  if (cloud.size() > kTableSamplePoints) {
    if (cloud.facts.table && !cloud.facts.table_removed && cloud.faces.empty()) {
      if (std::optional<Table> table = table_as_stated(cloud)) return table;
    }
    if (const TableSearch glance = search_table(cloud, kGlancePoints, kGlancePlanes, options); glance.plain)
      return glance.best;
  }
  return search_table(cloud, kTableSamplePoints, kPlanesTried, options).best;
}

}  // namespace sheetlight
