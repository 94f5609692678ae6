#include <algorithm>
#include <charconv>
#include <cstring>

#include <Eigen/Geometry>
#include <fmt/core.h>

#include "core/base/parallel.hpp"
#include "core/cloud/cloud_facts.hpp"
#include "core/cloud/formats/formats.hpp"

namespace sheetlight::formats {
namespace {

/// Calls `encode(begin, end, out)` for blocks of rows on every core, and writes one batch of blocks while
/// the next is being encoded.
template <class Encode>
void write_blocks(const Output& output, std::size_t count, const Encode& encode) {
  constexpr std::size_t kRows = 1 << 15;
  const std::size_t batch = std::clamp(worker_count(), 4, 16);
  std::vector<std::string> encoded(batch);
  std::vector<std::string> waiting(batch);
  for (std::size_t first = 0; first < count; first += batch * kRows) {
    output.progress.report("Writing", static_cast<double>(first) / static_cast<double>(count));
    parallel_for(batch + 1, [&](std::size_t task) {
      if (task == 0) {
        for (const std::string& block : waiting) output.file.write(block);
        return;
      }
      const std::size_t begin = std::min(first + (task - 1) * kRows, count);
      encoded[task - 1].clear();
      if (begin < count) encode(begin, std::min(begin + kRows, count), encoded[task - 1]);
    });
    std::swap(encoded, waiting);
  }
  for (const std::string& block : waiting) output.file.write(block);
}

/// The shortest text that reads back as the same number.
template <class Number>
void print(std::string& out, Number value, char after) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, value).ptr;
  *end++ = after;
  out.append(text.data(), end);
}

void print_vector(std::string& out, std::string_view before, const Eigen::Vector3f& vector) {
  out += before;
  for (int axis = 0; axis < 3; ++axis) print(out, vector[axis], axis < 2 ? ' ' : '\n');
}

template <class Value>
void append_bytes(std::string& out, const Value& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// A column on its way to a file.
struct Column {
  Source source;
  Scalar written = source.type;
  double origin_mm = 0;  ///< Added to each value.
};

Column column_for(const Output& output, const PointCloud& cloud, Field field) {
  Column column{column_of(cloud, field)};
  if (const std::optional<int> axis = axis_of_place(field); axis && output.whole.far)
    return {column.source, Scalar::Float64, cloud.origin_mm[*axis]};
  if (field != Field::Frame) return column;
  // Other programs read no integer of 64 bits. Small numbers are copied from the lower half.
  if (output.whole.last_frame > UINT32_MAX) return {column.source, Scalar::Float64};
  column.written = column.source.type = Scalar::UInt32;
  return column;
}

std::vector<Column> columns_for(const Output& output, const PointCloud& cloud,
                                std::span<const Field> fields) {
  std::vector<Column> columns;
  for (const Field field : fields) columns.push_back(column_for(output, cloud, field));
  return columns;
}

/// With an origin, a coordinate has more digits than a float.
void print_coordinate(std::string& out, float value, double origin_mm, char after) {
  origin_mm == 0 ? print(out, value, after) : print(out, origin_mm + value, after);
}

void write_text_rows(const Output& output, std::span<const Column> columns, std::size_t count,
                     char separator) {
  write_blocks(output, count, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t row = begin; row < end; ++row) {
      for (const Column& column : columns) {
        const Source cell = column.source.from_row(row);
        if (cell.type == Scalar::Float32) {
          print_coordinate(out, static_cast<float>(load(cell.data, cell.type)), column.origin_mm, separator);
        } else {
          std::uint64_t whole = 0;
          std::memcpy(&whole, cell.data, size_of(cell.type));
          print(out, whole, separator);
        }
      }
      out.back() = '\n';
    }
  });
}

