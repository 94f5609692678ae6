#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "acquisition/simulator/render/room_light.hpp"
#include "acquisition/simulator/renderer.hpp"

namespace sheetlight::sim {

/// Turns light into samples: speckle, noise, clipping, rounding and packing. `key` is the frame's own.
class Sensor {
 public:
  Sensor(const RenderOptions& options, const ImageLayout& layout);

  /// Fills a picture with the black level and its noise, copied from random places in a table.
  void fill_dark(std::uint64_t key, std::uint8_t* data) const;

  /// Stores one pixel. `laser` is a share of the laser's level, and `room.grey` is in levels.
  void expose(std::uint64_t key, int x, int y, float laser, const Shade& room, std::uint8_t* data) const;

 private:
  static constexpr int kDrawBits = 12;
  static constexpr std::uint64_t kDraws = 1 << kDrawBits;

  [[nodiscard]] int sample(float level, std::uint64_t bits) const;

  ImageLayout layout_;
  int grain_px_;
  float black_level_;
  float read_variance_;
  float shot_noise_;
  float counts_per_level_;
  float highest_count_;
  std::array<float, 3> laser_rgb_{};
  std::vector<float> normals_;  ///< Evenly spaced quantiles, as are those of speckle_.
  std::vector<float> speckle_;  ///< Times the laser's level.
  Image dark_;
};

}  // namespace sheetlight::sim
