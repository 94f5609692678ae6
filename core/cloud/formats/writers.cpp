#include <algorithm>
#include <charconv>
#include <cstring>

#include <Eigen/Geometry>
#include <fmt/core.h>

#include "core/base/parallel.hpp"
#include "core/cloud/formats/formats.hpp"

namespace sheetlight::formats {
namespace {

/// Calls `encode(begin, end, out)` for blocks of rows on every core, and writes one batch of blocks while
/// the next is being encoded.
template <class Encode>
void write_blocks(AtomicFile& file, std::size_t count, const Progress& progress, const Encode& encode) {
  constexpr std::size_t kRows = 1 << 15;
  const std::size_t batch = std::clamp(worker_count(), 4, 16);
  std::vector<std::string> encoded(batch);
  std::vector<std::string> waiting(batch);
  for (std::size_t first = 0; first < count; first += batch * kRows) {
    progress.report("Writing", static_cast<double>(first) / static_cast<double>(count));
    parallel_for(batch + 1, [&](std::size_t task) {
      if (task == 0) {
        for (const std::string& block : waiting) file.write(block);
        return;
      }
      const std::size_t begin = std::min(first + (task - 1) * kRows, count);
      encoded[task - 1].clear();
      if (begin < count) encode(begin, std::min(begin + kRows, count), encoded[task - 1]);
    });
    std::swap(encoded, waiting);
  }
  for (const std::string& block : waiting) file.write(block);
}

/// The shortest text that reads back as the same number.
template <class Number>
void print(std::string& out, Number value, char after) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), text.data() + text.size() - 1, value).ptr;
  *end++ = after;
  out.append(text.data(), end);
}

void print_vector(std::string& out, std::string_view before, const Eigen::Vector3f& vector,
                  char after = '\n') {
  out += before;
  for (int axis = 0; axis < 3; ++axis) print(out, vector[axis], axis < 2 ? ' ' : after);
}

template <class Value>
void append_bytes(std::string& out, const Value& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void write_text_rows(AtomicFile& file, std::span<const Source> columns, std::size_t count, char separator,
                     const Progress& progress) {
  write_blocks(file, count, progress, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t row = begin; row < end; ++row) {
      for (const Source& column : columns) {
        const double value = load(column.from_row(row).data, column.type);
        if (column.type == Scalar::Float32) {
          print(out, static_cast<float>(value), separator);
        } else {
          print(out, static_cast<std::int64_t>(value), separator);
        }
      }
      out.back() = '\n';
    }
  });
}

void write_rows(AtomicFile& file, std::span<const Source> columns, std::size_t count, bool ascii,
                const Progress& progress) {
  if (ascii) {
    write_text_rows(file, columns, count, ' ', progress);
    return;
  }
  constexpr std::size_t kRowsInCache = 512;
  std::size_t stride = 0;
  for (const Source& column : columns) stride += size_of(column.type);
  write_blocks(file, count, progress, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t row = begin; row < end; row += kRowsInCache) {
      const std::size_t rows = std::min(kRowsInCache, end - row);
      out.resize(out.size() + rows * stride);
      char* data = out.data() + (row - begin) * stride;
      for (const Source& column : columns) {
        copy_values(column.from_row(row), {data, stride, column.type}, rows);
        data += size_of(column.type);
      }
    }
  });
}

std::vector<Source> columns_of(const PointCloud& cloud, std::span<const Field> fields) {
  std::vector<Source> columns;
  for (const Field field : fields) columns.push_back(column_of(cloud, field));
  return columns;
}