void write_rows(const Output& output, std::span<const Column> columns, std::size_t count) {
  if (output.ascii) {
    write_text_rows(output, columns, count, ' ');
    return;
  }
  constexpr std::size_t kRowsInCache = 512;
  std::size_t stride = 0;
  for (const Column& column : columns) stride += size_of(column.written);
  write_blocks(output, count, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t row = begin; row < end; row += kRowsInCache) {
      const std::size_t rows = std::min(kRowsInCache, end - row);
      out.resize(out.size() + rows * stride);
      char* data = out.data() + (row - begin) * stride;
      for (const Column& column : columns) {
        const Target target{data, stride, column.written};
        copy_values(column.source.from_row(row), target, rows);
        for (std::size_t i = 0; i < rows && column.origin_mm != 0; ++i)
          store(target.from_row(i).data, target.type,
                load(target.from_row(i).data, target.type) + column.origin_mm);
        data += size_of(column.written);
      }
    }
  });
}

std::string comments_of(const PointCloud& cloud, std::string_view mark) {
  std::string text;
  for (const std::string& line : fact_comments(cloud.facts, cloud.origin_mm))
    text += fmt::format("{} {}\n", mark, line);
  return text;
}

std::string_view ply_name(Scalar type) {
  switch (type) {
    case Scalar::UInt8: return "uchar";
    case Scalar::UInt16: return "ushort";
    case Scalar::UInt32: return "uint";
    case Scalar::Float64: return "double";
    default: return "float";
  }
}

/// As the Point Cloud Library calls it.
std::string pcd_name(Field field) {
  const std::string_view name = name_of(field);
  if (field >= Field::NormalX && field <= Field::NormalZ) return fmt::format("normal_{}", name.back());
  if (field >= Field::ViewpointX) return fmt::format("vp_{}", name.back());
  return std::string(field == Field::Red ? "rgb" : name);
}

std::string ply_header(const Output& output, const PointCloud& cloud) {
  std::string header = fmt::format(
      "ply\nformat {} 1.0\ncomment Sheetlight, in millimetres\n{}element vertex {}\n",
      output.ascii ? "ascii" : "binary_little_endian", comments_of(cloud, "comment"), output.whole.points);
  for (const Field field : fields_of(cloud))
    header +=
        fmt::format("property {} {}\n", ply_name(column_for(output, cloud, field).written), name_of(field));
  if (output.whole.faces > 0)
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", output.whole.faces);
  return header + "end_header\n";
}

}  // namespace

void write_ply(const Output& output, const PointCloud& cloud) {
  if (output.first) output.file.write(ply_header(output, cloud));
  write_rows(output, columns_for(output, cloud, fields_of(cloud)), cloud.size());
  if (cloud.faces.empty()) return;
  const char corner_count = 3;
  std::vector<Column> columns{{Source{&corner_count, 0, Scalar::UInt8}}};
  for (const std::uint32_t& corner : cloud.faces.front())
    columns.push_back({Source{reinterpret_cast<const char*>(&corner), sizeof(Triangle), Scalar::UInt32}});
  write_rows(output, columns, cloud.faces.size());
}

void write_pcd(const Output& output, const PointCloud& cloud) {
  std::vector<std::uint32_t> packed;
  for (const Rgb& colour : cloud.colours) packed.push_back(colour.r << 16 | colour.g << 8 | colour.b);
  std::vector<Column> columns;
  std::string names;
  std::string sizes;
  std::string types;
  std::string counts;
  for (const Field field : fields_of(cloud)) {
    if (field == Field::Green || field == Field::Blue) continue;
    const bool colour = field == Field::Red;
    columns.push_back(colour ? Column{Source{reinterpret_cast<const char*>(packed.data()), 4, Scalar::UInt32}}
                             : column_for(output, cloud, field));
    names += fmt::format(" {}", pcd_name(field));
    sizes += fmt::format(" {}", size_of(columns.back().written));
    // By convention the bits of a packed colour pass for a float, except in text.
    types += columns.back().written >= Scalar::Float32 || (colour && !output.ascii) ? " F" : " U";
    counts += " 1";
  }
  if (output.first) {
    output.file.write(fmt::format(
        "# .PCD v0.7\n{6}VERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\nWIDTH {4}\nHEIGHT 1\n"
        "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {4}\nDATA {5}\n",
        names, sizes, types, counts, output.whole.points, output.ascii ? "ascii" : "binary",
        comments_of(cloud, "#")));
  }
  write_rows(output, columns, cloud.size());
}

