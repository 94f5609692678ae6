#include "jobs/calibrate/from_scans.hpp"

#include "core/scan/scan_to_end.hpp"
#include "jobs/scan/scan_outcome.hpp"

namespace sheetlight {

calibration::Refinement refine_axis(const ScanDevices& devices, const ScanSettings& settings,
                                    std::shared_ptr<Backend> backend, const Progress& progress) {
  calibration::require_turntable(devices.rig.value(), devices.rig_name);
  return calibration::refine_turntable(prepare_scan(devices, settings, std::move(backend)), progress);
}

ArtefactScan verify_rig(const ScanDevices& devices, const ScanSettings& settings,
                        const calibration::Reference& reference, std::shared_ptr<Backend> backend,
                        const Progress& progress) {
  constexpr auto kCancelLatency = std::chrono::milliseconds(50);
  const Rig& rig = devices.rig.value();
  const double start = settings.drive_stage ? devices.stage->status().position : 0;
  const ScanSetup setup = prepare_scan(devices, settings, std::move(backend));
  const ScanStatus status = scan_to_end(setup, {}, progress);
  // After a stop by hand or by a limit, nothing may move unasked.
  const bool whole = status.processed == status.expected_frames;
  if (settings.drive_stage && whole && rig.motion->type == MotionType::Linear) {
    devices.stage->move_to(start);
    while (!devices.stage->wait(kCancelLatency)) progress.throw_if_cancelled();
  }
  require_points(status, devices.source->info().name);
  return {calibration::verify_scan(*setup.cloud, reference, rig, setup.passes.front().options.laser),
          status.warnings};
}

}  // namespace sheetlight
