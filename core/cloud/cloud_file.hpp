#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "core/base/setting.hpp"
#include "core/cloud/point_cloud.hpp"

/// Clouds and meshes as files: PLY, PCD, XYZ (also .txt, .asc, .pts and .tsv), CSV, STL and OBJ.
/// docs/formats/clouds.md says what each keeps. Every function may be called from any thread, and throws
/// FileError, InputError, UsageError or Cancelled.
namespace sheetlight {

/// What the user may have to say about a file that does not say it itself (read_settings.hpp).
struct ReadOptions {
  char decimal_mark = 0;  ///< '.' or ','; 0 takes it from the file.
  /// The columns' meanings in order, such as "_,x,y,z,intensity"; empty takes them from the file.
  std::string columns;
  /// Between the columns and between the rows of a height matrix or picture.
  std::optional<std::array<double, 2>> grid_mm;
  std::optional<double> z_scale;  ///< The mm for each unit of z, in place of any unit that the file states.
  std::optional<double> invalid;  ///< A z, in the file's unit, that marks a point that was not measured.
  bool usual_markers = true;      ///< Whether 0, 0, 0 and z such as -32.768 do too.
};

struct LoadedCloud {
  PointCloud cloud;
  std::size_t points_in_file = 0;     ///< Before those without a finite position were left out.
  std::vector<std::string> warnings;  ///< One line each.
  /// The points to all the digits that the file has, for one with few enough to come from a probe; else null.
  std::shared_ptr<const std::vector<Eigen::Vector3d>> exact_points_mm;

  /// Throws InputError, naming `path`, when the cloud is empty.
  void require_points(const Path& path) const;
};

/// Every point is finite and every face's corners exist; the cloud may be empty. Far coordinates that the
/// file holds as doubles or text get an origin. A PLY or PCD is known by its content, the others by the
/// extension. A PNG or TIFF is a height map, with its scale beside it or in the options.
PointCloud read_cloud(const Path& path, const Progress& progress = {});
LoadedCloud load_cloud(const Path& path, const ReadOptions& options = {}, const Progress& progress = {});
/// The same from memory, but for height maps. `name` gives the extension and starts each message.
LoadedCloud parse_cloud(std::string_view bytes, const Path& name, const ReadOptions& options = {},
                        const Progress& progress = {});

struct WriteOptions {
  bool ascii = false;  ///< For PLY, PCD and STL; the others are always text.
};

/// Chooses the format by the extension (PLY when there is none), and replaces the file atomically.
void write_cloud(const Path& path, const PointCloud& cloud, const WriteOptions& options = {},
                 const Progress& progress = {});

/// What a file's header must know of the whole cloud.
struct CloudOutline {
  std::size_t points = 0;
  std::size_t faces = 0;
  bool far = false;  ///< Some of it has an origin, so places are written as doubles.
  std::uint64_t last_frame = 0;

  static CloudOutline of(const PointCloud& cloud);
};

/// write_cloud() in pieces. They all have the same attributes, and each may have an origin of its own. The
/// facts are the first's, and a mesh must be one piece.
class CloudWriter {
 public:
  CloudWriter(const Path& path, const CloudOutline& whole, const WriteOptions& options);

  void write(const PointCloud& piece, const Progress& progress);
  /// Until this, an older file stays as it is.
  void commit() { file_.commit(); }

 private:
  Path path_;
  CloudOutline whole_;
  WriteOptions options_;
  AtomicFile file_;
  bool first_ = true;
};

/// Every extension that is read, in lower case and with its dot.
std::vector<std::string> cloud_extensions();
/// Whether the name stands for a picture that may hold heights.
bool names_height_picture(const Path& path);

/// Whether the name stands for a text table.
bool names_table(const Path& path);

/// Whether the format that the name stands for keeps a mesh's faces.
bool holds_faces(const Path& path);

/// Throws now what writing would throw later: an unknown extension, STL for points without faces, or an
/// unwritable place. Call it before long work.
void require_cloud_output(const Path& path, bool has_faces = false);

}  // namespace sheetlight
