#pragma once

#include <span>
#include <string_view>

#include "core/base/phrase.hpp"
#include "core/cloud/formats/cloud_builder.hpp"

/// The readers and writers behind cloud_file.hpp. Readers take bytes without a byte-order mark.
namespace sheetlight::formats {

/// The advice for a damaged file.
inline std::string again() { return phrase("export or copy it again"); }

bool looks_like_ply(std::string_view bytes);
bool looks_like_pcd(std::string_view bytes);

void read_ply(std::string_view bytes, CloudBuilder& builder);
void read_pcd(std::string_view bytes, CloudBuilder& builder);
void read_stl(std::string_view bytes, CloudBuilder& builder);
void read_obj(std::string_view text, CloudBuilder& builder);
void read_table(std::string_view text, const ReadOptions& options, CloudBuilder& builder);

/// The header for `point_count` points with the fields of `sample`. Without faces it has no face element.
std::string ply_header(const PointCloud& sample, std::size_t point_count, std::size_t face_count, bool ascii);
void write_ply_points(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress);

void write_ply(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress);
void write_pcd(AtomicFile& file, const PointCloud& cloud, bool ascii, const Progress& progress);
void write_stl(AtomicFile& file, const PointCloud& mesh, bool ascii, const Progress& progress);
void write_obj(AtomicFile& file, const PointCloud& cloud, const Progress& progress);
void write_xyz(AtomicFile& file, const PointCloud& cloud, const Progress& progress);
/// `along_mm`, unless it is empty, becomes a column after z.
void write_csv(AtomicFile& file, const PointCloud& cloud, std::span<const float> along_mm,
               const Progress& progress);

}  // namespace sheetlight::formats
