#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/scan/scanner.hpp"
#include "jobs/backends/choose_backend.hpp"
#include "jobs/scan/scan_settings.hpp"

/// From what the user asks for to what a Scanner needs. These open files and devices, so the window calls
/// them off its own thread. They throw UsageError for what is missing or contradictory, and another Error for
/// what cannot be used.
namespace sheetlight {

/// What a scan is made with. It can serve one scan after another.
struct ScanDevices {
  std::shared_ptr<FrameSource> source;
  std::optional<Rig> rig;            ///< Otherwise the source's own.
  std::string rig_name = "the rig";  ///< For messages.
  std::shared_ptr<Stage> stage;      ///< Needed when the settings drive one.
  /// What the front needs for each point once the scan has ended. A scan stops before that is no longer free.
  std::int64_t copy_bytes_per_point = 0;
};

/// For a front that keeps nothing open between scans. Reads the rig, sets the camera up, and connects the
/// stage when the settings drive one.
ScanDevices open_devices(const std::string& source_name, const std::optional<Path>& rig_file,
                         const ScanSettings& settings);
/// The same for a rig that is in `devices` already.
ScanDevices open_devices_for(ScanDevices devices, const std::string& source_name,
                             const ScanSettings& settings);

/// Checks the settings against the devices, opens the further sources, and gives the scan a fresh cloud.
ScanSetup prepare_scan(const ScanDevices& devices, const ScanSettings& settings,
                       std::shared_ptr<Backend> backend);

/// Whether the frames are placed without the rig's slide or turntable: they are still, one picture, or a
/// robot's.
bool needs_no_travel(const ScanSettings& settings, const SourceInfo& info);

/// Whether the settings, the rig or the source say how far the part moves between frames.
bool knows_travel(const ScanDevices& devices, const ScanSettings& settings);

/// The options for looking at the source's frames outside a scan. It needs no rig, the frames have no limit,
/// and a part whose travel is not known stands still.
ScanOptions preview_options(const ScanDevices& devices, const ScanSettings& settings);

/// Whether the scan repays starting a GPU.
Workload workload_of(const ScanDevices& devices, const ScanSettings& settings);

}  // namespace sheetlight
