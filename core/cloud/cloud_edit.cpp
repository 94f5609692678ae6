#include "core/cloud/cloud_edit.hpp"

#include <algorithm>
#include <bitset>
#include <iterator>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/local_origin.hpp"

namespace sheetlight {
namespace {

constexpr std::uint32_t kGone = UINT32_MAX;

/// Calls `action` with each member that has an entry for each point.
template <class Action>
void for_each_attribute(const Action& action) {
  std::apply([&](auto... member) { (action(member), ...); },
             std::tuple(&PointCloud::points_mm, &PointCloud::normals, &PointCloud::colours,
                        &PointCloud::intensity, &PointCloud::confidence, &PointCloud::deviation_mm,
                        &PointCloud::grid, &PointCloud::viewpoints_mm));
}

std::vector<Triangle> renumbered(const std::vector<Triangle>& faces,
                                 const std::vector<std::uint32_t>& new_index) {
  std::vector<Triangle> kept;
  for (const Triangle& face : faces) {
    const Triangle moved{new_index[face[0]], new_index[face[1]], new_index[face[2]]};
    if (std::ranges::find(moved, kGone) == moved.end()) kept.push_back(moved);
  }
  return kept;
}

/// What to add to `later`'s frames so that none is next to one of `earlier`'s with the same laser.
std::uint64_t frame_shift(std::span<const GridIndex> earlier, std::span<const GridIndex> later) {
  std::bitset<256> lasers;
  std::uint64_t last = 0;
  for (const GridIndex& cell : earlier) {
    lasers.set(cell.laser);
    last = std::max(last, cell.frame);
  }
  const bool shared = std::ranges::any_of(later, [&](const GridIndex& cell) { return lasers[cell.laser]; });
  return shared ? last + kFramesBetweenScans : 0;
}

/// Moves every place by `new_from_old`, in true coordinates, and makes it relative to `origin_mm`.
void move_places(PointCloud& cloud, const Eigen::Affine3d& new_from_old, const Eigen::Vector3d& origin_mm) {
  const Eigen::Affine3d relative =
      Eigen::Translation3d(-origin_mm) * new_from_old * Eigen::Translation3d(cloud.origin_mm);
  // Apart, they take a tenth of the time of Eigen's product with a transform.
  const Eigen::Matrix3d linear = relative.linear();
  const Eigen::Vector3d shift_mm = relative.translation();
  for (auto* places : {&cloud.points_mm, &cloud.viewpoints_mm}) {
    for (Eigen::Vector3f& place : *places) place = (linear * place.cast<double>() + shift_mm).cast<float>();
  }
  cloud.facts = moved(std::move(cloud.facts), relative);
  cloud.origin_mm = origin_mm;
}

void move_places(PointCloud& cloud, const Eigen::Affine3d& new_from_old) {
  move_places(cloud, new_from_old,
              origin_near(new_from_old * (cloud.origin_mm + middle_of(cloud.points_mm))));
}

}  // namespace

Eigen::AlignedBox3f bounds(const PointCloud& cloud) {
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : cloud.points_mm) box.extend(point);
  return box;
}

Eigen::AlignedBox3d true_bounds(const PointCloud& cloud) {
  return cloud.empty() ? Eigen::AlignedBox3d() : bounds(cloud).cast<double>().translated(cloud.origin_mm);
}

void rebase(PointCloud& cloud, const Eigen::Vector3d& origin_mm) {
  if (origin_mm != cloud.origin_mm)
    move_places(cloud, Eigen::Affine3d::Identity(), Eigen::Vector3d(origin_mm));
}

PointCloud select(const PointCloud& cloud, std::span<const std::uint32_t> indices) {
  PointCloud chosen{.origin_mm = cloud.origin_mm, .facts = cloud.facts};
  for_each_attribute([&](auto member) {
    if ((cloud.*member).empty()) return;
    (chosen.*member).reserve(indices.size());
    for (const std::uint32_t i : indices) (chosen.*member).push_back((cloud.*member)[i]);
  });
  if (cloud.faces.empty()) return chosen;
  std::vector<std::uint32_t> new_index(cloud.size(), kGone);
  for (std::uint32_t i = 0; i < indices.size(); ++i) new_index[indices[i]] = i;
  chosen.faces = renumbered(cloud.faces, new_index);
  return chosen;
}

