#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tests/bench/profile/frame_bank.hpp"

namespace sheetlight::bench {

/// One way to scan 1280x200 frames. Unless it says otherwise, the part moves by 0.1 mm a frame along a slide,
/// space-time analysis is off, and the points reach host memory but are not kept.
struct ScanMode {
  std::string name;
  double gpu_target = 0.9;  ///< As a share of the pinned upload.
  std::function<void(Rig& rig, ScanOptions& options)> change = [](Rig&, ScanOptions&) {};
  PixelFormat format = PixelFormat::Mono8;
  BankScene scene = BankScene::Waves;
  bool keeps_points = false;
};

/// Both in frames a second.
struct ModeRate {
  double scan = 0;
  double ceiling = 0;

  [[nodiscard]] double share() const { return scan / ceiling; }
};

/// Scans each mode's bank `passes` times over, several times, and reports the scan with the median share of
/// its ceiling. That is measured before and after each scan, since a shared computer's speed drifts. Plain
/// Mono8 comes first.
void measure_modes(const std::shared_ptr<Backend>& backend, std::size_t passes,
                   const std::function<double(const FrameBank&)>& ceiling_of,
                   const std::function<void(const ScanMode&, const FrameBank&, ModeRate)>& report);

}  // namespace sheetlight::bench
