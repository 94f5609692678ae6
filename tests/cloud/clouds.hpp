#pragma once

#include <cmath>
#include <random>

#include "core/cloud/point_cloud.hpp"

namespace sheetlight::test {

/// Points of every magnitude. Each bit of `attributes` adds one attribute; the highest adds faces.
inline PointCloud arbitrary_cloud(std::size_t count, unsigned seed, std::uint8_t attributes = 0xFF) {
  std::mt19937 random(seed);
  const auto share = [&] { return std::uniform_real_distribution<float>()(random); };
  const auto length = [&] { return (share() - 0.5F) * std::pow(10.F, 10 * share() - 6); };
  const auto vector = [&] { return Eigen::Vector3f{length(), length(), length()}; };
  const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
  const auto has = [&](int bit) { return (attributes >> bit & 1) != 0; };
  PointCloud cloud;
  for (std::uint32_t i = 0; i < count; ++i) {
    cloud.points_mm.push_back(vector());
    if (has(0)) cloud.normals.push_back(vector().normalized());
    if (has(1)) cloud.colours.push_back({byte(), byte(), byte()});
    if (has(2)) cloud.intensity.push_back(65535 * share());
    if (has(3)) cloud.confidence.push_back(share());
    if (has(4)) cloud.deviation_mm.push_back(length());
    if (has(5))
      cloud.grid.push_back(
          {static_cast<std::uint32_t>(random()), static_cast<std::uint16_t>(random()), byte()});
    if (has(6)) cloud.viewpoints_mm.push_back(vector());
    if (has(7) && i >= 2) cloud.faces.push_back({i - 2, i - 1, i});
  }
  return cloud;
}

}  // namespace sheetlight::test
