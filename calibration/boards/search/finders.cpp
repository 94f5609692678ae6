#include "calibration/boards/search/finders.hpp"

#include <array>
#include <mutex>
#include <numbers>
#include <optional>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "core/vision/vision.hpp"

namespace sheetlight::calibration {
namespace {

constexpr int kRingSamples = 16;
constexpr double kRingRadiusPx = 4;
constexpr std::size_t kMostCorners = 6000;

struct Curvature {
  float xx;
  float yy;
  float xy;

  [[nodiscard]] float saddle() const { return xy * xy - xx * yy; }
};

Curvature curvature_at(const cv::Mat1f& grey, int x, int y) {
  const float* above = grey[y - 1] + x;
  const float* here = grey[y] + x;
  const float* below = grey[y + 1] + x;
  return {here[-1] - 2 * here[0] + here[1], above[0] - 2 * here[0] + below[0],
          (above[-1] - above[1] - below[-1] + below[1]) / 4};
}

/// Around a corner the brightness swings twice, is equal on opposite sides, and averages to that at the
/// centre. An edge or a square's lone corner fails the second test, and a thin line the third.
std::optional<Mark> corner_near(const cv::Mat1f& grey, int column, int row) {
  constexpr double kFarthestPx = 1.5;     // or the saddle belongs to another pixel
  constexpr double kMostAsymmetry = 0.3;  // of the contrast; a lone corner has far more
  constexpr double kMostOffset = 0.6;     // of the contrast; a thin line has far more
  static const auto ring = [] {
    std::array<Eigen::Vector2d, kRingSamples> directions;
    for (int i = 0; i < kRingSamples; ++i) {
      const double angle = 2 * std::numbers::pi * i / kRingSamples;
      directions[i] = {std::cos(angle), std::sin(angle)};
    }
    return directions;
  }();
  const Curvature c = curvature_at(grey, column, row);
  const double gx = (grey(row, column + 1) - grey(row, column - 1)) / 2;
  const double gy = (grey(row + 1, column) - grey(row - 1, column)) / 2;
  const Eigen::Vector2d step = Eigen::Vector2d(c.yy * gx - c.xy * gy, c.xx * gy - c.xy * gx) / c.saddle();
  if (!(step.norm() < kFarthestPx)) return std::nullopt;
  const Eigen::Vector2d centre = Eigen::Vector2d(column, row) + step;
  Eigen::Vector2d swing = Eigen::Vector2d::Zero();
  double mean = 0;
  double odd = 0;
  for (std::size_t i = 0; i < kRingSamples / 2; ++i) {
    const Eigen::Vector2d offset = kRingRadiusPx * ring[i];
    const double ahead = sample(grey, centre.x() + offset.x(), centre.y() + offset.y()).value;
    const double behind = sample(grey, centre.x() - offset.x(), centre.y() - offset.y()).value;
    swing += (ahead + behind) * 2 / kRingSamples * ring[2 * i];
    mean += (ahead + behind) / kRingSamples;
    odd += (ahead - behind) * (ahead - behind) / (2 * kRingSamples);
  }
  const double contrast = swing.norm();
  const double offset = std::abs(sample(grey, centre.x(), centre.y()).value - mean);
  if (!(std::sqrt(odd) < kMostAsymmetry * contrast) || offset > kMostOffset * contrast) return std::nullopt;
  return Mark{centre, contrast, swing / contrast};
}

}  // namespace

std::vector<Mark> find_corners(const Reduced& picture) {
  constexpr int kBorder = 7;
  constexpr double kSmoothingPx = 1.5;          // gives a corner one saddle
  constexpr double kLeastContrast = 0.01;       // of white, for a board in shade
  constexpr double kWhite = 0.9;                // of the pixels
  constexpr double kContrastPerResponse = 400;  // squared, for the most blurred corner worth a look
  cv::Mat1f smooth;
  cv::GaussianBlur(picture.grey, smooth, {}, kSmoothingPx);
  cv::Mat1f response(smooth.size(), 0);
  for (int y = kBorder; y < smooth.rows - kBorder; ++y) {
    float* row = response[y];
    for (int x = kBorder; x < smooth.cols - kBorder; ++x) row[x] = curvature_at(smooth, x, y).saddle();
  }
  cv::Mat1f peaks;
  cv::dilate(response, peaks, cv::Mat1b(5, 5, 1));
  const double least_contrast = kLeastContrast * level_at(smooth, kWhite);
  const double least_response = least_contrast * least_contrast / kContrastPerResponse;
  std::vector<Mark> marks;
  for (int y = kBorder; y < smooth.rows - kBorder; ++y) {
    for (int x = kBorder; x < smooth.cols - kBorder; ++x) {
      if (response(y, x) <= least_response || response(y, x) < peaks(y, x)) continue;
      std::optional<Mark> mark = corner_near(smooth, x, y);
      if (!mark || mark->size <= least_contrast) continue;
      mark->pixel = picture.to_full(mark->pixel.x(), mark->pixel.y());
      marks.push_back(*mark);
    }
  }
  std::ranges::sort(marks, std::greater{}, &Mark::size);
  if (marks.size() > kMostCorners) marks.resize(kMostCorners);
  return marks;
}

std::vector<Mark> find_dots(const Reduced& picture, Vision* vision) {
  const cv::Mat1b bytes = stretch(picture.grey);
  const ImageView view{ImageLayout::of(bytes.cols, bytes.rows, PixelFormat::Mono8), bytes.data};
  const CircleOptions options{.min_radius_px = 3, .max_radius_px = 24, .min_axis_ratio = 0.4};
  FoundCircles found;
  if (vision == nullptr) {
    found = make_cpu_vision()->find_circles(view, options);
  } else {
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    found = vision->find_circles(view, options);
  }
  std::vector<Mark> marks;
  for (const Circle& circle : found.circles) {
    marks.push_back({picture.to_full(circle.x_px, circle.y_px), double{circle.radius_px} * picture.factor,
                     Eigen::Vector2d(circle.dark ? 1 : -1, 0)});
  }
  return marks;
}

SeenGrid find_chessboard_by_sectors(const Reduced& picture, const Board& board) {
  std::vector<cv::Point2f> corners;
  const cv::Size size(board.columns, board.rows);
  // With LARGER it gives all of a bigger board, rather than a part that has the size asked for.
  cv::Mat grid;
  if (!cv::findChessboardCornersSB(stretch(picture.grey), size, corners, cv::CALIB_CB_LARGER, grid))
    return {};
  std::vector<Mark> marks;
  for (int i = 0; i < static_cast<int>(corners.size()); ++i) {
    marks.push_back({picture.to_full(corners[i].x, corners[i].y), 1,
                     Eigen::Vector2d((i / grid.cols + i % grid.cols) % 2 == 0 ? 1 : -1, 0)});
  }
  return find_grid(marks, board, picture.grey.cols * picture.factor, picture.grey.rows * picture.factor);
}

}  // namespace sheetlight::calibration
