#include "core/cloud/formats/polygon.hpp"

#include <algorithm>

#include <Eigen/Geometry>

namespace sheetlight::formats {

void split_polygon(std::span<const Eigen::Vector3f> points, std::span<const std::uint32_t> corners,
                   std::vector<Triangle>& faces) {
  // Clipping ears takes cubic time at worst, so larger polygons become fans.
  constexpr std::size_t kMostCornersClipped = 512;
  std::vector<std::uint32_t> left(corners.begin(), corners.end());
  const auto turn = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) -> Eigen::Vector3f {
    return (points[b] - points[a]).cross(points[c] - points[a]);
  };
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  for (std::size_t i = 2; i < left.size(); ++i) normal += turn(left[0], left[i - 1], left[i]);

  const auto around = [&](std::size_t i) {
    return Triangle{left[i], left[(i + 1) % left.size()], left[(i + 2) % left.size()]};
  };
  const auto is_ear = [&](const Triangle& ear) {
    const auto covers = [&](std::uint32_t other) {
      for (int side = 0; side < 3; ++side) {
        if (points[other] == points[ear[side]]) return false;
        if (turn(ear[side], ear[(side + 1) % 3], other).dot(normal) < 0) return false;
      }
      return true;
    };
    return turn(ear[0], ear[1], ear[2]).dot(normal) > 0 && std::none_of(left.begin(), left.end(), covers);
  };
  while (left.size() > 3 && left.size() <= kMostCornersClipped) {
    std::size_t i = 0;
    while (i < left.size() && !is_ear(around(i))) ++i;
    if (i == left.size()) break;
    faces.push_back(around(i));
    left.erase(left.begin() + static_cast<std::ptrdiff_t>((i + 1) % left.size()));
  }
  for (std::size_t i = 2; i < left.size(); ++i) faces.push_back({left[0], left[i - 1], left[i]});
}

}  // namespace sheetlight::formats
