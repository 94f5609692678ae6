#include "jobs/scan/scan_outcome.hpp"

#include "core/base/dates.hpp"
#include "core/geometry/rig_file.hpp"

namespace sheetlight {

void require_points(const ScanStatus& status, const std::string& source_name) {
  if (status.failure) std::rethrow_exception(status.failure);
  if (status.points > 0) return;
  if (status.processed == 0) {
    throw InputError(phrase("{} gave no whole frame ({} offered); check its trigger and its connection",
                            source_name, status.offered()));
  }
  if (status.frames_with_stripe == 0) {
    throw InputError(
        phrase("no stripe was found in any of the {} frames of {}", status.processed, source_name),
        remedy(
            "check that the laser is on, the exposure and {}; a stripe behind the camera or outside {} does not count, "
            "so check {} too",
            setting::kThreshold, setting::kDepth, setting::kLaser));
  }
  throw InputError(
      phrase(
          "the stripe was found in {} frames of {}, but every point is outside the crop or behind the camera",
          status.frames_with_stripe, source_name),
      remedy("check the crop, the rig and {}", setting::kLaser));
}

Json frame_counts(const ScanStatus& status) {
  return Json::object({{"offered", status.offered()},
                       {"processed", status.processed},
                       {"damaged", status.lost.damaged},
                       {"dropped", status.lost.dropped},
                       {"missing", status.lost.missing}});
}

Json scan_summary(const ScanStatus& status, const Backend& backend) {
  return Json::object({{"backend", backend.name()},
                       {"device", backend.device_name()},
                       {"frames", frame_counts(status)},
                       {"points", status.points},
                       {"space_time", status.space_time()},
                       {"space_time_points", status.followed_points},
                       {"space_time_step", status.space_time_step ? Json(*status.space_time_step) : Json()},
                       {"seconds", status.seconds}});
}

std::optional<std::string> loss_warning(const ScanStatus& status) {
  const FrameLosses& lost = status.lost;
  if (lost.total() == 0) return std::nullopt;
  return phrase("{} of {} frames were lost ({} damaged, {} dropped, {} missing) and leave gaps", lost.total(),
                status.offered(), lost.damaged, lost.dropped, lost.missing);
}

Json scan_origin(const SourceInfo& source, const Rig& rig, const ScanStatus& status) {
  return Json::object({{"source", source.name},
                       {"time", utc_now()},
                       {"rig_hash", rig_hash(rig)},
                       {"frames", frame_counts(status)},
                       {"complete", !status.failure}});
}

}  // namespace sheetlight
