#include "core/cloud/cloud_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/phrase.hpp"
#include "core/base/text.hpp"
#include "core/cloud/formats/formats.hpp"
#include "core/cloud/height_map.hpp"
#include "core/scan/scan_cloud.hpp"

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

/// The part of a growing scan that existed at one moment.
struct Snapshot {
  explicit Snapshot(const ScanCloud& scan) {
    profile_count = scan.visit(0, [&](const ProfileRecord& profile, std::span<const ScanPoint> points) {
      point_count += points.size();
      coloured = coloured || profile.coloured;
    });
  }

  std::size_t profile_count = 0;
  std::size_t point_count = 0;
  bool coloured = false;
};

void resize_for_scan(PointCloud& cloud, std::size_t count, bool coloured) {
  cloud.points_mm.resize(count);
  cloud.intensity.resize(count);
  cloud.confidence.resize(count);
  cloud.grid.resize(count);
  cloud.viewpoints_mm.resize(count);
  if (coloured) cloud.colours.resize(count);
}

void copy_profile(const ProfileRecord& profile, std::span<const ScanPoint> points, PointCloud& cloud,
                  std::size_t at) {
  const Eigen::Vector3f viewpoint_mm(profile.viewpoint_mm.data());
  for (const ScanPoint& point : points) {
    cloud.points_mm[at] = {point.x_mm, point.y_mm, point.z_mm};
    cloud.intensity[at] = point.intensity;
    cloud.confidence[at] = static_cast<float>(point.confidence) / 255;
    cloud.grid[at] = {profile.frame, point.column, profile.laser};
    cloud.viewpoints_mm[at] = viewpoint_mm;
    if (!cloud.colours.empty()) cloud.colours[at] = point.colour;
    ++at;
  }
}

}  // namespace

LoadedCloud parse_cloud(std::string_view bytes, const Path& name, const ReadOptions& options,
                        const Progress& progress) {
  formats::CloudBuilder builder(name, progress);
  std::string decoded;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    decoded = decode_text(std::string(bytes));
    bytes = decoded;
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (bytes.empty()) builder.fail(phrase("the file is empty; export or copy it again"));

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
    case Format::Csv: formats::read_table(bytes, options, builder); break;
  }
  return builder.finish();
}

LoadedCloud load_cloud(const Path& path, const ReadOptions& options, const Progress& progress) {
  if (lower_extension(path) != ".png") return parse_cloud(FileBytes(path).view(), path, options, progress);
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
  return extensions;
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

void write_cloud(const Path& path, const PointCloud& cloud, const WriteOptions& options,
                 const Progress& progress) {
  const Format format = output_format(path, !cloud.faces.empty());
  AtomicFile file(path);
  switch (format) {
    case Format::Ply: formats::write_ply(file, cloud, options.ascii, progress); break;
    case Format::Pcd: formats::write_pcd(file, cloud, options.ascii, progress); break;
    case Format::Stl: formats::write_stl(file, cloud, options.ascii, progress); break;
    case Format::Obj: formats::write_obj(file, cloud, progress); break;
    case Format::Xyz: formats::write_xyz(file, cloud, progress); break;
    case Format::Csv: formats::write_csv(file, cloud, {}, progress); break;
  }
  progress.report(phrase("Writing"), 1);
  file.commit();
}

PointCloud to_point_cloud(const ScanCloud& scan) {
  const Snapshot snapshot(scan);
  PointCloud cloud;
  resize_for_scan(cloud, snapshot.point_count, snapshot.coloured);
  std::size_t filled = 0;
  const auto copy = [&](const ProfileRecord& profile, std::span<const ScanPoint> points) {
    copy_profile(profile, points, cloud, filled);
    filled += points.size();
  };
  scan.visit(0, copy, snapshot.profile_count);
  return cloud;
}

std::size_t write_scan(const Path& path, const ScanCloud& scan, const WriteOptions& options,
                       const Progress& progress) {
  if (output_format(path, false) != Format::Ply) {
    const PointCloud cloud = to_point_cloud(scan);
    write_cloud(path, cloud, options, progress);
    return cloud.size();
  }
  constexpr std::size_t kChunkPoints = 1 << 18;
  const Snapshot snapshot(scan);
  PointCloud chunk;
  resize_for_scan(chunk, 1, snapshot.coloured);
  AtomicFile file(path);
  file.write(formats::ply_header(chunk, snapshot.point_count, 0, options.ascii));

  std::size_t filled = 0;
  std::size_t written = 0;
  const auto add = [&](const ProfileRecord& profile, std::span<const ScanPoint> points) {
    resize_for_scan(chunk, filled + points.size(), snapshot.coloured);
    copy_profile(profile, points, chunk, filled);
    filled += points.size();
    if (filled == 0 || (filled < kChunkPoints && written + filled < snapshot.point_count)) return;
    formats::write_ply_points(file, chunk, options.ascii, progress.silent());
    written += std::exchange(filled, 0);
    progress.report(phrase("Writing"),
                    static_cast<double>(written) / static_cast<double>(snapshot.point_count));
  };
  scan.visit(0, add, snapshot.profile_count);
  file.commit();
  return written;
}

}  // namespace sheetlight
