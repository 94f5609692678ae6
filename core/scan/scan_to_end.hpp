#pragma once

#include <string_view>

#include "core/base/progress.hpp"
#include "core/scan/scanner.hpp"

namespace sheetlight {

/// Scans until the sources end, reporting as `stage`. Throws what ended the scan early, and Cancelled.
inline ScanStatus scan_to_end(const ScanSetup& setup, std::string_view stage, const Progress& progress) {
  progress.throw_if_cancelled();
  const Scanner scanner(setup);
  while (!scanner.wait_for(std::chrono::milliseconds(50))) {
    const ScanStatus status = scanner.status();
    const auto expected = static_cast<double>(status.expected_frames.value_or(0));
    progress.report(stage, expected > 0 ? static_cast<double>(status.offered()) / expected : -1);
  }
  ScanStatus status = scanner.status();
  if (status.failure) std::rethrow_exception(status.failure);
  return status;
}

}  // namespace sheetlight
