#include <map>
#include <set>

#include "calibration/boards/board_map.hpp"
#include "calibration/solve/bundle/model_choice.hpp"
#include "calibration/solve/bundle/parts.hpp"
#include "calibration/solve/bundle/statistics.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

std::string camera_need() { return phrase("capture the board in ten or more tilted poses"); }

/// The commonest picture size, no distortion, and the focal length for which each board's axes are square
/// and equally long. Views without tilt say nothing of it, and leave that of a normal lens.
Camera rough_camera(const Observations& observations) {
  std::map<std::pair<int, int>, int> sizes;
  for (const View& view : observations.views) ++sizes[{view.board.width, view.board.height}];
  const auto [width, height] =
      std::ranges::max_element(sizes, {}, [](auto& entry) { return entry.second; })->first;
  Camera camera{.width = width, .height = height, .cx = (width - 1) / 2.0, .cy = (height - 1) / 2.0};
  const double side = std::max(width, height);
  std::vector<double> lengths;
  for (const View& view : observations.views) {
    const auto map = BoardMap::fit(observations.board, view.board);
    if (!map || view.board.width != width) continue;
    Eigen::Matrix3d h = map->pixel_from_board();
    h.row(0) = (h.row(0) - camera.cx * h.row(2)) / side;
    h.row(1) = (h.row(1) - camera.cy * h.row(2)) / side;
    h /= h.topLeftCorner<2, 2>().norm();
    const Eigen::Vector2d x = h.block<2, 1>(0, 0);
    const Eigen::Vector2d y = h.block<2, 1>(0, 1);
    const Eigen::Vector2d shear(2 * x.dot(y), x.squaredNorm() - y.squaredNorm());
    const Eigen::Vector2d taper(2 * h(2, 0) * h(2, 1), h(2, 0) * h(2, 0) - h(2, 1) * h(2, 1));
    const double length2 = -shear.squaredNorm() / shear.dot(taper);
    if (shear.norm() > 0.01 && length2 > 0.01 && length2 < 1e4) lengths.push_back(std::sqrt(length2));
  }
  camera.fx = camera.fy = side * (lengths.empty() ? 1.2 : median(lengths));
  return camera;
}

bool reject_worst_view(Bundle& bundle, Report& report) {
  if (bundle.sights.size() < 4) return false;
  std::vector<double> misses;
  for (const Sight& sight : bundle.sights) {
    std::vector<double> lengths;
    for (const Eigen::Vector2d& residual : residuals_px(sight, bundle.camera))
      lengths.push_back(residual.norm());
    misses.push_back(quantile(lengths, 0.75));
  }
  const auto worst = std::ranges::max_element(misses);
  const double usual = median(misses);
  if (*worst < std::max(4 * usual, 0.4)) return false;
  const auto sight = bundle.sights.begin() + (worst - misses.begin());
  report.rejected.push_back(
      {sight->name, phrase("its points miss by {:.2f} px where other views' miss by {:.2f}; the board "
                           "bent or moved, or the focus changed",
                           *worst, usual)});
  bundle.sights.erase(sight);
  return true;
}

void check_tilt(const Bundle& bundle, Report& report) {
  std::vector<Eigen::Vector3d> normals;
  for (const Sight& sight : bundle.sights) normals.push_back(sight.plane().normalized());
  Eigen::Vector3d hinge = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& a : normals) {
    for (const Eigen::Vector3d& b : normals) {
      if (a.cross(b).squaredNorm() > hinge.squaredNorm()) hinge = a.cross(b);
    }
  }
  const double tilt_deg = to_degrees(std::asin(std::min(1.0, hinge.norm())));
  const auto [low, high] = std::ranges::minmax(normals, {}, [&](auto& normal) { return normal.dot(hinge); });
  if (tilt_deg < 15) {
    report.warnings.push_back(
        phrase("the board's tilt changes by only {:.0f} degrees, which leaves the focal length poorly "
               "known; add views tilted about 30 degrees left, right, up and down",
               tilt_deg));
  } else if ((high - low).dot(hinge.normalized()) < to_radians(5)) {
    report.warnings.push_back(phrase(
        "the board tilts about one axis only, which fixes the camera poorly; add views tilted the other way"));
  }
}

