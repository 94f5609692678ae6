#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/phrase.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/height_map.hpp"
#include "core/geometry/pose_json.hpp"
#include "core/pictures/pictures.hpp"
#include "core/pictures/value_picture.hpp"

namespace sheetlight {
namespace {

constexpr std::string_view kFormat = "sheetlight-height-map";
constexpr int kVersion = 1;
constexpr double kFinestStepMm = 1e-5;
constexpr double kLargestMapMm = 1e12;

Path scale_path(Path png) { return png += ".json"; }

/// The lowest height becomes 1 and the highest 65535.
HeightScale scale_for(const HeightMap& map) {
  Eigen::AlignedBox<double, 1> range_mm;
  for (const float height_mm : map.heights_mm) {
    if (!std::isnan(height_mm)) range_mm.extend(Eigen::Matrix<double, 1, 1>(height_mm));
  }
  if (range_mm.isEmpty()) return {0, kFinestStepMm};
  const double step_mm = std::max(range_mm.sizes()[0] / 65534, kFinestStepMm);
  return {range_mm.min()[0] - step_mm, step_mm};
}

Image as_levels(const HeightMap& map, const HeightScale& scale) {
  Image picture(map.width, map.height, PixelFormat::Mono16);
  for (int row = 0; row < map.height; ++row) {
    for (int column = 0; column < map.width; ++column) {
      if (!map.seen(column, row)) continue;
      const double steps = std::round((map.at(column, row) - scale.offset_mm) / scale.step_mm);
      const auto value = static_cast<std::uint16_t>(std::clamp(steps, 1.0, 65535.0));
      std::memcpy(picture.row(map.height - 1 - row) + sizeof value * column, &value, sizeof value);
    }
  }
  return picture;
}

ValuePicture as_floats(const HeightMap& map) {
  ValuePicture picture{static_cast<std::size_t>(map.width), static_cast<std::size_t>(map.height)};
  for (int row = map.height - 1; row >= 0; --row) {
    for (int column = 0; column < map.width; ++column) picture.values.push_back(map.at(column, row));
  }
  return picture;
}

}  // namespace

bool has_own_scale(const Path& picture) {
  std::error_code unreadable;
  return std::filesystem::exists(scale_path(picture), unreadable);
}

HeightScale write_height_map(const Path& picture, const HeightMap& map) {
  const bool floats = lower_extension(picture) != ".png";
  const HeightScale scale = floats ? HeightScale{0, 1} : scale_for(map);
  Json description = Json::object({{"format", kFormat},
                                   {"version", kVersion},
                                   {"cell_mm", map.cell_mm},
                                   {"origin_mm", Json::array_of(map.origin_mm)},
                                   {"offset_mm", scale.offset_mm},
                                   {"step_mm", scale.step_mm},
                                   {"map_from_cloud", pose_to_json(map.map_from_cloud)}});
  if (const Json facts = to_json(map.facts, Eigen::Vector3d::Zero()); facts.size() > 0)
    description.set("facts", facts);
  // A new picture must not end up beside an old scale.
  require_writable(scale_path(picture));
  floats ? write_float_tiff(picture, as_floats(map)) : write_png(picture, as_levels(map, scale).view());
  description.write(scale_path(picture));
  return scale;
}

HeightMap read_height_map(const Path& path) {
  const ValuePicture picture = read_value_picture(path);
  if (picture.whole_numbers && std::ranges::max(picture.values) <= 255 &&
      read_picture(path).format() != PixelFormat::Mono16)
    throw InputError(phrase("{} has 8 bits, but a height map is 16-bit grey; check the path", path.string()));
  const Json description = Json::read(scale_path(path));
  description.require_format(kFormat, kVersion);
  HeightMap map{static_cast<int>(picture.width), static_cast<int>(picture.height),
                description["cell_mm"].number()};
  if (!(map.cell_mm > 0)) description["cell_mm"].reject(phrase("above 0"));
  map.origin_mm = Eigen::Vector2d(description["origin_mm"].numbers(2).data());
  map.map_from_cloud = pose_from_json(description["map_from_cloud"]);
  if (description.has("facts")) map.facts = facts_from_json(description["facts"], Eigen::Vector3d::Zero());
  const HeightScale scale{description["offset_mm"].number(), description["step_mm"].number()};
  const double reach_mm = map.origin_mm.norm() + map.cell_mm * (map.width + map.height) +
                          std::abs(scale.offset_mm) + 65535 * std::abs(scale.step_mm) +
                          map.map_from_cloud.translation().norm();
  if (!(reach_mm < kLargestMapMm)) {
    throw InputError(phrase("{} gives the height map a size of {:g} mm; write the map again",
                            scale_path(path).string(), reach_mm));
  }
  for (int row = map.height - 1; row >= 0; --row) {
    for (int column = 0; column < map.width; ++column) {
      const float value = picture.values[static_cast<std::size_t>(row) * picture.width + column];
      const bool seen = picture.whole_numbers ? value != 0 : std::isfinite(value);
      map.heights_mm.push_back(seen ? static_cast<float>(scale.offset_mm + value * scale.step_mm) : NAN);
    }
  }
  return map;
}

}  // namespace sheetlight
