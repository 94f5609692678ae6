#include "jobs/prepare/prepare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/local_origin.hpp"
#include "core/measure/compare/walls.hpp"
#include "core/scan/backend.hpp"

namespace sheetlight {

std::string removed_text(const CleanReport& report) {
  return phrase("{} cropped, {} of the table, {} outliers, {} thinned", report.cropped, report.table,
                report.outliers, report.thinned);
}

CleanReport clean_scan(Workpiece& scan, const CleanOptions& options, const Progress& progress) {
  const CleanReport report = clean(scan.cloud, options, progress);
  if (scan.cloud.empty())
    throw InputError(
        phrase("nothing would be left of {} ({}); widen the limits", scan.name, removed_text(report)));
  if (options.remove_table && !report.table_plane) {
    scan.warnings.push_back(phrase("{} shows no table around the part; to cut at a height, use {}", scan.name,
                                   setting::kKeptAbove));
  }
  return report;
}

Alignment align_scan(Workpiece& moving, const PointCloud& fixed, const std::string& fixed_name,
                     AlignOptions options, Backend& backend, const Progress& progress) {
  const std::shared_ptr<Vision> vision = backend.make_vision();
  options.vision = vision.get();
  Alignment found = align(moving.cloud, fixed, options, progress);
  if (const auto table = found.aligned() || fixed.faces.empty() ? std::nullopt : find_table(moving.cloud)) {
    Alignment walled = align_with_walls(moving.cloud, *table, fixed, options, progress);
    if (walled.status > found.status) found = std::move(walled);
  }
  if (!found.aligned())
    throw InputError(phrase("cannot align {} to {}: {}", moving.name, fixed_name, found.problem));
  if (found.differs_beyond_noise()) {
    moving.warnings.push_back(
        phrase("{} and {} differ by {:.3f} mm RMS, although their noise is {:.3f} mm; if they show the "
               "same part, check the rig's calibration",
               moving.name, fixed_name, found.rms_mm, found.noise_mm));
  }
  transform(moving.cloud, found.fixed_from_moving);
  return found;
}

void merge_scan(Workpiece& merged, const Workpiece& other) {
  merged.warnings.insert(merged.warnings.end(), other.warnings.begin(), other.warnings.end());
  const std::vector<std::string> dropped = append(merged.cloud, other.cloud);
  const double apart_mm = (other.cloud.origin_mm - merged.cloud.origin_mm).cwiseAbs().maxCoeff();
  if (apart_mm >= kFineReachMm) {
    merged.warnings.push_back(
        phrase("{} lies {:.0f} m from the first cloud, so the merge keeps its points only to {:.2g} mm",
               other.name, apart_mm / 1000, float_step_mm(apart_mm)));
  }
  if (dropped.empty()) return;
  merged.warnings.push_back(phrase("in the merge with {}, what only one side has was left out: {}",
                                   other.name, fmt::to_string(fmt::join(dropped, ", "))));
}

MeshReport mesh_scan(Workpiece& scan, const MeshOptions& options, const Progress& progress) {
  MadeMesh made;
  try {
    made = make_mesh(std::move(scan.cloud), options, progress);
    if (made.mesh.faces.empty())
      throw InputError(phrase("no neighbours are close enough to join"),
                       remedy("raise {}", setting::kMaxEdge));
  } catch (const InputError& error) {
    throw InputError(Remedy{phrase("cannot mesh {}: {}", scan.name, error.what()), error.setting()});
  }
  if (made.grid_too_sparse) {
    scan.warnings.push_back(
        phrase("too little is left of the grid in {}, so the mesh is a closed solid instead", scan.name));
  }
  scan.cloud = std::move(made.mesh);
  return {made.on_grid, topology_of(scan.cloud)};
}

}  // namespace sheetlight
