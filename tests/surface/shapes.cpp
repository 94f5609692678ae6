#include "tests/surface/shapes.hpp"

#include <algorithm>
#include <random>

#include "core/cloud/cloud_edit.hpp"
#include "core/surface/mesh.hpp"

namespace sheetlight::test {
namespace {

class Chance {
 public:
  explicit Chance(unsigned seed) : engine_(seed) {}
  float between(float low, float high) { return std::uniform_real_distribution(low, high)(engine_); }
  Eigen::Vector3f gaussian() { return {normal_(engine_), normal_(engine_), normal_(engine_)}; }
  Eigen::Vector3f direction() { return gaussian().normalized(); }

 private:
  std::mt19937 engine_;
  std::normal_distribution<float> normal_;
};

}  // namespace

PointCloud figure(unsigned shape, std::size_t count, unsigned seed) {
  struct Lump {
    Eigen::Vector3f direction;
    float height;
    float sharpness;
  };
  Chance design(shape);
  std::vector<Lump> lumps;
  for (int i = 0; i < 14; ++i)
    lumps.push_back({design.direction(), design.between(-0.15F, 0.25F), design.between(5, 40)});
  const Eigen::Vector3f radii_mm(40, 32, 70);
  Chance chance(seed);
  PointCloud cloud;
  while (cloud.size() < count) {
    const Eigen::Vector3f direction = chance.direction();
    float radius = 1;
    Eigen::Vector3f slope = Eigen::Vector3f::Zero();
    for (const Lump& lump : lumps) {
      const float rise = lump.height * std::exp(lump.sharpness * (lump.direction.dot(direction) - 1));
      radius += rise;
      slope += rise * lump.sharpness * (lump.direction - lump.direction.dot(direction) * direction);
    }
    cloud.points_mm.emplace_back(radius * direction.cwiseProduct(radii_mm));
    cloud.normals.push_back((radius * direction - slope).cwiseQuotient(radii_mm).normalized());
  }
  return cloud;
}

PointCloud box_mesh(const Eigen::AlignedBox3f& box_mm) {
  PointCloud mesh;
  for (int i = 0; i < 8; ++i)
    mesh.points_mm.push_back(box_mm.corner(static_cast<Eigen::AlignedBox3f::CornerType>(i)));
  mesh.faces = {{0, 2, 1}, {1, 2, 3}, {4, 5, 6}, {5, 7, 6}, {0, 1, 4}, {1, 5, 4},
                {2, 6, 3}, {3, 6, 7}, {0, 4, 2}, {2, 4, 6}, {1, 3, 5}, {3, 7, 5}};
  return mesh;
}

PointCloud machined_part(unsigned shape, std::size_t count, unsigned seed) {
  Chance design(shape);
  const Eigen::Vector3f half_mm(60, 40, 15);
  std::vector<Eigen::AlignedBox3f> blocks{{-half_mm, half_mm}};
  for (int i = 0; i < 9; ++i) {
    const Eigen::Vector3f direction = design.direction();
    const Eigen::Vector3f centre = direction / direction.cwiseQuotient(half_mm).cwiseAbs().maxCoeff();
    const Eigen::Vector3f half{design.between(3, 12), design.between(3, 12), design.between(3, 10)};
    blocks.emplace_back(centre - half, centre + half);
  }
  PointCloud mesh;
  for (const auto& block : blocks) append(mesh, box_mesh(block));
  // Sampling a mesh always gives the same points, so the seed varies their number.
  return part_where(sample_faces(mesh, count * 5 / 4 + 101 * (seed % 16)), [&](const Eigen::Vector3f& point) {
    return std::ranges::none_of(blocks, [&](const Eigen::AlignedBox3f& block) {
      return (point - block.min()).cwiseMin(block.max() - point).minCoeff() > 1e-3F;
    });
  });
}

PointCloud ball(float radius_mm, std::size_t count, unsigned seed) {
  Chance chance(seed);
  PointCloud cloud;
  while (cloud.size() < count)
    cloud.points_mm.emplace_back(radius_mm * cloud.normals.emplace_back(chance.direction()));
  return cloud;
}

PointCloud linear_scan(int columns, int frames, float column_mm, float frame_mm,
                       const std::function<float(float, float)>& height_mm) {
  PointCloud cloud;
  for (int frame = 0; frame < frames; ++frame) {
    for (int column = 0; column < columns; ++column) {
      const float x = static_cast<float>(column) * column_mm;
      const float y = static_cast<float>(frame) * frame_mm;
      const float z = height_mm(x, y);
      if (std::isnan(z)) continue;
      cloud.points_mm.emplace_back(x, y, z);
      cloud.grid.push_back({static_cast<std::uint32_t>(frame), static_cast<std::uint16_t>(column), 0});
      cloud.viewpoints_mm.emplace_back(static_cast<float>(columns) * column_mm / 2, y - 100, 200);
    }
  }
  return cloud;
}

PointCloud part_where(PointCloud cloud, const std::function<bool(const Eigen::Vector3f&)>& inside) {
  std::vector<std::uint8_t> keep;
  for (const Eigen::Vector3f& point : cloud.points_mm) keep.push_back(inside(point) ? 1 : 0);
  keep_only(cloud, keep);
  return cloud;
}

PointCloud roughened(PointCloud cloud, float noise_mm, std::size_t strays, unsigned seed) {
  Chance chance(seed);
  const Eigen::AlignedBox3f box = bounds(cloud);
  cloud.normals.clear();
  for (Eigen::Vector3f& point : cloud.points_mm) point += noise_mm * chance.gaussian();
  for (std::size_t i = 0; i < strays; ++i) {
    const Eigen::Vector3f share{chance.between(-0.1F, 1.1F), chance.between(-0.1F, 1.1F),
                                chance.between(-0.1F, 1.1F)};
    cloud.points_mm.emplace_back(box.min() + share.cwiseProduct(box.sizes()));
  }
  return cloud;
}

Eigen::Isometry3d random_pose(unsigned seed) {
  Chance chance(seed);
  Eigen::Isometry3d pose(
      Eigen::AngleAxisd{chance.between(1, 3.14F), chance.gaussian().cast<double>().normalized()});
  pose.translation() = 150 * chance.gaussian().cast<double>();
  return pose;
}

double ScanPair::error_mm(const Eigen::Isometry3d& pose) const {
  double worst_mm = 0;
  for (std::size_t i = 0; i < moving.size(); i += 50) {
    const Eigen::Vector3d point = moving.points_mm[i].cast<double>();
    worst_mm = std::max(worst_mm, (pose * point - fixed_from_moving * point).norm());
  }
  return worst_mm;
}

ScanPair overlapping_halves(const PointCloud& first, const PointCloud& second, float noise_mm,
                            unsigned seed) {
  const Eigen::Vector3f across = Chance(seed).direction();
  const auto two_thirds = [&](const PointCloud& cloud, const Eigen::Vector3f& direction,
                              unsigned noise_seed) {
    std::vector<float> depths;
    for (const Eigen::Vector3f& point : cloud.points_mm) depths.push_back(direction.dot(point));
    const auto third = depths.begin() + static_cast<std::ptrdiff_t>(depths.size() / 3);
    std::ranges::nth_element(depths, third);
    return roughened(
        part_where(cloud, [&](const Eigen::Vector3f& point) { return direction.dot(point) > *third; }),
        noise_mm, cloud.size() / 100, noise_seed);
  };
  ScanPair pair{two_thirds(first, across, seed + 1), two_thirds(second, -across, seed + 2),
                random_pose(seed + 3)};
  transform(pair.moving, pair.fixed_from_moving.inverse());
  return pair;
}

}  // namespace sheetlight::test
