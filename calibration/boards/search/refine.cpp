#include "calibration/boards/search/refine.hpp"

#include <map>
#include <numbers>

#include <opencv2/imgproc.hpp>

#include "calibration/boards/board_map.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

constexpr double kMostSteps = 30;  // samples from a point to its window's edge

/// The part of the board around a point that is symmetric.
struct Window {
  Eigen::Vector2d reach_mm;
  bool round = false;
  double arm_mm = HUGE_VAL;  // between ChArUco markers only a cross is

  [[nodiscard]] bool holds(const Eigen::Vector2d& d) const {
    return round ? d.norm() <= reach_mm.x() : d.cwiseAbs().minCoeff() <= arm_mm;
  }
};

Window window_of(const Board& board, double dot_radius_mm, double px_per_mm) {
  constexpr double kReachInRadii = 1.3;      // takes in a dot's blurred edge,
  constexpr double kBlurPx = 3;              // with this much more for a small one
  constexpr double kMostReachInGaps = 0.55;  // stays clear of the next dot
  constexpr double kReachInPitches = 0.42;   // stays clear of the next corner's window
  constexpr double kArmInMargins = 0.3;      // of both white margins; stays clear of the marker
  constexpr double kLeastArmPx = 1.5;        // an edge is that wide
  const Eigen::Vector2d pitch(board.pitch_x_mm, board.pitch_y_mm);
  if (board.has_dots()) {
    const double gap = board.kind == BoardKind::Circles ? pitch.minCoeff() : pitch.norm();
    return {Eigen::Vector2d::Constant(
                std::min(kReachInRadii * dot_radius_mm + kBlurPx / px_per_mm, kMostReachInGaps * gap)),
            true};
  }
  if (board.kind == BoardKind::Chess) return {kReachInPitches * pitch};
  return {kReachInPitches * pitch, false,
          std::max(kArmInMargins * (pitch.minCoeff() - board.marker_mm), kLeastArmPx / px_per_mm)};
}

/// Two samples at `even + odd` and `even - odd` from the point.
struct Pair {
  Eigen::Vector2d even;
  Eigen::Vector2d odd;
  double slope = 0;
  bool on_edge = false;
};

struct Point {
  Eigen::Vector2d pixel;
  double white = 0;
  double contrast = 0;
  double blur_px = 0;
  double asymmetry = 0;  // the RMS difference between opposite sides
};

class PointFit {
 public:
  PointFit(const cv::Mat1f& grey, const LocalMap& map, const Window& window, Eigen::Vector2d start)
      : grey_(grey), point_{.pixel = std::move(start)} {
    constexpr double kSamplesPerPx = 1.1;  // so that none is skipped
    const Eigen::Vector2d reach_px = window.reach_mm.cwiseProduct(map.linear.colwise().norm().transpose());
    const Eigen::Vector2i steps = (kSamplesPerPx * reach_px).cwiseMin(kMostSteps).cwiseMax(2.0).cast<int>();
    reach_px_ = reach_px.minCoeff();
    for (int j = 0; j < steps.y(); ++j) {
      for (int i = -steps.x(); i < steps.x(); ++i) {
        const Eigen::Vector2d d((i + 0.5) / steps.x() * window.reach_mm.x(),
                                (j + 0.5) / steps.y() * window.reach_mm.y());
        if (!window.holds(d)) continue;
        pairs_.push_back(
            {map.quadratic * Eigen::Vector3d(d.x() * d.x(), d.x() * d.y(), d.y() * d.y()), map.linear * d});
      }
    }
  }

  std::optional<Point> solve() {
    constexpr int kMostRounds = 12;          // it settles in three or four
    constexpr double kFarthest = 0.6;        // of the window; beyond, it has left for something else
    constexpr double kSettledPx = 0.003;     // a tenth of the best accuracy
    constexpr double kLeastSymmetric = 0.6;  // of the edge samples; a stripe spoils fewer
    const Eigen::Vector2d start = point_.pixel;
    if (!keep_telling_pairs()) return std::nullopt;
    for (int i = 0; i < kMostRounds; ++i) {
      const double moved_px = step();
      if (!((point_.pixel - start).norm() < kFarthest * reach_px_)) return std::nullopt;
      if (moved_px < kSettledPx && i > 0) break;
    }
    return symmetric_share_ > kLeastSymmetric ? std::optional(point_) : std::nullopt;
  }

 private:
  bool read(const Pair& pair, Sample& ahead, Sample& behind) const {
    const Eigen::Vector2d a = point_.pixel + pair.even + pair.odd;
    const Eigen::Vector2d b = point_.pixel + pair.even - pair.odd;
    if (!can_sample(grey_, a.x(), a.y()) || !can_sample(grey_, b.x(), b.y())) return false;
    ahead = sample(grey_, a.x(), a.y());
    behind = sample(grey_, b.x(), b.y());
    return true;
  }