void write_stl(const Output& output, const PointCloud& mesh) {
  const bool ascii = output.ascii;
  const Eigen::Vector3f origin_mm = mesh.origin_mm.cast<float>();
  std::string header = ascii ? "solid sheetlight\n" : fmt::format("{:80}", "Sheetlight, in millimetres");
  if (!ascii) append_bytes(header, static_cast<std::uint32_t>(mesh.faces.size()));
  output.file.write(header);
  write_blocks(output, mesh.faces.size(), [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t i = begin; i < end; ++i) {
      const Triangle& face = mesh.faces[i];
      std::array corners{mesh.points_mm[face[0]], mesh.points_mm[face[1]], mesh.points_mm[face[2]]};
      const Eigen::Vector3f normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
      for (Eigen::Vector3f& corner : corners) corner += origin_mm;
      if (ascii) {
        print_vector(out, "facet normal ", normal);
        out += " outer loop\n";
        for (const Eigen::Vector3f& corner : corners) print_vector(out, "  vertex ", corner);
        out += " endloop\nendfacet\n";
      } else {
        append_bytes(out, normal);
        append_bytes(out, corners);
        append_bytes(out, std::uint16_t{0});
      }
    }
  });
  if (ascii) output.file.write("endsolid sheetlight\n");
}

void write_obj(const Output& output, const PointCloud& cloud) {
  if (output.first) output.file.write("# Sheetlight, in millimetres\n" + comments_of(cloud, "#"));
  write_blocks(output, cloud.size(), [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t i = begin; i < end; ++i) {
      out += "v ";
      for (int axis = 0; axis < 3; ++axis)
        print_coordinate(out, cloud.points_mm[i][axis], cloud.origin_mm[axis], ' ');
      if (cloud.colours.empty()) out.back() = '\n';
      if (!cloud.colours.empty()) {
        const Rgb& colour = cloud.colours[i];
        print_vector(out, "", Eigen::Vector3f(colour.r, colour.g, colour.b) / 255);
      }
      if (!cloud.normals.empty()) print_vector(out, "vn ", cloud.normals[i]);
    }
  });
  write_blocks(output, cloud.faces.size(), [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t i = begin; i < end; ++i) {
      out += "f ";
      for (const std::uint32_t corner : cloud.faces[i]) {
        if (!cloud.normals.empty()) {
          print(out, corner + 1, '/');
          out += '/';
        }
        print(out, corner + 1, ' ');
      }
      out.back() = '\n';
    }
  });
}

void write_xyz(const Output& output, const PointCloud& cloud) {
  write_text_rows(output, columns_for(output, cloud, std::array{Field::X, Field::Y, Field::Z}), cloud.size(),
                  ' ');
}

void write_csv(const Output& output, const PointCloud& cloud, std::span<const float> along_mm) {
  std::string header;
  std::vector<Column> columns;
  for (const Field field : fields_of(cloud)) {
    const bool length = axis_of_place(field) || field == Field::Deviation;
    header += fmt::format("{}{},", name_of(field), length ? "_mm" : "");
    columns.push_back(column_for(output, cloud, field));
    if (field != Field::Z || along_mm.empty()) continue;
    header += "along_mm,";
    columns.push_back(
        {Source{reinterpret_cast<const char*>(along_mm.data()), sizeof(float), Scalar::Float32}});
  }
  header.back() = '\n';
  if (output.first) output.file.write(header);
  write_text_rows(output, columns, cloud.size(), ',');
}

}  // namespace sheetlight::formats
