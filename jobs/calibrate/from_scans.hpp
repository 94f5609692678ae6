#pragma once

#include <memory>
#include <string>
#include <vector>

#include "calibration/refine/refine.hpp"
#include "calibration/wizard/verify.hpp"
#include "jobs/scan/prepare_scan.hpp"

/// Correcting and checking a rig by scanning with it. `devices` must hold the rig. These are slow, and throw
/// what prepare_scan() and the scans do, and Cancelled.
namespace sheetlight {

/// Corrects a turntable's axis from the source and one further source, which show one part under two lasers.
calibration::Refinement refine_axis(const ScanDevices& devices, const ScanSettings& settings,
                                    std::shared_ptr<Backend> backend, const Progress& progress = {});

struct ArtefactScan {
  calibration::VerifiedScan measured;
  std::vector<std::string> warnings;  ///< Of the scan.
};

/// Scans an artefact and measures it. A linear stage comes back afterwards, so that the next scan passes over
/// the artefact too. Throws InputError when the artefact is not in the scan.
ArtefactScan verify_rig(const ScanDevices& devices, const ScanSettings& settings,
                        const calibration::Reference& reference, std::shared_ptr<Backend> backend,
                        const Progress& progress = {});

}  // namespace sheetlight
