
#include "calibration/solve/bundle/parts.hpp"
#include "core/base/phrase.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

constexpr std::size_t kMostPairedStripes = 40;

std::string sheet_need() {
  return phrase("a sheet needs the stripe on the board in two or more poses, nearer and farther");
}

/// A view's stripe as a line on its board.
struct Segment {
  Sight sight;
  StripeLine stripe;
  std::array<Eigen::Vector3d, 2> rays;
  Eigen::Vector3d board;  // its plane
  double scatter_px = 0;

  [[nodiscard]] Eigen::Vector3d point_mm(int end) const { return rays[end] / board.dot(rays[end]); }

  /// The larger distance of its ends from a line in the picture, in units of the focal length.
  [[nodiscard]] double distance_from(const Eigen::Vector3d& line) const {
    return std::max(std::abs(line.dot(rays[0])), std::abs(line.dot(rays[1]))) / line.head<2>().norm();
  }
};

/// The ends lie one standard deviation to either side of the middle, where two points weigh on a plane
/// exactly as all the pixels do.
bool fit_line(Segment& segment, const Camera& camera) {
  std::vector<Eigen::Vector2d> points;
  for (const Eigen::Vector2d& pixel : segment.stripe.pixels) {
    if (const auto ray = camera.unproject(pixel)) points.emplace_back(ray->head<2>());
  }
  for (int round = 0; round < 4; ++round) {
    if (points.size() < 10) return false;
    const auto count = static_cast<double>(points.size());
    Eigen::Vector2d middle = Eigen::Vector2d::Zero();
    for (const Eigen::Vector2d& point : points) middle += point / count;
    Eigen::Matrix2d spread = Eigen::Matrix2d::Zero();
    for (const Eigen::Vector2d& point : points)
      spread += (point - middle) * (point - middle).transpose() / count;
    const double angle = std::atan2(2 * spread(0, 1), spread(0, 0) - spread(1, 1)) / 2;
    const Eigen::Vector2d along(std::cos(angle), std::sin(angle));
    const Eigen::Vector2d across(-along.y(), along.x());
    const Eigen::Vector2d reach = std::sqrt(along.dot(spread * along)) * along;
    segment.rays = {(middle - reach).homogeneous(), (middle + reach).homogeneous()};
    std::vector<double> misses;
    for (const Eigen::Vector2d& point : points) misses.push_back(std::abs(across.dot(point - middle)));
    const double sigma = kSigmaPerMedian * median(misses) + 1e-3 / camera.fx;
    segment.scatter_px = camera.fx * sigma;
    segment.stripe.sigma_px = std::max(1e-3, segment.scatter_px * std::sqrt(2 / count));
    std::erase_if(points, [&](auto& point) { return std::abs(across.dot(point - middle)) > 3.5 * sigma; });
  }
  segment.stripe.ends_px = {camera.project(segment.rays[0]), camera.project(segment.rays[1])};
  return (segment.stripe.ends_px[1] - segment.stripe.ends_px[0]).norm() > 4 && segment.point_mm(0).z() > 0 &&
         segment.point_mm(1).z() > 0;
}

Eigen::Vector3d plane_through(const std::vector<const Segment*>& segments) {
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Segment* segment : segments) {
    for (const Eigen::Vector3d& ray : segment->rays) {
      normal += ray * ray.transpose();
      sum += ray * segment->board.dot(ray);
    }
  }
  return normal.inverse() * sum;
}

/// Of the planes through two stripes that lie apart in the picture, the one that the others fit best. A
/// stripe that missed the board and fell on the wall stays put in the picture, and so never makes a pair.
std::optional<Eigen::Vector3d> best_plane(const std::vector<Segment>& segments, double tolerance) {
  std::optional<Eigen::Vector3d> best;
  double least = HUGE_VAL;
  const std::size_t stride = 1 + segments.size() / kMostPairedStripes;
  for (std::size_t i = 0; i < segments.size(); i += stride) {
    for (std::size_t j = i + 1; j < segments.size(); ++j) {
      if (segments[j].distance_from(segments[i].rays[0].cross(segments[i].rays[1])) < tolerance) continue;
      const Eigen::Vector3d plane = plane_through({&segments[i], &segments[j]});
      // A sheet that passes this near the lens gives no depth.
      if (!(plane.norm() * segments[i].point_mm(0).z() < 100)) continue;
      double cost = 0;
      for (const Segment& segment : segments) {
        const double miss = segment.distance_from(plane - segment.board) / tolerance;
        cost += std::min(miss * miss, 1 + 0.01 * std::log1p(miss));
      }
      if (cost >= least) continue;
      least = cost;
      best = plane;
    }
  }
  return best;
}

}  // namespace

