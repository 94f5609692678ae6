#pragma once

#include <string>

#include "app/cli/command.hpp"
#include "jobs/prepare/open_cloud.hpp"
#include "jobs/prepare/prepare.hpp"

/// What the commands on clouds have in common.
namespace sheetlight::cli {

struct CloudInput {
  ReadOptions options;

  void describe(Arguments& arguments);
  /// Passes the reader's warnings on.
  OpenedCloud load(const Path& path, Context& context) const;
  /// The same, but throws InputError when there are no points.
  PointCloud points(const Path& path, Context& context) const { return filled(path, context).cloud; }
  Workpiece workpiece(const Path& path, Context& context) const {
    return {path.string(), points(path, context)};
  }
  /// It is called by its file's name, as records call it.
  Scan scan(const Path& path, Context& context) const;

 private:
  OpenedCloud filled(const Path& path, Context& context) const;
};

struct CloudOutput {
  Path path;
  WriteOptions options;

  Option describe(Arguments& arguments, const std::string& help);
  /// Adds `output`, `points` and `faces` to the outcome, and a line to its text.
  void write(const PointCloud& cloud, Context& context, Outcome& outcome) const;
};

void pass_on(const std::vector<std::string>& warnings, Context& context);

/// Its matrix, a row to a line.
std::string pose_text(const Eigen::Isometry3d& pose);

/// Moves `moving` onto `fixed`, and tells the pose.
Outcome align_and_tell(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                       const AlignOptions& options, Context& context);

/// Adds `watertight`, `open_edges`, `area_mm2` and, for a solid, `volume_mm3`, and a line of text.
void add_topology(const MeshTopology& topology, Outcome& outcome);

}  // namespace sheetlight::cli