  /// Edges place the point, and flat parts would only add noise; a few of those stay to measure the light.
  bool keep_telling_pairs() {
    constexpr std::size_t kFewestPairs = 8;    // for four unknowns
    constexpr double kWhite = 0.9;             // of the samples
    constexpr double kSteepest = 0.97;         // of the samples; the middles of edges
    constexpr double kEdgeInSteepest = 0.2;    // an edge's foot
    constexpr double kEdgeInContrasts = 0.04;  // for each pixel
    constexpr int kFlatPerKept = 7;            // odd, so that the kept ones form no pattern
    std::vector<double> levels;
    std::vector<double> slopes;
    Sample a;
    Sample b;
    for (Pair& pair : pairs_) {
      if (!read(pair, a, b)) continue;
      const double a2 = a.dx * a.dx + a.dy * a.dy;
      const double b2 = b.dx * b.dx + b.dy * b.dy;
      pair.slope = std::sqrt(std::max(a2, b2));
      slopes.push_back(pair.slope);
      levels.push_back((a.value + b.value) / 2);
    }
    if (levels.size() < std::max<std::size_t>(kFewestPairs, pairs_.size() / 4)) return false;
    point_.white = quantile(levels, kWhite);
    point_.contrast = point_.white - quantile(levels, 1 - kWhite);
    const double steepest = quantile(slopes, kSteepest);
    if (!(point_.contrast > 0) || !(steepest > 0)) return false;
    point_.blur_px = point_.contrast / (std::sqrt(2 * std::numbers::pi) * steepest);
    // A stripe's flanks may be far steeper than the pattern's edges.
    const double least_slope = std::min(kEdgeInSteepest * steepest, kEdgeInContrasts * point_.contrast);
    for (Pair& pair : pairs_) pair.on_edge = pair.slope > least_slope;
    int flat = 0;
    std::erase_if(pairs_, [&](const Pair& pair) { return !pair.on_edge && ++flat % kFlatPerKept != 0; });
    return true;
  }

  /// One Gauss-Newton step of the position and the light's gradient, under a Cauchy loss.
  double step() {
    constexpr double kScaleInSigmas = 4;     // noise then keeps nearly its full weight
    constexpr double kLeastScale = 0.05;     // of the contrast; print is no more even
    constexpr double kSymmetricMiss = 0.25;  // of the contrast
    constexpr double kLeastCrossing = 0.02;  // as from edges 16 degrees apart
    rows_.clear();
    std::vector<double> misses;
    Sample a;
    Sample b;
    for (const Pair& pair : pairs_) {
      if (!read(pair, a, b)) continue;
      const Eigen::Vector2d lit = (a.value + b.value) / reach_px_ * pair.odd;
      const double miss = a.value - b.value - light_.dot(lit);
      const double edge = pair.on_edge ? 1 : 0;
      rows_.push_back({{edge * (a.dx - b.dx), edge * (a.dy - b.dy), -lit.x(), -lit.y()}, miss});
      if (pair.on_edge) misses.push_back(std::abs(miss));
    }
    const double scale =
        std::max(kScaleInSigmas * kSigmaPerMedian * median(misses), kLeastScale * point_.contrast);
    Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
    Eigen::Vector4d gradient = Eigen::Vector4d::Zero();
    double squares = 0;
    for (const auto& [terms, miss] : rows_) {
      const Eigen::Vector4d weighted = terms / (1 + miss * miss / (scale * scale));
      normal += weighted * terms.transpose();
      gradient += weighted * miss;
      squares += miss * miss;
    }
    point_.asymmetry = std::sqrt(squares / static_cast<double>(rows_.size() + 1));
    const auto close =
        std::ranges::count_if(misses, [&](double m) { return m < kSymmetricMiss * point_.contrast; });
    symmetric_share_ = static_cast<double>(close) / static_cast<double>(misses.size() + 1);
    // Edges that all run one way leave the point free to slide along them.
    const double trace = normal(0, 0) + normal(1, 1);
    if (normal(0, 0) * normal(1, 1) - normal(0, 1) * normal(0, 1) < kLeastCrossing * trace * trace)
      symmetric_share_ = 0;
    const cv::Vec4d change =
        cv::Matx44d(normal.data()).solve(cv::Vec4d(gradient.data()), cv::DECOMP_CHOLESKY);
    point_.pixel -= Eigen::Vector2d(change[0], change[1]);
    light_ -= Eigen::Vector2d(change[2], change[3]);
    return std::hypot(change[0], change[1]);
  }

  const cv::Mat1f& grey_;
  Point point_;
  double reach_px_ = 0;
  double symmetric_share_ = 0;
  Eigen::Vector2d light_ = Eigen::Vector2d::Zero();
  std::vector<Pair> pairs_;
  std::vector<std::pair<Eigen::Vector4d, double>> rows_;
};

