#pragma once

#include <cstdint>

namespace sheetlight::sim {

/// SplitMix64's output function: random bits that depend on the key alone, whatever the order of work.
constexpr std::uint64_t scramble(std::uint64_t key) {
  key = (key + 1) * 0x9E3779B97F4A7C15U;
  key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9U;
  key = (key ^ key >> 27) * 0x94D049BB133111EBU;
  return key ^ key >> 31;
}

/// The same sequence with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(scramble(seed)) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(scramble(key_++) >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t key_;
};

}  // namespace sheetlight::sim
