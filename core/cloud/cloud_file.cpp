#include "core/cloud/cloud_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/cad_model.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/formats/height_grid.hpp"
#include "core/cloud/height_map.hpp"
#include "core/cloud/local_origin.hpp"

namespace sheetlight {
namespace {

enum class Format { Ply, Pcd, Xyz, Csv, Stl, Obj };

std::string known_extensions() { return phrase(".ply, .pcd, .xyz, .csv, .stl or .obj"); }

constexpr std::array<std::pair<std::string_view, Format>, 12> kFormats{{{".ply", Format::Ply},
                                                                        {".pcd", Format::Pcd},
                                                                        {".xyz", Format::Xyz},
                                                                        {".csv", Format::Csv},
                                                                        {".stl", Format::Stl},
                                                                        {".obj", Format::Obj},
                                                                        {".txt", Format::Xyz},
                                                                        {".asc", Format::Xyz},
                                                                        {".pts", Format::Xyz},
                                                                        {".tsv", Format::Xyz},
                                                                        {".xyzn", Format::Xyz},
                                                                        {".xyzrgb", Format::Xyz}}};

std::optional<Format> format_of(const Path& path) {
  const std::string extension = lower_extension(path);
  if (extension.empty()) return Format::Ply;
  for (const auto& [known, format] : kFormats) {
    if (extension == known) return format;
  }
  return std::nullopt;
}

Format output_format(const Path& path, bool has_faces) {
  const auto format = format_of(path);
  const std::string extension = lower_extension(path);
  // The other names of tables promise a layout that the writer does not have.
  if (!format ||
      (format == Format::Xyz && extension != ".xyz" && extension != ".txt" && extension != ".asc")) {
    throw UsageError(phrase("cannot write {}: {} is not a format for clouds; end the name in {}",
                            path.string(), extension, known_extensions()));
  }
  if (format == Format::Stl && !has_faces) {
    throw InputError(
        phrase("cannot write {}: STL holds only faces, and these are points; write a .ply, and "
               "make the STL with `sheetlight mesh`",
               path.string()));
  }
  return *format;
}

/// A file's bytes. Large files are mapped, which spares a copy as large as the cloud.
class FileBytes {
 public:
  explicit FileBytes(const Path& path) {
    std::error_code no_size;
    const std::size_t size = std::filesystem::file_size(path, no_size);
    const int descriptor = no_size || size < (1 << 20) ? -1 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
      mapping_ = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
      ::close(descriptor);
    }
    if (mapping_ == MAP_FAILED) copy_ = read_file(path);
    view_ = mapping_ == MAP_FAILED ? std::string_view(copy_)
                                   : std::string_view(static_cast<char*>(mapping_), size);
  }
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes() {
    if (mapping_ != MAP_FAILED) ::munmap(mapping_, view_.size());
  }

  [[nodiscard]] std::string_view view() const { return view_; }

 private:
  void* mapping_ = MAP_FAILED;
  std::string copy_;
  std::string_view view_;
};

/// Beyond this, STL's floats step by 0.008 mm or more.
constexpr double kStlReachMm = 65'536;

}  // namespace

LoadedCloud parse_cloud(std::string_view bytes, const Path& name, const ReadOptions& options,
                        const Progress& progress) {
  formats::CloudBuilder builder(name, options, progress);
  std::string decoded;
  bytes = decode_text(bytes, decoded);
  if (bytes.empty()) builder.fail(phrase("the file is empty; export or copy it again"));

  if (names_step_file(name)) {
    formats::read_model(*parse_cad_model(bytes, name, progress), builder);
    return builder.finish();
  }
  std::optional<Format> format = format_of(name);
  if (formats::looks_like_ply(bytes)) format = Format::Ply;
  if (formats::looks_like_pcd(bytes)) format = Format::Pcd;
  if (!format) {
    builder.fail(
        phrase("{} is not a format for clouds; export it as {}", lower_extension(name), known_extensions()));
  }
  switch (*format) {
    case Format::Ply: formats::read_ply(bytes, builder); break;
    case Format::Pcd: formats::read_pcd(bytes, builder); break;
    case Format::Stl: formats::read_stl(bytes, builder); break;
    case Format::Obj: formats::read_obj(bytes, builder); break;
    case Format::Xyz:
    case Format::Csv: formats::read_table(bytes, builder); break;
  }
  return builder.finish();
}

