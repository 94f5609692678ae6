#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "core/base/parallel.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"
#include "core/surface/meshing/repair.hpp"
#include "core/surface/points/sampling.hpp"
#include "core/surface/surface_settings.hpp"

namespace sheetlight {
namespace {

constexpr int kBandColumns = 32;

/// The points of one profile, by their numbers.
using GridRow = std::span<const std::uint32_t>;

/// The points in the order of laser, frame and column, with only the surest of those that share all three.
std::vector<std::uint32_t> grid_order(const PointCloud& cloud) {
  const auto cell_of = [&](std::uint32_t i) {
    const GridIndex& cell = cloud.grid[i];
    return std::tuple(cell.laser, cell.frame, cell.column);
  };
  std::vector<std::uint32_t> order(cloud.size());
  std::iota(order.begin(), order.end(), 0U);
  if (!std::ranges::is_sorted(order, {}, cell_of)) std::ranges::stable_sort(order, {}, cell_of);
  std::size_t kept = 0;
  for (const std::uint32_t i : order) {
    if (kept == 0 || cell_of(order[kept - 1]) != cell_of(i)) {
      order[kept++] = i;
    } else if (!cloud.confidence.empty() && cloud.confidence[i] > cloud.confidence[order[kept - 1]]) {
      order[kept - 1] = i;
    }
  }
  order.resize(kept);
  return order;
}

/// Meshes what one laser saw in one scan.
class Stitcher {
 public:
  Stitcher(const PointCloud& cloud, std::vector<GridRow> profiles, double max_edge_mm)
      : cloud_(cloud), profiles_(std::move(profiles)), max_edge_mm_(static_cast<float>(max_edge_mm)) {
    measure_steps();
  }

  [[nodiscard]] std::vector<Triangle> faces(const Progress& progress) const {
    const std::size_t count = profiles_.size();
    std::vector<std::vector<Triangle>> strips(count);
    parallel_ranges(count, 16, [&](std::size_t begin, std::size_t end) {
      progress.report(phrase("Meshing"), static_cast<double>(begin) / static_cast<double>(count));
      for (std::size_t i = begin; i < end; ++i) {
        if (i + 1 < count ? frames_after(i) <= frame_step_ : closes_a_turn()) {
          strips[i] = stitch(profiles_[i], profiles_[(i + 1) % count]);
        }
      }
    });
    std::vector<Triangle> all;
    for (const auto& strip : strips) all.insert(all.end(), strip.begin(), strip.end());
    if (cloud_.viewpoints_mm.empty()) face_outwards(all);
    return all;
  }

 private:
  [[nodiscard]] int column(std::uint32_t i) const { return cloud_.grid[i].column; }
  [[nodiscard]] float distance_mm(std::uint32_t a, std::uint32_t b) const {
    return (cloud_.points_mm[a] - cloud_.points_mm[b]).norm();
  }
  [[nodiscard]] float frames_after(std::size_t i) const {
    return static_cast<float>(cloud_.grid[profiles_[i + 1][0]].frame - cloud_.grid[profiles_[i][0]].frame);
  }
  [[nodiscard]] Eigen::Vector3f normal_of(const Triangle& face) const {
    const Eigen::Vector3f& corner = cloud_.points_mm[face[0]];
    return (cloud_.points_mm[face[1]] - corner).cross(cloud_.points_mm[face[2]] - corner).normalized();
  }

