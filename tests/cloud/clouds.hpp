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

/// A slope on a belt that has run 100 km, with every fact known.
inline PointCloud far_cloud() {
  constexpr std::uint64_t kFirstFrame = 5'000'000'000;
  const Eigen::Vector3d up = Eigen::Vector3d::UnitZ();
  PointCloud cloud{.origin_mm = {1e8, -2e4, 0},
                   .facts = {.frame = CloudFrame::Table,
                             .up = up,
                             .table = Eigen::Hyperplane<double, 3>(up, -2),
                             .table_removed = true,
                             .rig_hash = "0123456789abcdef",
                             .complete = false,
                             .lost_frame_count = 3,
                             .lost_frames = {{kFirstFrame + 20, kFirstFrame + 22}}}};
  for (std::uint16_t i = 0; i < 100; ++i) {
    const Eigen::Vector2f place = 0.3137F * Eigen::Vector2i(i / 10, i % 10).cast<float>();
    cloud.points_mm.emplace_back(place.x(), place.y(), 5 + place.x() / 3);
    cloud.grid.push_back({kFirstFrame + i / 10, static_cast<std::uint16_t>(i % 10)});
    cloud.viewpoints_mm.emplace_back(place.x(), 0, 200);
  }
  return cloud;
}

}  // namespace sheetlight::test
