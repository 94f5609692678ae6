#pragma once

namespace sheetlight::sim {

/// The albedo of paper of which a share is `white`, and the rest is printer's ink.
constexpr float printed(float white) {
  constexpr float kInk = 0.1F;
  return kInk + (1 - kInk) * white;
}

}  // namespace sheetlight::sim