  /// The usual steps between neighbours. That between frames grows with the distance from a turntable's
  /// axis, so it is taken for each band of columns.
  void measure_steps() {
    constexpr std::size_t kProfiles = 200;  // enough for medians
    constexpr double kUsualAlong = 0.75;    // of the steps; the longer ones lie on slopes
    std::vector<float> frames;
    std::vector<float> columns;
    std::vector<float> along_mm;
    std::vector<float> across_mm;
    std::map<int, std::vector<float>> across_by_band_mm;
    for (const std::uint32_t i : spread_indices(profiles_.size() - 1, kProfiles)) {
      frames.push_back(frames_after(i));
      const GridRow own = profiles_[i];
      const GridRow next = profiles_[i + 1];
      for (std::size_t a = 0, b = 0; a + 1 < own.size(); ++a) {
        columns.push_back(static_cast<float>(column(own[a + 1]) - column(own[a])));
        along_mm.push_back(distance_mm(own[a], own[a + 1]) / columns.back());
        while (b + 1 < next.size() && column(next[b]) < column(own[a])) ++b;
        if (column(next[b]) != column(own[a])) continue;
        across_mm.push_back(distance_mm(own[a], next[b]));
        across_by_band_mm[column(own[a]) / kBandColumns].push_back(across_mm.back());
      }
    }
    frame_step_ = median(std::move(frames));
    const auto column_step = static_cast<int>(median(std::move(columns)));
    most_columns_ = column_step <= 1 ? 1 : 5 * column_step / 2;  // more than 1 in a thinned scan
    along_mm_ = quantile(std::move(along_mm), kUsualAlong);
    across_mm_.assign(65536 / kBandColumns, median(std::move(across_mm)));
    for (auto& [band, steps_mm] : across_by_band_mm) {
      across_mm_[band] = std::max(across_mm_[band], median(std::move(steps_mm)));
    }
  }

  /// Whether the camera's next step would have brought it back to where it began.
  [[nodiscard]] bool closes_a_turn() const {
    constexpr float kLeastSteps = 0.1F;  // nearer, the last profile repeats the first
    constexpr float kMostSteps = 1.5F;   // farther, a profile is missing
    if (cloud_.viewpoints_mm.empty() || profiles_.size() < 4) return false;
    const auto camera = [&](std::size_t i) { return cloud_.viewpoints_mm[profiles_[i][0]]; };
    const float step_mm = (camera(1) - camera(0)).norm() * frame_step_ / frames_after(0);
    const float left_mm = (camera(profiles_.size() - 1) - camera(0)).norm();
    const float before_mm = (camera(profiles_.size() - 2) - camera(0)).norm();
    return left_mm > kLeastSteps * step_mm && left_mm < kMostSteps * step_mm && before_mm > left_mm;
  }

  /// `first` and `second` follow each other in one profile, and `apex` is in the other.
  [[nodiscard]] bool bridges_nothing(std::uint32_t first, std::uint32_t second, std::uint32_t apex) const {
    constexpr float kMostAlongSteps = 4.5F;   // a slope of 77 degrees
    constexpr float kMostAcrossSteps = 3.5F;  // a slope of 73 degrees
    constexpr float kAcrossPerAlong = 6;      // in a scan dense along the stripe, noise outgrows the step
    const int span = std::max(column(second), column(apex)) - std::min(column(first), column(apex));
    if (span > most_columns_) return false;
    // A surface that slopes away by 75 degrees stretches a step about fourfold.
    const float along_mm = kMostAlongSteps * along_mm_ * static_cast<float>(span);
    const float across_mm = std::hypot(kMostAcrossSteps * across_mm_[column(apex) / kBandColumns], along_mm);
    const auto within = [&](std::uint32_t a, std::uint32_t b, float limit_mm) {
      return distance_mm(a, b) <= (max_edge_mm_ > 0 ? max_edge_mm_ : limit_mm);
    };
    return within(first, second, std::max(along_mm, across_mm / kAcrossPerAlong)) &&
           within(first, apex, across_mm) && within(second, apex, across_mm);
  }

  [[nodiscard]] std::vector<Triangle> stitch(GridRow left, GridRow right) const {
    std::vector<Triangle> strip;
    for (std::size_t a = 0, b = 0; a + 1 < left.size() || b + 1 < right.size();) {
      const bool on_left =
          b + 1 == right.size() || (a + 1 < left.size() && column(left[a + 1]) <= column(right[b + 1]));
      if (on_left) {
        if (bridges_nothing(left[a], left[a + 1], right[b]))
          strip.push_back({left[a], right[b], left[a + 1]});
        ++a;
      } else {
        if (bridges_nothing(right[b], right[b + 1], left[a]))
          strip.push_back({left[a], right[b], right[b + 1]});
        ++b;
      }
    }
    std::erase_if(strip, [&](const Triangle& face) { return normal_of(face).isZero(); });
    if (!cloud_.viewpoints_mm.empty()) face_the_camera(strip);
    return strip;
  }

