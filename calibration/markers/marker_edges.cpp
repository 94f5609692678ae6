#include "calibration/markers/marker_edges.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <Eigen/LU>

#include "calibration/boards/grey.hpp"
#include "core/base/quantile.hpp"

namespace sheetlight::calibration {
namespace {

/// How far along `outward` from `middle` the black border ends: where a sharp edge would give the same light.
std::optional<double> edge_offset_px(const cv::Mat1f& grey, const Eigen::Vector2d& middle,
                                     const Eigen::Vector2d& outward, double reach_px) {
  constexpr int kEdgeSamples = 24;
  constexpr int kPlateau = 3;           // of them, at each end
  constexpr double kLeastContrast = 8;  // of 255
  double sum = 0;
  double black = 0;
  double white = 0;
  for (int i = 0; i < kEdgeSamples; ++i) {
    const Eigen::Vector2d place = middle + outward * reach_px * ((2 * i + 1.0) / kEdgeSamples - 1);
    if (!can_sample(grey, place.x(), place.y())) return std::nullopt;
    const double level = sample(grey, place.x(), place.y()).value;
    sum += level / kEdgeSamples;
    if (i < kPlateau) black += level / kPlateau;
    if (i >= kEdgeSamples - kPlateau) white += level / kPlateau;
  }
  if (white - black < kLeastContrast) return std::nullopt;
  return reach_px * (1 - 2 * (sum - black) / (white - black));
}

/// How far the edge lies outside the line between two corners, at each of them.
std::optional<Eigen::Vector2d> edge_ends_px(const cv::Mat1f& grey, const Eigen::Vector2d& from,
                                            const Eigen::Vector2d& to, const Eigen::Vector2d& outward,
                                            double reach_px) {
  constexpr double kClearOfCorners = 0.85;
  constexpr std::size_t kFewestPlaces = 10;
  constexpr double kStraySigmas = 3;    // the stripe, or the part, may cover some of it
  std::vector<Eigen::Vector2d> places;  // from -1 to 1 along the edge, and the offset
  const int count = static_cast<int>((to - from).norm());
  for (int i = 0; i < count; ++i) {
    const double along = kClearOfCorners * ((2 * i + 1.0) / count - 1);
    const Eigen::Vector2d middle = (from + to + along * (to - from)) / 2;
    // The second look is centred on the edge, so that its blur weighs alike on both sides.
    const std::optional<double> first = edge_offset_px(grey, middle, outward, reach_px);
    if (!first || std::abs(*first) > reach_px / 2) continue;
    if (const auto second = edge_offset_px(grey, middle + *first * outward, outward, reach_px))
      places.emplace_back(along, *first + *second);
  }
  Eigen::Vector3d terms = Eigen::Vector3d::Zero();
  const auto powers = [](const Eigen::Vector2d& place) {
    return Eigen::Vector3d(1, place.x(), place.x() * place.x());
  };
  const auto miss_px = [&](const Eigen::Vector2d& place) {
    return std::abs(terms.dot(powers(place)) - place.y());
  };
  for (int round = 0; round < 3; ++round) {
    if (places.size() < std::max(kFewestPlaces, static_cast<std::size_t>(count) / 2)) return std::nullopt;
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const Eigen::Vector2d& place : places) {
      normal += powers(place) * powers(place).transpose();
      sum += powers(place) * place.y();
    }
    terms = normal.inverse() * sum;
    std::vector<double> misses_px(places.size());
    std::ranges::transform(places, misses_px.begin(), miss_px);
    const double limit_px = kStraySigmas * kSigmaPerMedian * median(misses_px);
    std::erase_if(places, [&](const Eigen::Vector2d& place) { return miss_px(place) > limit_px; });
  }
  return Eigen::Vector2d(terms[0] - terms[1] + terms[2], terms[0] + terms[1] + terms[2]);
}

}  // namespace

bool place_corners_by_edges(const cv::Mat1f& grey, std::array<Eigen::Vector2d, 4>& corners) {
  constexpr double kReachShare = 1.0 / 12;  // of the marker; its border is a ninth of it at least
  constexpr double kLeastReachPx = 1.5;
  constexpr double kMostReachPx = 5;
  std::array<Eigen::Vector2d, 4> outward;
  std::array<Eigen::Vector2d, 4> ends_px;
  for (std::size_t i = 0; i < 4; ++i) {
    const Eigen::Vector2d run = (corners[(i + 1) % 4] - corners[i]).normalized();
    outward[i] = {run.y(), -run.x()};
    const double reach_px =
        std::min(kReachShare * outward[i].dot(corners[i] - corners[(i + 3) % 4]), kMostReachPx);
    const auto ends = reach_px >= kLeastReachPx
                          ? edge_ends_px(grey, corners[i], corners[(i + 1) % 4], outward[i], reach_px)
                          : std::nullopt;
    if (!ends) return false;
    ends_px[i] = *ends;
  }
  for (std::size_t i = 0; i < 4; ++i) {
    Eigen::Matrix2d normals;
    normals << outward[i].transpose(), outward[(i + 3) % 4].transpose();
    corners[i] += normals.inverse() * Eigen::Vector2d(ends_px[i][0], ends_px[(i + 3) % 4][1]);
  }
  return true;
}

}  // namespace sheetlight::calibration