/// The part of the picture that holds the board and its points' windows.
cv::Rect board_area(const cv::Mat1f& grey, const Board& board, const BoardMap& map, double spacing_px) {
  Eigen::Vector2d low(grey.cols, grey.rows);
  Eigen::Vector2d high(0, 0);
  for (int id = 0; id < board.point_count(); ++id) {
    const Eigen::Vector2d pixel = map.to_pixel(board.point_mm(id));
    low = low.cwiseMin((pixel.array() - 2 * spacing_px).matrix()).cwiseMax(0.0);
    high = high.cwiseMax((pixel.array() + 2 * spacing_px).matrix())
               .cwiseMin(Eigen::Vector2d(grey.cols, grey.rows));
  }
  return {cv::Point(cvFloor(low.x()), cvFloor(low.y())), cv::Point(cvFloor(high.x()), cvFloor(high.y()))};
}

BoardView view_of(const std::map<int, Point>& points, const cv::Mat1f& grey) {
  BoardView view{.width = grey.cols, .height = grey.rows};
  for (const auto& [id, point] : points) {
    view.ids.push_back(id);
    view.pixels.emplace_back((point.pixel * 1000).array().round() / 1000);
  }
  return view;
}

double median_of(const std::map<int, Point>& points, double Point::* member) {
  std::vector<double> values;
  for (const auto& [id, point] : points) values.push_back(point.*member);
  return median(values);
}

/// Drops the points that a stripe, a glare or a blot has pulled aside, as long as the rest fix the board.
void drop_disturbed(std::map<int, Point>& points, const Board& board, const cv::Mat1f& grey) {
  constexpr double kMostInUsual = 1.5;          // a stripe must not excuse itself by its own contrast
  constexpr double kTolerableAsymmetry = 0.06;  // of the contrast; print alone gives that
  constexpr double kDisturbedInUsual = 4;       // clean points differ less among themselves
  constexpr double kClean = 0.3;                // of the points, at least, are undisturbed
  const double usual_contrast = median_of(points, &Point::contrast);
  const auto share = [&](const Point& point) {
    return point.asymmetry / std::min(point.contrast, kMostInUsual * usual_contrast);
  };
  std::vector<double> shares;
  for (const auto& [id, point] : points) shares.push_back(share(point));
  const double limit = std::max(kTolerableAsymmetry, kDisturbedInUsual * quantile(shares, kClean));
  std::map<int, Point> kept = points;
  std::erase_if(kept, [&](const auto& entry) { return share(entry.second) > limit; });
  if (3 * kept.size() >= points.size() && BoardMap::fit(board, view_of(kept, grey))) points = std::move(kept);
}

}  // namespace

Detection refine(const cv::Mat1f& grey, const Board& board, const SeenGrid& seen_grid) {
  constexpr double kSmoothingInSteps = 0.8;  // between samples, which are at least a pixel apart
  constexpr double kLeastContrast = 0.2;     // of the usual; a fainter point is covered
  Detection detection{.view = seen_grid.view};
  std::optional<BoardMap> map = BoardMap::fit(board, seen_grid.view);
  if (!map) return {};
  std::vector<double> scales;
  for (const int id : seen_grid.view.ids) scales.push_back(map->around(board.point_mm(id)).px_per_mm());
  const double px_per_mm = median(scales);
  detection.spacing_px = px_per_mm * std::sqrt(board.pitch_x_mm * board.pitch_y_mm);
  detection.dot_radius_mm = seen_grid.dot_radius_px / px_per_mm;
  const Window window = window_of(board, detection.dot_radius_mm, px_per_mm);

  // Smoothing to the spacing of the samples makes them stand for all the pixels between.
  const double smoothing_px =
      std::max(kSmoothingInSteps, kSmoothingInSteps * window.reach_mm.maxCoeff() * px_per_mm / kMostSteps);
  const cv::Rect area = board_area(grey, board, *map, detection.spacing_px);
  if (area.empty()) return {};
  const Eigen::Vector2d corner(area.x, area.y);
  cv::Mat1f smooth;
  cv::GaussianBlur(grey(area), smooth, {}, smoothing_px);

  std::map<int, Point> points;
  // The second pass has the first one's better map.
  for (int pass = 0; pass < 2; ++pass) {
    points.clear();
    for (int id = 0; id < board.point_count(); ++id) {
      const auto known = std::ranges::find(detection.view.ids, id);
      const bool seen = known != detection.view.ids.end();
      if (!seen && board.kind == BoardKind::Charuco) continue;
      const LocalMap local = map->around(board.point_mm(id));
      const Eigen::Vector2d start =
          seen ? detection.view.pixels[known - detection.view.ids.begin()] : local.pixel;
      if (auto point = PointFit(smooth, local, window, start - corner).solve()) {
        point->pixel += corner;
        points[id] = *point;
      }
    }
    const double contrast = median_of(points, &Point::contrast);
    std::erase_if(points,
                  [&](const auto& entry) { return entry.second.contrast < kLeastContrast * contrast; });
    drop_disturbed(points, board, grey);
    detection.view = view_of(points, grey);
    map = BoardMap::fit(board, detection.view);
    if (!map) return {};
  }
  const double blur_px = median_of(points, &Point::blur_px);
  detection.blur_px = std::sqrt(std::max(0.0, blur_px * blur_px - smoothing_px * smoothing_px));
  detection.brightness = median_of(points, &Point::white) / 255;
  return detection;
}

}  // namespace sheetlight::calibration