  /// The winding reverses where the stripe crosses a turntable's axis, so each stretch decides for itself.
  /// A face that then looks away from the camera is a fold made by noise.
  void face_the_camera(std::vector<Triangle>& strip) const {
    constexpr std::size_t kReach = 40;
    std::vector<double> sums{0};
    for (const Triangle& face : strip) {
      const Eigen::Vector3f to_camera = cloud_.viewpoints_mm[face[0]] - cloud_.points_mm[face[0]];
      sums.push_back(sums.back() + normal_of(face).dot(to_camera.normalized()));
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < strip.size(); ++i) {
      const bool reversed = sums[std::min(i + kReach, strip.size())] < sums[i - std::min(i, kReach)];
      if (reversed != (sums[i + 1] < sums[i])) continue;
      strip[kept++] = reversed ? Triangle{strip[i][0], strip[i][2], strip[i][1]} : strip[i];
    }
    strip.resize(kept);
  }

  void face_outwards(std::vector<Triangle>& faces) const {
    constexpr float kBelowInSizes = 0.05F;  // more than a flat scan's noise
    const Eigen::AlignedBox3f box = robust_bounds(cloud_.points_mm);
    // From a little below the middle, so that a flat scan faces up.
    const Eigen::Vector3f up = cloud_.facts.up.value_or(Eigen::Vector3d::UnitZ()).cast<float>();
    const Eigen::Vector3f inside = box.center() - kBelowInSizes * box.diagonal().norm() * up;
    double outwards = 0;
    for (const Triangle& face : faces) {
      outwards += normal_of(face).dot(cloud_.normals.empty() ? cloud_.points_mm[face[0]] - inside
                                                             : cloud_.normals[face[0]]);
    }
    if (outwards >= 0) return;
    for (Triangle& face : faces) std::swap(face[1], face[2]);
  }

  const PointCloud& cloud_;
  std::vector<GridRow> profiles_;
  float max_edge_mm_;
  float frame_step_ = 1;
  int most_columns_ = 1;
  float along_mm_ = 0;
  std::vector<float> across_mm_;
};

}  // namespace

PointCloud mesh_grid(PointCloud cloud, const GridMeshOptions& options, const Progress& progress) {
  if (cloud.grid.empty()) {
    throw InputError(phrase("the cloud does not say which frame and column saw each point"),
                     remedy("mesh it with {}", setting::kWatertight));
  }
  validate_options(MeshOptions{.grid = options});
  const std::vector<std::uint32_t> order = grid_order(cloud);
  std::vector<std::vector<GridRow>> scans;
  GridIndex last;
  for (auto begin = order.begin(); begin != order.end();) {
    const GridIndex first = cloud.grid[*begin];
    const auto end = std::find_if(begin, order.end(), [&](std::uint32_t i) {
      return cloud.grid[i].frame != first.frame || cloud.grid[i].laser != first.laser;
    });
    if (scans.empty() || first.laser != last.laser || first.frame - last.frame >= kFramesBetweenScans) {
      scans.emplace_back();
    }
    scans.back().emplace_back(begin, end);
    last = first;
    begin = end;
  }
  cloud.faces.clear();
  for (std::vector<GridRow>& profiles : scans) {
    const std::vector<Triangle> faces =
        Stitcher(cloud, std::move(profiles), options.max_edge_mm).faces(progress);
    cloud.faces.insert(cloud.faces.end(), faces.begin(), faces.end());
  }
  // Where the surface folds over, neighbouring strips disagree on its outside.
  drop_bad_faces(cloud);
  return cloud;
}

}  // namespace sheetlight
