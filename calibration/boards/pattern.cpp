#include "calibration/boards/pattern.hpp"

#include <algorithm>
#include <cmath>

#include <opencv2/aruco/dictionary.hpp>

#include "core/base/phrase.hpp"

namespace sheetlight::calibration {
namespace {

/// A marker is its bits in a black frame; each run of black cells in a row becomes one shape.
void add_marker(int id, const Eigen::Vector2d& corner_mm, const Eigen::Vector2d& size_mm, Pattern& pattern) {
  static const cv::Ptr<cv::aruco::Dictionary> dictionary =
      cv::aruco::getPredefinedDictionary(cv::aruco::DICT_5X5_1000);
  const int side = dictionary->markerSize + 2;
  cv::Mat cells;
  dictionary->drawMarker(id, side, cells);
  const auto at = [&](int x, int y) -> Eigen::Vector2d {
    return corner_mm + size_mm.cwiseProduct(Eigen::Vector2d(x, y)) / side;
  };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const int start = x;
      while (x < side && cells.at<std::uint8_t>(y, x) == 0) ++x;
      if (x > start) pattern.shapes.push_back({at(start, y), at(x, y + 1)});
    }
  }
}

Pattern dots_of(const Board& board) {
  const double share = board.kind == BoardKind::Circles ? 0.25 : 0.4;
  const Eigen::Vector2d radius = share * Eigen::Vector2d(board.pitch_x_mm, board.pitch_y_mm);
  Pattern pattern{.min_mm = -radius, .max_mm = board.extent_mm() + radius};
  for (int id = 0; id < board.point_count(); ++id) {
    pattern.shapes.push_back({board.point_mm(id) - radius, board.point_mm(id) + radius, true});
  }
  return pattern;
}

/// How much of the pixel whose outer corner is (x, y) a shape covers; its corners are in pixels.
double coverage(const Eigen::Vector2d& low, const Eigen::Vector2d& high, bool round, double x, double y) {
  if (!round) {
    return std::max(0.0, std::min(high.x(), x + 1) - std::max(low.x(), x)) *
           std::max(0.0, std::min(high.y(), y + 1) - std::max(low.y(), y));
  }
  const Eigen::Vector2d radius = (high - low) / 2;
  const double reach = (Eigen::Vector2d(x + 0.5, y + 0.5) - low - radius).cwiseQuotient(radius).norm();
  return std::clamp(0.5 + (1 - reach) * radius.mean(), 0.0, 1.0);
}

}  // namespace

Pattern pattern_of(const Board& board) {
  if (board.has_dots()) return dots_of(board);
  const Eigen::Vector2d pitch(board.pitch_x_mm, board.pitch_y_mm);
  Pattern pattern{.min_mm = -pitch, .max_mm = board.extent_mm() + pitch};
  const Eigen::Vector2d marker_mm = pitch * (board.marker_mm / board.pitch_x_mm);
  int marker = 0;
  for (int y = 0; y <= board.point_rows(); ++y) {
    for (int x = 0; x <= board.point_columns(); ++x) {
      const Eigen::Vector2d corner = pitch.cwiseProduct(Eigen::Vector2d(x - 1, y - 1));
      if ((x + y) % 2 == 0) {
        pattern.shapes.push_back({corner, corner + pitch});
      } else if (board.kind == BoardKind::Charuco) {
        add_marker(marker++, corner + (pitch - marker_mm) / 2, marker_mm, pattern);
      }
    }
  }
  return pattern;
}

Image draw_pattern(const Pattern& pattern, double px_per_mm, double margin_mm) {
  const Eigen::Vector2d origin = pattern.min_mm.array() - margin_mm;
  const Eigen::Vector2d size = ((pattern.max_mm - origin).array() + margin_mm) * px_per_mm - 1e-6;
  require_picture_size(std::llround(std::ceil(size.x())), std::llround(std::ceil(size.y())),
                       phrase("the pattern"));
  Image image(static_cast<int>(std::ceil(size.x())), static_cast<int>(std::ceil(size.y())),
              PixelFormat::Mono8);
  std::fill_n(image.data(), image.bytes().size(), std::uint8_t{255});
  for (const InkShape& shape : pattern.shapes) {
    const Eigen::Vector2d low = (shape.min_mm - origin) * px_per_mm;
    const Eigen::Vector2d high = (shape.max_mm - origin) * px_per_mm;
    for (int y = std::max(0, static_cast<int>(low.y())); y < image.height() && y < high.y(); ++y) {
      std::uint8_t* row = image.row(y);
      for (int x = std::max(0, static_cast<int>(low.x())); x < image.width() && x < high.x(); ++x) {
        const long ink = std::lround(255 * coverage(low, high, shape.round, x, y));
        row[x] = static_cast<std::uint8_t>(std::max(0L, row[x] - ink));
      }
    }
  }
  return image;
}

}  // namespace sheetlight::calibration
