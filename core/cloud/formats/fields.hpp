#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/cloud/point_cloud.hpp"

/// What every format shares: a cloud is a table with a row for each point and a column for each field.
namespace sheetlight::formats {

enum class Field {
  X,
  Y,
  Z,
  NormalX,
  NormalY,
  NormalZ,
  Red,
  Green,
  Blue,
  Intensity,
  Confidence,
  Deviation,
  Frame,
  Column,
  Laser,
  ViewpointX,
  ViewpointY,
  ViewpointZ,
};
inline constexpr int kFieldCount = static_cast<int>(Field::ViewpointZ) + 1;

/// The field `steps` after `first`, within a triple.
constexpr Field operator+(Field first, int steps) {
  return static_cast<Field>(static_cast<int>(first) + steps);
}

/// For a coordinate of a point or a viewpoint, which is relative to the cloud's origin: 0, 1 or 2.
constexpr std::optional<int> axis_of_place(Field field) {
  if (field > Field::Z && field < Field::ViewpointX) return std::nullopt;
  return static_cast<int>(field) - static_cast<int>(field <= Field::Z ? Field::X : Field::ViewpointX);
}

/// The name that is written.
std::string_view name_of(Field field);
/// Knows other programs' names too, and ignores case and punctuation.
std::optional<Field> field_named(std::string_view name);

enum class Scalar { Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64 };

std::size_t size_of(Scalar type);

/// Where a column's values lie in memory.
template <class Byte>
struct Strided {
  Byte* data = nullptr;
  std::size_t stride = 0;
  Scalar type = Scalar::Float32;

  [[nodiscard]] Strided from_row(std::size_t row) const { return {data + row * stride, stride, type}; }
};
using Source = Strided<const char>;
using Target = Strided<char>;

double load(const char* data, Scalar type, bool swap_bytes = false);
/// Integers are clamped to their range.
void store(char* data, Scalar type, double value);
void copy_values(const Source& source, const Target& target, std::size_t count, bool swap_bytes = false);

/// Its `data` is null when the cloud lacks the field.
Source column_of(const PointCloud& cloud, Field field);
Target column_of(PointCloud& cloud, Field field);

/// The fields that `cloud` has, in the order of their declaration.
std::vector<Field> fields_of(const PointCloud& cloud);

}  // namespace sheetlight::formats
