#include "core/cloud/profile_csv.hpp"

#include <algorithm>

#include "core/base/phrase.hpp"
#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/formats/formats.hpp"

namespace sheetlight {

PointCloud profile_of(const PointCloud& cloud, std::uint64_t frame, std::optional<int> laser) {
  if (cloud.grid.empty()) {
    throw InputError(phrase(
        "the cloud does not say which frame saw each point; use the PLY that `sheetlight scan` wrote"));
  }
  if (!laser) laser = cloud.grid.front().laser;
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < cloud.size(); ++i) {
    if (cloud.grid[i].frame == frame && cloud.grid[i].laser == laser) indices.push_back(i);
  }
  if (indices.empty()) {
    const auto [first, last] = std::ranges::minmax(cloud.grid, {}, &GridIndex::frame);
    throw InputError(
        phrase("the cloud has no point of frame {} and laser {}; its frames run from {} to {}, "
               "and it starts with laser {}",
               frame, *laser, first.frame, last.frame, first.laser));
  }
  std::ranges::stable_sort(indices, {}, [&](std::uint32_t i) { return cloud.grid[i].column; });
  return select(cloud, indices);
}

void write_profile_csv(const Path& path, const PointCloud& profile) {
  std::vector<float> along_mm(profile.size());
  double length_mm = 0;
  for (std::size_t i = 1; i < profile.size(); ++i) {
    length_mm += (profile.points_mm[i] - profile.points_mm[i - 1]).norm();
    along_mm[i] = static_cast<float>(length_mm);
  }
  AtomicFile file(path);
  formats::write_csv({file, CloudOutline::of(profile)}, profile, along_mm);
  file.commit();
}

}  // namespace sheetlight
