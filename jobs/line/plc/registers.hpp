#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "jobs/line/line.hpp"

namespace sheetlight::plc {

/// Register numbers, counted from 0 (docs/plc.md). They never change.
namespace reg {
inline constexpr int kCommand = 0;
inline constexpr int kArgument = 1;
inline constexpr int kTextLength = 64;
inline constexpr int kState = 300;
inline constexpr int kHeartbeat = 301;
inline constexpr int kVerdict = 302;
inline constexpr int kCounts = 310;
inline constexpr int kJobName = 400;
inline constexpr int kSerial = 900;
inline constexpr int kAdvance = 976;
inline constexpr int kWaiting = 977;
inline constexpr int kOverflow = 978;
inline constexpr int kPartNumber = 996;
inline constexpr int kChecks = 1000;
inline constexpr int kEnd = 4000;
}  // namespace reg

/// A line as Modbus shows it. All clients share it. Thread safe.
class Registers {
 public:
  enum class Written { Done, NoSuchRegister, BadValue, Refused };

  /// `line` must outlive it.
  explicit Registers(Line& line, std::size_t queue_capacity = ResultQueue::kUsualCapacity);

  /// All of them, as they are at one moment.
  void read(std::span<std::uint16_t, reg::kEnd> values);
  /// A command is carried out before this returns. `by` is who the history says did it.
  Written write(int first, std::span<const std::uint16_t> values, const std::string& by);

 private:
  Written obey(std::uint16_t command, const std::string& argument, const std::string& by);

  Line& line_;
  const std::shared_ptr<ResultQueue> queue_;
  const Clock::time_point began_ = Clock::now();
  std::mutex mutex_;
  std::array<std::uint16_t, reg::kArgument + reg::kTextLength> order_{};
  std::shared_ptr<const PartResult> shown_;
};

}  // namespace sheetlight::plc
