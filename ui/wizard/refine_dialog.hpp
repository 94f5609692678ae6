#pragma once

#include <array>
#include <optional>

#include "core/base/files.hpp"
#include "core/geometry/rig.hpp"
#include "core/scan/scan_options.hpp"

class QWidget;

namespace sheetlight::ui {

/// What `calibrate refine` takes as options.
struct RefineChoices {
  struct Scan {
    Path source;  ///< A folder, video or recording.
    int laser = 0;
  };

  std::array<Scan, 2> scans;
  std::optional<double> step_deg;  ///< Otherwise the recordings' or the rig's own.
  std::optional<ScanCrop> crop;
};

/// `rig` has a turntable and two lasers or more. It begins with the `offered` scans and step. Nothing when
/// the dialog is dismissed.
std::optional<RefineChoices> ask_how_to_refine(QWidget* parent, const Rig& rig, const RefineChoices& offered);

}  // namespace sheetlight::ui