std::string_view ply_name(Scalar type) {
  switch (type) {
    case Scalar::UInt8: return "uchar";
    case Scalar::UInt16: return "ushort";
    case Scalar::UInt32: return "uint";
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

}  // namespace

std::string ply_header(const PointCloud& sample, std::size_t point_count, std::size_t face_count,
                       bool ascii) {
  std::string header =
      fmt::format("ply\nformat {} 1.0\ncomment Sheetlight, in millimetres\nelement vertex {}\n",
                  ascii ? "ascii" : "binary_little_endian", point_count);
  for (const Field field : fields_of(sample)) {
    header += fmt::format("property {} {}\n", ply_name(column_of(sample, field).type), name_of(field));
  }
  if (face_count > 0)
    header += fmt::format("element face {}\nproperty list uchar int vertex_indices\n", face_count);
  return header + "end_header\n";
}

void write_ply_points(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress) {
  write_rows(file, columns_of(cloud, fields_of(cloud)), cloud.size(), ascii, progress);
}

void write_ply(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress) {
  file.write(ply_header(cloud, cloud.size(), cloud.faces.size(), ascii));
  write_ply_points(file, cloud, ascii, progress);
  if (cloud.faces.empty()) return;
  const char corner_count = 3;
  std::vector<Source> columns{{&corner_count, 0, Scalar::UInt8}};
  for (const std::uint32_t& corner : cloud.faces.front()) {
    columns.push_back({reinterpret_cast<const char*>(&corner), sizeof(Triangle), Scalar::UInt32});
  }
  write_rows(file, columns, cloud.faces.size(), ascii, progress);
}

void write_pcd(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress) {
  std::vector<std::uint32_t> packed;
  for (const Rgb& colour : cloud.colours) packed.push_back(colour.r << 16 | colour.g << 8 | colour.b);
  std::vector<Source> columns;
  std::string names;
  std::string sizes;
  std::string types;
  std::string counts;
  for (const Field field : fields_of(cloud)) {
    if (field == Field::Green || field == Field::Blue) continue;
    const bool colour = field == Field::Red;
    columns.push_back(colour ? Source{reinterpret_cast<const char*>(packed.data()), 4, Scalar::UInt32}
                             : column_of(cloud, field));
    names += fmt::format(" {}", pcd_name(field));
    sizes += fmt::format(" {}", size_of(columns.back().type));
    // By convention the bits of a packed colour pass for a float, except in text.
    types += columns.back().type == Scalar::Float32 || (colour && !ascii) ? " F" : " U";
    counts += " 1";
  }
  file.write(
      fmt::format("# .PCD v0.7\nVERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\nWIDTH {4}\nHEIGHT 1\n"
                  "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS {4}\nDATA {5}\n",
                  names, sizes, types, counts, cloud.size(), ascii ? "ascii" : "binary"));
  write_rows(file, columns, cloud.size(), ascii, progress);
}

void write_stl(AtomicFile& file, const PointCloud& mesh, bool ascii, const Progress& progress) {
  std::string header = ascii ? "solid sheetlight\n" : fmt::format("{:80}", "Sheetlight, in millimetres");
  if (!ascii) append_bytes(header, static_cast<std::uint32_t>(mesh.faces.size()));
  file.write(header);
  write_blocks(file, mesh.faces.size(), progress, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t i = begin; i < end; ++i) {
      const Triangle& face = mesh.faces[i];
      const std::array corners{mesh.points_mm[face[0]], mesh.points_mm[face[1]], mesh.points_mm[face[2]]};
      const Eigen::Vector3f normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalized();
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
  if (ascii) file.write("endsolid sheetlight\n");
}

void write_obj(AtomicFile& file, const PointCloud& cloud, const Progress& progress) {
  file.write("# Sheetlight, in millimetres\n");
  write_blocks(file, cloud.size(), progress, [&](std::size_t begin, std::size_t end, std::string& out) {
    for (std::size_t i = begin; i < end; ++i) {
      print_vector(out, "v ", cloud.points_mm[i], cloud.colours.empty() ? '\n' : ' ');
      if (!cloud.colours.empty()) {
        const Rgb& colour = cloud.colours[i];
        print_vector(out, "", Eigen::Vector3f(colour.r, colour.g, colour.b) / 255);
      }
      if (!cloud.normals.empty()) print_vector(out, "vn ", cloud.normals[i]);
    }
  });
  write_blocks(file, cloud.faces.size(), progress, [&](std::size_t begin, std::size_t end, std::string& out) {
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

void write_xyz(AtomicFile& file, const PointCloud& cloud, const Progress& progress) {
  write_text_rows(file, columns_of(cloud, std::array{Field::X, Field::Y, Field::Z}), cloud.size(), ' ',
                  progress);
}

void write_csv(AtomicFile& file, const PointCloud& cloud, std::span<const float> along_mm,
               const Progress& progress) {
  std::string header;
  std::vector<Source> columns;
  for (const Field field : fields_of(cloud)) {
    const bool length = field <= Field::Z || field == Field::Deviation || field >= Field::ViewpointX;
    header += fmt::format("{}{},", name_of(field), length ? "_mm" : "");
    columns.push_back(column_of(cloud, field));
    if (field != Field::Z || along_mm.empty()) continue;
    header += "along_mm,";
    columns.push_back({reinterpret_cast<const char*>(along_mm.data()), sizeof(float), Scalar::Float32});
  }
  header.back() = '\n';
  file.write(header);
  write_text_rows(file, columns, cloud.size(), ',', progress);
}

}  // namespace sheetlight::formats
