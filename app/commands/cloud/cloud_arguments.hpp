#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "core/cloud/cloud_file.hpp"
#include "core/surface/align.hpp"
#include "core/surface/mesh.hpp"

/// What the commands on clouds have in common.
namespace sheetlight::cli {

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

/// The names of the attributes that the cloud has, beside positions and faces.
std::vector<std::string> attributes_of(const PointCloud& cloud);

}  // namespace sheetlight::cli
