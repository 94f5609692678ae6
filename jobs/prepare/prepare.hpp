#pragma once

#include <string>
#include <vector>

#include "core/surface/surface_settings.hpp"

/// Cleaning, aligning, merging and meshing as the user asks for them. Each changes a workpiece in place, and
/// throws Cancelled, UsageError, or InputError when nothing usable would come of it; the workpiece is then
/// spoilt. Usable from any thread.
namespace sheetlight {

class Backend;

/// A cloud that is being worked on.
struct Workpiece {
  std::string name;  ///< For messages.
  PointCloud cloud;
  std::vector<std::string> warnings;  ///< What the jobs so far have to tell, a line each.
};

CleanReport clean_scan(Workpiece& scan, const CleanOptions& options, const Progress& progress = {});

/// "3 cropped, 0 of the table, 12 outliers, 0 thinned".
std::string removed_text(const CleanReport& report);

/// Moves `moving` onto `fixed`.
Alignment align_scan(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                     AlignOptions options, Backend& backend, const Progress& progress = {});

/// Adds `other` as it lies, and takes its warnings over.
void merge_scan(Workpiece& merged, const Workpiece& other);

struct MeshReport {
  bool on_grid = false;  ///< Otherwise it is a solid.
  MeshTopology topology;
};

MeshReport mesh_scan(Workpiece& scan, const MeshOptions& options, const Progress& progress = {});

/// The keys under which the commands and Python give these.
Json to_json(const CleanReport& report);
Json to_json(const Alignment& alignment);
Json to_json(const MeshTopology& topology);

}  // namespace sheetlight
