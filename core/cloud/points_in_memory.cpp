#include "core/cloud/points_in_memory.hpp"

#include "core/cloud/formats/cloud_builder.hpp"

namespace sheetlight {

LoadedCloud take_points(const PointsInMemory& points, const ReadOptions& options) {
  const Progress unwatched;
  formats::CloudBuilder builder(phrase("the array"), options, unwatched);
  if (points.up && !(points.up->allFinite() && points.up->norm() > 0))
    builder.fail(phrase("up must be a direction"));
  if (points.count == 0) return {};
  const formats::Scalar type = points.doubles ? formats::Scalar::Float64 : formats::Scalar::Float32;
  std::array<formats::FileColumn, 3> columns;
  std::array<formats::Source, 3> sources;
  for (int axis = 0; axis < 3; ++axis) {
    columns[axis] = {formats::Field::X + axis, type};
    sources[axis] = {static_cast<const char*>(points.first_x) + axis * size_of(type), points.stride_bytes,
                     type};
  }
  builder.allocate(columns, points.count);
  builder.copy(columns, sources, false);
  for (std::size_t i = 0; i + 3 <= points.corners.size(); i += 3)
    builder.add_polygon(points.corners.subspan(i, 3));
  LoadedCloud loaded = builder.finish();
  if (points.up) loaded.cloud.facts.up = points.up->normalized();
  return loaded;
}

}  // namespace sheetlight
