#pragma once

#include <chrono>
#include <thread>

namespace sheetlight::test {

inline constexpr std::chrono::seconds kLongEnough{60};

/// Whether `condition` came true within kLongEnough.
template <class Condition>
bool eventually(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kLongEnough;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace sheetlight::test