std::string add_sheet(Bundle& bundle, const Observations& observations, int laser, Report& report) {
  const Camera& camera = bundle.camera;
  // Tolerances are in pixels, of a 2-megapixel camera when this one has more.
  const double pixel = std::max(1.0, std::hypot(camera.width, camera.height) / 2000) / camera.fx;
  const std::size_t pictures = observations.views.size() + observations.rejected.size();
  std::vector<Segment> segments;
  for (auto& [view, sight] : sights_of(observations, camera, report.rejected)) {
    Segment segment{.sight = sight, .stripe = {laser, view->name, view->stripe_px}, .board = sight.plane()};
    if (!fit_line(segment, camera)) {
      report.rejected.push_back(
          {view->name, phrase("too little of the stripe is on the board; aim it across the pattern")});
    } else if (segment.scatter_px > 1.8 * pixel * camera.fx) {
      report.rejected.push_back(
          {view->name,
           phrase(
               "no straight stripe was found; check that the laser is on, in focus and not along an edge of the squares, the board flat, and the rig this camera's")});
    } else {
      segments.push_back(std::move(segment));
    }
  }
  if (segments.size() < 2) return too_few_views(segments.size(), report, sheet_need());

  double tolerance = 3 * pixel;
  std::optional<Eigen::Vector3d> plane = best_plane(segments, tolerance);
  if (!plane) return phrase("the stripe lies on one line in all {} views; {}", segments.size(), sheet_need());
  const auto miss = [&](const Segment& segment) { return segment.distance_from(*plane - segment.board); };
  std::vector<double> misses;
  for (const Segment& segment : segments) misses.push_back(miss(segment));
  std::ranges::sort(misses);
  tolerance = std::max(tolerance, 1.001 * misses[1]);
  for (int round = 0; round < 4; ++round) {
    std::vector<const Segment*> agreeing;
    for (const Segment& segment : segments) {
      if (miss(segment) <= tolerance) agreeing.push_back(&segment);
    }
    if (agreeing.size() < 2) break;
    plane = plane_through(agreeing);
    misses.clear();
    for (const Segment* segment : agreeing) misses.push_back(miss(*segment));
    tolerance = std::max((agreeing.size() < 5 ? 3 : 1) * pixel, 6 * median(misses));
  }
  const auto agreeing =
      std::ranges::count_if(segments, [&](auto& segment) { return miss(segment) <= tolerance; });
  // Among many pictures, some two lines nearly meet by chance. Two that do not even that are of no one sheet.
  constexpr std::size_t kManyPictures = 6;
  constexpr double kMostPairMissPx = 6;
  if (agreeing < 2 ||
      (agreeing == 2 && (pictures >= kManyPictures || median(misses) > kMostPairMissPx * pixel))) {
    return phrase("the stripes lie on no one sheet; check that the laser is on and falls on the board: {}",
                  sheet_need());
  }
  if (3 * agreeing < 2 * std::ssize(segments)) {
    report.warnings.push_back(
        phrase("only {} of {} stripes lie on one sheet; check that they fall on the board, and that each "
               "board picture shows the same pose as its stripe picture",
               agreeing, segments.size()));
  }

  if (std::ssize(bundle.sheets) <= laser) bundle.sheets.resize(laser + 1);
  bundle.sheets[laser] = {.used = true, .plane = *plane, .misfit_px = camera.fx * median(misses)};
  for (Segment& segment : segments) {
    if (miss(segment) <= tolerance) {
      bundle.add(std::move(segment.sight)).stripes.push_back(std::move(segment.stripe));
      continue;
    }
    report.rejected.push_back(
        {segment.stripe.name, phrase("its stripe is {:.1f} px off the sheet of the other views; it missed "
                                     "the board, or the board moved between its two pictures",
                                     camera.fx * miss(segment))});
  }
  return {};
}

void check_sheet(const Bundle& bundle, int laser, bool curved, Report& report) {
  const SolvedSheet& sheet = bundle.sheets[laser];
  std::vector<Eigen::Vector3d> ends;
  for (const Sight& sight : bundle.sights) {
    for (const StripeLine& stripe : sight.stripes) {
      for (const Eigen::Vector2d& end : stripe.ends_px) {
        const auto ray = bundle.camera.unproject(end);
        if (stripe.laser == laser && ray) ends.emplace_back(*ray / sheet.plane.dot(*ray));
      }
    }
  }
  if (ends.size() < 2) return;
  if (ends.size() < 10) {
    report.warnings.push_back(
        phrase("laser {} has only {} views; capture six or more, nearer, farther and tilted", laser,
               ends.size() / 2));
  }
  const Eigen::Vector3d across = sheet.plane.cross(ends[1] - ends[0]).normalized();
  const auto [low, high] = std::ranges::minmax(ends, {}, [&](auto& end) { return end.dot(across); });
  if (const double span_mm = (high - low).dot(across); span_mm < 0.05 * ends[0].norm()) {
    report.warnings.push_back(
        phrase("laser {}'s stripes span only {:.1f} mm of its sheet; add views with the board nearer "
               "and farther, over the whole depth that you will scan",
               laser, span_mm));
  }
  if (!curved && sheet.misfit_px > 1.5) {
    report.warnings.push_back(
        phrase("laser {}'s stripes stray {:.1f} px from one sheet; capture again with a flat board that "
               "stands still, and check the camera's calibration",
               laser, sheet.misfit_px));
  }
}

}  // namespace sheetlight::calibration