void keep_only(PointCloud& cloud, std::span<const std::uint8_t> keep) {
  for_each_attribute([&](auto member) {
    auto& items = cloud.*member;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (keep[i] != 0) items[kept++] = items[i];
    }
    items.resize(kept);
  });
  if (cloud.faces.empty()) return;
  std::vector<std::uint32_t> new_index;
  std::uint32_t next = 0;
  for (const std::uint8_t kept : keep) new_index.push_back(kept != 0 ? next++ : kGone);
  cloud.faces = renumbered(cloud.faces, new_index);
}

PointCloud crop(const PointCloud& cloud, const Eigen::AlignedBox3d& box_mm) {
  const Eigen::AlignedBox3f relative_mm = box_mm.translated(-cloud.origin_mm).cast<float>();
  std::vector<std::uint32_t> inside;
  for (std::uint32_t i = 0; i < cloud.size(); ++i) {
    if (relative_mm.contains(cloud.points_mm[i])) inside.push_back(i);
  }
  return select(cloud, inside);
}

void transform(PointCloud& cloud, const Eigen::Isometry3d& new_from_old) {
  if (new_from_old.matrix().isIdentity(0)) return;
  move_places(cloud, Eigen::Affine3d(new_from_old));
  cloud.facts.frame = CloudFrame::Unknown;
  const Eigen::Matrix3f rotation = new_from_old.linear().cast<float>();
  for (Eigen::Vector3f& normal : cloud.normals) normal = rotation * normal;
}

void rescale(PointCloud& cloud, double factor) {
  if (factor == 1) return;
  const auto times = static_cast<float>(factor);
  if (!(times > 0)) throw UsageError(phrase("the scale is {:g}, but must be above 0", factor));
  const auto fits = [&](const Eigen::Vector3f& point) {
    return (times * (point + cloud.origin_mm.cast<float>())).allFinite();
  };
  if (!std::ranges::all_of(cloud.points_mm, fits))
    throw UsageError(phrase("the scale is {:g}, which is too large", factor));
  move_places(cloud, Eigen::Affine3d(Eigen::Scaling(factor)));
  for (float& deviation : cloud.deviation_mm) deviation *= times;
}

std::vector<std::string> attributes_of(const PointCloud& cloud) {
  std::vector<std::string> names;
  const auto note = [&](const auto& values, const char* name) {
    if (!values.empty()) names.emplace_back(name);
  };
  note(cloud.normals, "normals");
  note(cloud.colours, "colour");
  note(cloud.intensity, "intensity");
  note(cloud.confidence, "confidence");
  note(cloud.deviation_mm, "deviation");
  note(cloud.grid, "grid");
  note(cloud.viewpoints_mm, "viewpoints");
  return names;
}

std::vector<std::string> append(PointCloud& cloud, const PointCloud& other) {
  std::vector<std::string> dropped;
  if (other.empty()) return dropped;
  if (cloud.empty()) {
    cloud = other;
    return dropped;
  }
  if (other.origin_mm != cloud.origin_mm) {
    PointCloud rebased = other;
    rebase(rebased, cloud.origin_mm);
    return append(cloud, rebased);
  }
  std::array both{attributes_of(cloud), attributes_of(other)};
  for (auto& names : both) std::ranges::sort(names);
  std::ranges::set_symmetric_difference(both[0], both[1], std::back_inserter(dropped));

  const auto first = static_cast<std::uint32_t>(cloud.size());
  const std::uint64_t shift = frame_shift(cloud.grid, other.grid);
  for_each_attribute([&](auto member) {
    auto& items = cloud.*member;
    if ((other.*member).empty()) items = {};
    if (!items.empty()) items.insert(items.end(), (other.*member).begin(), (other.*member).end());
  });
  for (std::size_t i = first; i < cloud.grid.size(); ++i) cloud.grid[i].frame += shift;
  cloud.facts = merged(cloud.facts, other.facts, shift);
  for (const Triangle& face : other.faces)
    cloud.faces.push_back({face[0] + first, face[1] + first, face[2] + first});
  return dropped;
}

}  // namespace sheetlight