void check_coverage(const Bundle& bundle, Report& report) {
  constexpr int kCells = 6;
  const Camera& camera = bundle.camera;
  std::set<std::pair<int, int>> covered;
  for (const Sight& sight : bundle.sights) {
    for (const Eigen::Vector2d& pixel : sight.pixels) {
      covered.emplace(static_cast<int>(kCells * pixel.x() / camera.width),
                      static_cast<int>(kCells * pixel.y() / camera.height));
    }
  }
  const bool folds = !camera.unproject({0, 0}) || !camera.unproject({camera.width - 1, 0}) ||
                     !camera.unproject({0, camera.height - 1}) ||
                     !camera.unproject({camera.width - 1, camera.height - 1});
  const std::size_t percent = 100 * covered.size() / kCells / kCells;
  if (percent < 40) {
    report.warnings.push_back(
        phrase("the board covered only {}% of the picture; add views near its edges and corners", percent));
  } else if (folds && camera.lens != LensModel::Fisheye) {  // whose corners often see nothing
    report.warnings.push_back(phrase(
        "the lens model does not hold in the picture's corners, where scans will have no points; add views "
        "with the board in each corner"));
  }
}

void check_perspective(const Bundle& bundle, Report& report) {
  constexpr double kLongestLens = 15;  // in sides of the picture, which is a view of 4 degrees
  if (bundle.camera.fx > kLongestLens * std::max(bundle.camera.width, bundle.camera.height)) {
    report.warnings.push_back(phrase(
        "the pictures have next to no perspective, as through a telecentric lens, so the focal length and all distances are a guess; "
        "calibrate such a rig from blocks of known height and a scale"));
  }
}

}  // namespace

std::string add_camera(Bundle& bundle, const Observations& observations, std::optional<LensModel> lens,
                       Report& report, const Progress& progress) {
  if (!observations.views.empty()) bundle.camera = rough_camera(observations);
  bundle.camera_guess = bundle.camera;
  for (auto& [view, sight] : sights_of(observations, bundle.camera, report.rejected))
    bundle.add(std::move(sight));
  if (bundle.sights.size() < 2) return too_few_views(bundle.sights.size(), report, camera_need());
  bool solved = choose_camera(bundle, lens, progress);
  while (solved && reject_worst_view(bundle, report)) solved = settle(bundle, progress);
  if (solved) return {};
  return phrase("no camera explains these views; check the board, and {}", camera_need());
}

void check_imported_camera(const Bundle& bundle, Report& report, const Progress& progress) {
  constexpr std::size_t kFewestViews = 4;
  constexpr double kLeastShare = 0.03;  // careful calibrations of one camera differ by half of this
  constexpr double kSigmas = 5;
  if (bundle.sights.size() < kFewestViews) return;
  Bundle freed = points_alone(bundle);
  freed.camera_guess = bundle.camera;
  if (!settle(freed, progress.silent())) return;
  const double sigma_px = std::sqrt(analyse(freed).camera.covariance(0, 0));
  if (std::abs(freed.camera.fx - bundle.camera.fx) <
      std::max(kLeastShare * bundle.camera.fx, kSigmas * sigma_px))
    return;
  report.warnings.push_back(
      phrase("these boards give a focal length of {:.0f} +/- {:.0f} px, but the rig has {:.0f}; run {}",
             freed.camera.fx, sigma_px, bundle.camera.fx, task::kCalibrateCamera));
}

void check_distance(double distance_mm, Report& report) {
  constexpr double kNearestMm = 10;  // nearer than any lens focuses, but for a microscope's
  if (distance_mm >= kNearestMm) return;
  report.warnings.push_back(
      phrase("the pattern comes out {:.2f} mm from the camera; give its size in mm, not in metres or inches",
             distance_mm));
}

void check_camera(const Bundle& bundle, Report& report) {
  if (bundle.sights.size() < 8) {
    report.warnings.push_back(
        phrase("the camera has only {} views; {}", bundle.sights.size(), camera_need()));
  }
  check_perspective(bundle, report);
  check_tilt(bundle, report);
  check_coverage(bundle, report);
}

}  // namespace sheetlight::calibration
