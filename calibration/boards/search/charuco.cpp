#include <array>
#include <map>

#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/boards/search/finders.hpp"

namespace sheetlight::calibration {
namespace {

struct Marker {
  int id = 0;
  cv::Matx33d pixel_from_square;  // its square reaches from -0.5 to 0.5
};

/// Two markers near each other, and how many squares the second lies to the right of and below the first.
struct Neighbours {
  int first = 0;
  int second = 0;
  cv::Point offset;
};

struct Layout {
  int columns = 0;
  bool starts_white = false;

  [[nodiscard]] cv::Point square_of(int id) const {
    const int in_even_row = (columns + (starts_white ? 1 : 0)) / 2;
    const int rest = id % columns;  // two rows hold `columns` markers
    const bool odd_row = rest >= in_even_row;
    return {2 * (odd_row ? rest - in_even_row : rest) + (odd_row == starts_white ? 1 : 0),
            2 * (id / columns) + (odd_row ? 1 : 0)};
  }

  [[nodiscard]] bool explains(const Neighbours& pair) const {
    return square_of(pair.second) - square_of(pair.first) == pair.offset;
  }
};

cv::Point2d apply(const cv::Matx33d& homography, const cv::Point2d& point) {
  const cv::Vec3d result = homography * cv::Vec3d(point.x, point.y, 1);
  return {result[0] / result[2], result[1] / result[2]};
}

std::vector<Marker> find_markers(const cv::Mat1b& picture, int dictionary, const Board& board) {
  constexpr double kLeastMarkerDistance = 0.02;  // of a perimeter; less than a marker's white margin
  const auto parameters = cv::aruco::DetectorParameters::create();
  parameters->cornerRefinementMethod = cv::aruco::CORNER_REFINE_CONTOUR;
  // Otherwise the outline of a marker's square can be taken for the marker's own.
  parameters->minMarkerDistanceRate = kLeastMarkerDistance;
  std::vector<std::vector<cv::Point2f>> outlines;
  std::vector<int> ids;
  cv::aruco::detectMarkers(picture, cv::aruco::getPredefinedDictionary(dictionary), outlines, ids,
                           parameters);
  const auto half = static_cast<float>(board.marker_mm / board.pitch_x_mm / 2);
  const std::vector<cv::Point2f> outline = {{-half, -half}, {half, -half}, {half, half}, {-half, half}};
  std::vector<Marker> markers;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    markers.push_back({ids[i], cv::getPerspectiveTransform(outline, outlines[i])});
  }
  return markers;
}

std::vector<Neighbours> neighbours_among(const std::vector<Marker>& markers) {
  constexpr double kNeighbourSquares = 2.3;  // takes in those two squares along
  std::vector<Neighbours> pairs;
  for (const Marker& first : markers) {
    const cv::Matx33d square_from_pixel = first.pixel_from_square.inv();
    for (const Marker& second : markers) {
      const cv::Point2d offset = apply(square_from_pixel, apply(second.pixel_from_square, {}));
      if (first.id == second.id || !(cv::norm(offset) < kNeighbourSquares)) continue;
      pairs.push_back({first.id, second.id, {cvRound(offset.x), cvRound(offset.y)}});
    }
  }
  return pairs;
}

/// The board's own layout, unless another explains the neighbours better.
Layout best_layout(const std::vector<Neighbours>& pairs, const Board& board) {
  constexpr int kMostColumns = 100;  // more than any printed board has
  const auto merit = [&](const Layout& layout) {
    return std::ranges::count_if(pairs, [&](const Neighbours& pair) { return layout.explains(pair); });
  };
  Layout best{board.columns, false};
  auto most = merit(best);
  for (int columns = 2; columns <= kMostColumns; ++columns) {
    for (const bool starts_white : {false, true}) {
      const Layout layout{columns == 2 ? board.columns : columns, starts_white};
      if (merit(layout) <= most) continue;
      most = merit(layout);
      best = layout;
    }
  }
  return best;
}

SeenGrid corners_between(std::vector<Marker> markers, const Reduced& picture, const Board& board) {
  constexpr std::size_t kFewestMarkers = 4;  // fewer may be misread clutter
  const std::vector<Neighbours> pairs = neighbours_among(markers);
  const Layout layout = best_layout(pairs, board);
  std::map<int, int> support;
  for (const Neighbours& pair : pairs) support[pair.first] += layout.explains(pair) ? 1 : -1;
  std::erase_if(markers, [&](const Marker& marker) { return support[marker.id] <= 0; });
  if (markers.size() < kFewestMarkers) return {};

  SeenGrid seen{.columns = layout.columns, .marks = static_cast<int>(markers.size())};
  std::map<int, Eigen::Vector3d> sums;
  for (const Marker& marker : markers) {
    const cv::Point square = layout.square_of(marker.id);
    seen.rows = std::max(seen.rows, square.y + 1);
    for (const cv::Point& side : {cv::Point(0, 0), cv::Point(1, 0), cv::Point(0, 1), cv::Point(1, 1)}) {
      const cv::Point corner = square + side - cv::Point(1, 1);
      if (!cv::Rect(0, 0, board.point_columns(), board.point_rows()).contains(corner)) continue;
      const cv::Point2d pixel = apply(marker.pixel_from_square, {side.x - 0.5, side.y - 0.5});
      sums.try_emplace(corner.y * board.point_columns() + corner.x, Eigen::Vector3d::Zero()).first->second +=
          Eigen::Vector3d(pixel.x, pixel.y, 1);
    }
  }
  if (seen.columns != board.columns || seen.rows > board.rows) return seen;
  for (const auto& [id, sum] : sums) {
    seen.view.ids.push_back(id);
    seen.view.pixels.push_back(picture.to_full(sum.x() / sum.z(), sum.y() / sum.z()));
  }
  return seen;
}

}  // namespace

SeenGrid find_charuco(const Reduced& picture, const Board& board) {
  const cv::Mat1b bytes = stretch(picture.grey);
  // Each holds the smaller dictionaries of its marker size.
  for (const int dictionary :
       {cv::aruco::DICT_5X5_1000, cv::aruco::DICT_4X4_1000, cv::aruco::DICT_6X6_1000,
        cv::aruco::DICT_7X7_1000, cv::aruco::DICT_ARUCO_ORIGINAL, cv::aruco::DICT_APRILTAG_36h11}) {
    SeenGrid seen = corners_between(find_markers(bytes, dictionary, board), picture, board);
    if (seen.marks > 0) return seen;
  }
  return {};
}

}  // namespace sheetlight::calibration
