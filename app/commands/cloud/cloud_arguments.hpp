#pragma once

#include <array>
#include <optional>
#include <string>

#include "app/cli/command.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/surface/align.hpp"
#include "core/surface/mesh.hpp"

/// What the commands on clouds have in common.
namespace sheetlight::cli {

/// From any two opposite corners.
inline std::optional<Eigen::AlignedBox3d> box_of(const std::optional<std::array<double, 6>>& corners) {
  if (!corners) return std::nullopt;
  return Eigen::AlignedBox3d(Eigen::Vector3d(corners->data())).extend(Eigen::Vector3d(corners->data() + 3));
}

inline void add_box(Arguments& arguments, std::optional<std::array<double, 6>>& corners) {
  arguments.add("--box", "X0,Y0,Z0,X1,Y1,Z1", corners, "Use only the points in this box, in mm");
}

struct CloudInput {
  ReadOptions options;

  void describe(Arguments& arguments);
  /// Passes the reader's warnings on.
  LoadedCloud load(const Path& path, Context& context) const;
  /// The same, but throws InputError when there are no points.
  PointCloud points(const Path& path, Context& context) const;
};

struct CloudOutput {
  Path path;
  WriteOptions options;

  Option describe(Arguments& arguments, const std::string& help);
  /// Adds `output`, `points` and `faces` to the outcome, and a line to its text.
  void write(const PointCloud& cloud, Context& context, Outcome& outcome) const;
};

struct AlignArguments {
  AlignOptions options;

  void describe(Arguments& arguments);
  /// Moves `moving` onto `fixed`, or throws InputError with the names and the reason.
  Outcome move(PointCloud& moving, const Path& moving_name, const PointCloud& fixed,
               const std::string& fixed_name, Context& context) const;
};

/// Appends, with a warning for each attribute that only one of the two has.
void merge_into(PointCloud& merged, const PointCloud& other, const Path& other_name, Context& context);

/// Adds `watertight`, `open_edges`, `area_mm2` and, for a solid, `volume_mm3`, and a line of text.
void add_topology(const MeshTopology& topology, Outcome& outcome);

}  // namespace sheetlight::cli
