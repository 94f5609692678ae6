#include "core/geometry/pose_json.hpp"
#include "jobs/prepare/prepare.hpp"

namespace sheetlight {

Json to_json(const CleanReport& report) {
  return Json::object({{"cropped", report.cropped},
                       {"table", report.table},
                       {"outliers", report.outliers},
                       {"thinned", report.thinned}});
}

Json to_json(const Alignment& alignment) {
  const CoarseStep step = alignment.coarse_step;
  return Json::object({{"fixed_from_moving", pose_to_json(alignment.fixed_from_moving)},
                       {"rms_mm", alignment.rms_mm},
                       {"overlap", alignment.overlap},
                       {"noise_mm", alignment.noise_mm},
                       {"coarse_step", step == CoarseStep::Given   ? "given"
                                       : step == CoarseStep::Shape ? "shape"
                                                                   : "texture"}});
}

Json to_json(const MeshTopology& topology) {
  Json json = Json::object({{"watertight", topology.watertight()},
                            {"open_edges", topology.open_edges},
                            {"area_mm2", topology.area_mm2}});
  return topology.watertight() ? json.set("volume_mm3", topology.volume_mm3) : json;
}

}  // namespace sheetlight
