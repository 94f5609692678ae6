#include "core/cloud/formats/fields.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include "core/base/text.hpp"

namespace sheetlight::formats {
namespace {

static_assert(std::endian::native == std::endian::little, "the writers copy values as they lie in memory");

struct Names {
  std::string_view written;
  std::string_view others;  // in lower case, letters and digits only
};

constexpr std::array<Names, kFieldCount> kNames{{
    {"x", "x posx xpos positionx xposition pointx points0 coordx xcoord xcoordinate xaxis"},
    {"y", "y posy ypos positiony yposition pointy points1 coordy ycoord ycoordinate yaxis"},
    {"z", "z posz zpos positionz zposition pointz points2 coordz zcoord zcoordinate zaxis"},
    {"nx", "nx normalx normals0"},
    {"ny", "ny normaly normals1"},
    {"nz", "nz normalz normals2"},
    {"red", "red r rf diffusered"},
    {"green", "green g gf diffusegreen"},
    {"blue", "blue b bf diffuseblue"},
    {"intensity", "intensity scalarintensity reflectance"},
    {"confidence", "confidence scalarconfidence"},
    {"deviation", "deviation scalardeviation"},
    {"frame", "frame scalarframe"},
    {"column", "column scalarcolumn"},
    {"laser", "laser scalarlaser"},
    {"viewpoint_x", "viewpointx vpx scalarviewpointx"},
    {"viewpoint_y", "viewpointy vpy scalarviewpointy"},
    {"viewpoint_z", "viewpointz vpz scalarviewpointz"},
}};

template <class Action>
auto with_type(Scalar type, const Action& action) {
  switch (type) {
    case Scalar::Int8: return action(std::int8_t{});
    case Scalar::UInt8: return action(std::uint8_t{});
    case Scalar::Int16: return action(std::int16_t{});
    case Scalar::UInt16: return action(std::uint16_t{});
    case Scalar::Int32: return action(std::int32_t{});
    case Scalar::UInt32: return action(std::uint32_t{});
    case Scalar::Int64: return action(std::int64_t{});
    case Scalar::UInt64: return action(std::uint64_t{});
    case Scalar::Float32: return action(float{});
    case Scalar::Float64: break;
  }
  return action(double{});
}

template <std::size_t Size>
void copy_unchanged(const Source source, const Target target, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(target.data + i * target.stride, source.data + i * source.stride, Size);
  }
}

template <class Item>
Source column_in(const std::vector<Item>& items, std::size_t offset, Scalar type) {
  return {items.empty() ? nullptr : reinterpret_cast<const char*>(items.data()) + offset, sizeof(Item), type};
}

}  // namespace

std::string_view name_of(Field field) { return kNames[static_cast<int>(field)].written; }

std::optional<Field> field_named(std::string_view name) {
  std::string plain = to_lower(name);
  std::erase_if(plain, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  for (int i = 0; i < kFieldCount; ++i) {
    for (const std::string_view known : split(kNames[i].others, ' ')) {
      if (known == plain) return static_cast<Field>(i);
    }
  }
  return std::nullopt;
}

std::size_t size_of(Scalar type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

double load(const char* data, Scalar type, bool swap_bytes) {
  return with_type(type, [&](auto value) {
    std::array<char, sizeof value> bytes{};
    std::memcpy(bytes.data(), data, bytes.size());
    if (swap_bytes) std::reverse(bytes.begin(), bytes.end());
    return static_cast<double>(std::bit_cast<decltype(value)>(bytes));
  });
}

void store(char* data, Scalar type, double value) {
  with_type(type, [&]<class T>(T stored) {
    if constexpr (std::is_floating_point_v<T>) {
      stored = static_cast<T>(value);
    } else if (value >= static_cast<double>(std::numeric_limits<T>::max())) {
      stored = std::numeric_limits<T>::max();
    } else if (!std::isnan(value)) {
      stored = static_cast<T>(std::max(value, static_cast<double>(std::numeric_limits<T>::min())));
    }
    std::memcpy(data, &stored, sizeof stored);
  });
}

void copy_values(const Source& source, const Target& target, std::size_t count, bool swap_bytes) {
  const std::size_t size = source.type == target.type && !swap_bytes ? size_of(source.type) : 0;
  switch (size) {
    case 1: copy_unchanged<1>(source, target, count); break;
    case 2: copy_unchanged<2>(source, target, count); break;
    case 4: copy_unchanged<4>(source, target, count); break;
    case 8: copy_unchanged<8>(source, target, count); break;
    default:
      for (std::size_t i = 0; i < count; ++i) {
        store(target.from_row(i).data, target.type, load(source.from_row(i).data, source.type, swap_bytes));
      }
  }
}

Source column_of(const PointCloud& cloud, Field field) {
  const auto after = [&](Field first) {
    return static_cast<std::size_t>(field) - static_cast<std::size_t>(first);
  };
  const auto axis_of = [&](const std::vector<Eigen::Vector3f>& vectors, Field first) {
    return column_in(vectors, sizeof(float) * after(first), Scalar::Float32);
  };
  if (field <= Field::Z) return axis_of(cloud.points_mm, Field::X);
  if (field <= Field::NormalZ) return axis_of(cloud.normals, Field::NormalX);
  if (field <= Field::Blue) return column_in(cloud.colours, after(Field::Red), Scalar::UInt8);
  switch (field) {
    case Field::Intensity: return column_in(cloud.intensity, 0, Scalar::Float32);
    case Field::Confidence: return column_in(cloud.confidence, 0, Scalar::Float32);
    case Field::Deviation: return column_in(cloud.deviation_mm, 0, Scalar::Float32);
    case Field::Frame: return column_in(cloud.grid, offsetof(GridIndex, frame), Scalar::UInt64);
    case Field::Column: return column_in(cloud.grid, offsetof(GridIndex, column), Scalar::UInt16);
    case Field::Laser: return column_in(cloud.grid, offsetof(GridIndex, laser), Scalar::UInt8);
    default: return axis_of(cloud.viewpoints_mm, Field::ViewpointX);
  }
}

Target column_of(PointCloud& cloud, Field field) {
  const Source source = column_of(std::as_const(cloud), field);
  return {const_cast<char*>(source.data), source.stride, source.type};
}

std::vector<Field> fields_of(const PointCloud& cloud) {
  std::vector<Field> fields{Field::X, Field::Y, Field::Z};
  for (int i = 3; i < kFieldCount; ++i) {
    if (column_of(cloud, Field::X + i).data != nullptr) fields.push_back(Field::X + i);
  }
  return fields;
}

}  // namespace sheetlight::formats
