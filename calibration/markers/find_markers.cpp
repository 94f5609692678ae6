#include <algorithm>
#include <cmath>

#include <opencv2/aruco.hpp>
#include <opencv2/imgproc.hpp>

#include "calibration/boards/grey.hpp"
#include "calibration/markers/marker_edges.hpp"
#include "calibration/markers/markers.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

std::array<Eigen::Vector2d, 4> corners_of(const cv::Mat1f& grey, std::vector<cv::Point2f> outline) {
  constexpr int kCornerReachPx = 3;  // within the border of the smallest marker that can be read
  std::array<Eigen::Vector2d, 4> corners;
  const auto take_outline = [&] {
    std::ranges::transform(outline, corners.begin(),
                           [](const cv::Point2f& corner) { return Eigen::Vector2d(corner.x, corner.y); });
  };
  take_outline();
  // The outline is a pixel or so off, so the edges are looked for again from the better corners.
  if (place_corners_by_edges(grey, corners)) {
    place_corners_by_edges(grey, corners);
    return corners;
  }
  cv::cornerSubPix(grey, outline, {kCornerReachPx, kCornerReachPx}, {-1, -1},
                   {cv::TermCriteria::COUNT, 10, 0});
  take_outline();
  place_corners_by_edges(grey, corners);
  return corners;
}

SeenMarkers markers_of(const cv::Mat1f& grey, const cv::Mat1b& picture, int dictionary) {
  std::vector<std::vector<cv::Point2f>> outlines;
  std::vector<int> ids;
  cv::aruco::detectMarkers(picture, cv::aruco::getPredefinedDictionary(dictionary), outlines, ids);
  SeenMarkers markers;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (std::ranges::count(ids, ids[i]) == 1) markers[ids[i]] = corners_of(grey, outlines[i]);
  }
  return markers;
}

}  // namespace

SeenMarkers MarkerFinder::find(const ImageView& picture) {
  const cv::Mat1f grey = to_grey(picture);
  const cv::Mat1b bytes = stretch(grey);
  if (dictionary_) return markers_of(grey, bytes, *dictionary_);
  SeenMarkers most;
  // Small dictionaries come first, since they mend more misread bits. Each is the start of the larger ones.
  for (const int dictionary :
       {cv::aruco::DICT_4X4_50, cv::aruco::DICT_4X4_1000, cv::aruco::DICT_5X5_1000, cv::aruco::DICT_6X6_1000,
        cv::aruco::DICT_7X7_1000, cv::aruco::DICT_ARUCO_ORIGINAL, cv::aruco::DICT_APRILTAG_36h11}) {
    SeenMarkers markers = markers_of(grey, bytes, dictionary);
    if (markers.size() <= most.size()) continue;
    most = std::move(markers);
    dictionary_ = dictionary;
  }
  return most;
}

std::optional<double> TableAngle::follow(const std::map<int, double>& directions_deg) {
  // A marker further than this from the others was misread, or is not on the table.
  constexpr double kAgreementDeg = 10;
  std::vector<double> turns_deg;
  for (const auto& [id, direction_deg] : directions_deg) {
    if (at_zero_deg_.contains(id))
      turns_deg.push_back(std::remainder(direction_deg - at_zero_deg_[id] - angle_deg_, 360));
  }
  if (directions_deg.empty() || (turns_deg.empty() && !at_zero_deg_.empty())) return std::nullopt;
  if (!turns_deg.empty()) {
    const double usual_deg = median(turns_deg);
    const std::size_t known = turns_deg.size();
    std::erase_if(turns_deg, [&](double turn_deg) { return std::abs(turn_deg - usual_deg) > kAgreementDeg; });
    if (2 * turns_deg.size() <= known) return std::nullopt;
    for (const double turn_deg : turns_deg) angle_deg_ += turn_deg / static_cast<double>(turns_deg.size());
  }
  for (const auto& [id, direction_deg] : directions_deg)
    at_zero_deg_.try_emplace(id, direction_deg - angle_deg_);
  return angle_deg_;
}

}  // namespace sheetlight::calibration
