#pragma once

#include <span>
#include <string_view>

#include "core/base/phrase.hpp"
#include "core/cloud/formats/cloud_builder.hpp"

namespace sheetlight {
struct CadModel;
}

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
void read_model(const CadModel& model, CloudBuilder& builder);
void read_table(std::string_view text, CloudBuilder& builder);

/// Where a writer puts one piece of a cloud.
struct Output {
  AtomicFile& file;
  CloudOutline whole;
  bool ascii = false;
  bool first = true;  ///< The header goes before this piece.
  Progress progress;
};

void write_ply(const Output& output, const PointCloud& cloud);
void write_pcd(const Output& output, const PointCloud& cloud);
void write_stl(const Output& output, const PointCloud& mesh);
void write_obj(const Output& output, const PointCloud& cloud);
void write_xyz(const Output& output, const PointCloud& cloud);
/// `along_mm`, unless it is empty, becomes a column after z.
void write_csv(const Output& output, const PointCloud& cloud, std::span<const float> along_mm);

}  // namespace sheetlight::formats
