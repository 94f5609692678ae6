#include "jobs/inspect/compare_scan.hpp"

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/cloud_file.hpp"

namespace sheetlight {

Comparison compare_scan(Workpiece& scan, const PointCloud& reference, const std::string& reference_name,
                        const CompareRequest& request, const Progress& progress) {
  std::optional<PointCloud> inside;
  if (request.box_mm) inside = crop(scan.cloud, *request.box_mm);
  CompareOptions options = request.options;
  options.box_mm = request.box_mm;
  Comparison result;
  try {
    result = compare(inside ? *inside : scan.cloud, reference, options, progress);
  } catch (const InputError& error) {
    throw InputError(phrase("{} against {}: {}", scan.name, reference_name, error.what()));
  }
  if (inside && request.keep_outside) {
    // The rest of the scan did not count, but is coloured too.
    PointCloud placed{.points_mm = scan.cloud.points_mm, .origin_mm = scan.cloud.origin_mm};
    transform(placed, result.reference_from_cloud);
    scan.cloud.deviation_mm = compare(placed, reference, {}, progress).deviation_mm;
    for (std::size_t i = 0, at = 0; i < scan.cloud.size() && at < inside->size(); ++i) {
      if (scan.cloud.points_mm[i] == inside->points_mm[at])
        scan.cloud.deviation_mm[i] = result.deviation_mm[at++];
    }
    return result;
  }
  if (inside) scan.cloud = std::move(*inside);
  scan.cloud.deviation_mm = result.deviation_mm;
  return result;
}

Path file_that_holds(const Scan& scan, const Progress& progress) {
  if (!scan.origin.has("file")) return {};
  try {
    const Path path = scan.origin["file"].text();
    const PointCloud stored = read_cloud(path, progress);
    return stored.points_mm == scan.cloud->points_mm && stored.faces == scan.cloud->faces ? path : Path();
  } catch (const Error&) {
    progress.throw_if_cancelled();
    return {};
  }
}

}  // namespace sheetlight