LoadedCloud load_cloud(const Path& path, const ReadOptions& options, const Progress& progress) {
  if (!names_height_picture(path)) return parse_cloud(FileBytes(path).view(), path, options, progress);
  if (!has_own_scale(path)) {
    formats::CloudBuilder builder(path, options, progress);
    formats::read_height_picture(path, builder);
    return builder.finish();
  }
  LoadedCloud loaded{to_point_cloud(read_height_map(path))};
  loaded.points_in_file = loaded.cloud.size();
  return loaded;
}

void LoadedCloud::require_points(const Path& path) const {
  if (!cloud.empty()) return;
  throw InputError(
      points_in_file > 0
          ? phrase("{} has no points with a finite position; scan or export it again", path.string())
          : phrase("{} has no points; scan or export it again", path.string()));
}

PointCloud read_cloud(const Path& path, const Progress& progress) {
  return load_cloud(path, {}, progress).cloud;
}

std::vector<std::string> cloud_extensions() {
  std::vector<std::string> extensions;
  for (const auto& [extension, format] : kFormats) extensions.emplace_back(extension);
  extensions.insert(extensions.end(), {".step", ".stp"});
  return extensions;
}

bool names_height_picture(const Path& path) {
  const std::string extension = lower_extension(path);
  return extension == ".png" || extension == ".tif" || extension == ".tiff";
}

bool names_table(const Path& path) {
  return format_of(path) == Format::Xyz || format_of(path) == Format::Csv;
}

bool holds_faces(const Path& path) {
  const auto format = format_of(path);
  return format == Format::Ply || format == Format::Stl || format == Format::Obj;
}

void require_cloud_output(const Path& path, bool has_faces) {
  output_format(path, has_faces);
  require_writable(path);
}

CloudOutline CloudOutline::of(const PointCloud& cloud) {
  return {cloud.size(), cloud.faces.size(), !cloud.origin_mm.isZero(0),
          cloud.grid.empty() ? 0 : std::ranges::max(cloud.grid, {}, &GridIndex::frame).frame};
}

CloudWriter::CloudWriter(const Path& path, const CloudOutline& whole, const WriteOptions& options)
    : path_(path), whole_(whole), options_(options), file_(path) {}

void CloudWriter::write(const PointCloud& piece, const Progress& progress) {
  const Format format = output_format(path_, whole_.faces > 0);
  if (const double reach_mm = piece.origin_mm.cwiseAbs().maxCoeff();
      format == Format::Stl && reach_mm > kStlReachMm) {
    throw InputError(
        phrase("cannot write {}: the mesh lies {:g} m from zero, where STL keeps only {:.2g} mm; write "
               "a .ply or an .obj",
               path_.string(), reach_mm / 1000, float_step_mm(reach_mm)));
  }
  const formats::Output output{file_, whole_, options_.ascii, std::exchange(first_, false), progress};
  switch (format) {
    case Format::Ply: formats::write_ply(output, piece); break;
    case Format::Pcd: formats::write_pcd(output, piece); break;
    case Format::Stl: formats::write_stl(output, piece); break;
    case Format::Obj: formats::write_obj(output, piece); break;
    case Format::Xyz: formats::write_xyz(output, piece); break;
    case Format::Csv: formats::write_csv(output, piece, {}); break;
  }
}

void write_cloud(const Path& path, const PointCloud& cloud, const WriteOptions& options,
                 const Progress& progress) {
  CloudWriter writer(path, CloudOutline::of(cloud), options);
  writer.write(cloud, progress);
  progress.report(phrase("Writing"), 1);
  writer.commit();
}

}  // namespace sheetlight
