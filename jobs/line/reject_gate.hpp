#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "jobs/line/job.hpp"

namespace sheetlight {

/// A part on its way from the sheet to the reject output. It is thrown off unless it is spared in time.
class GateTicket {
 public:
  /// Returns false when that is too late.
  bool spare() { return settle(Fate::Spared); }
  /// Returns whether the output is to fire.
  bool arrive() { return settle(Fate::Thrown); }
  [[nodiscard]] bool spared() const { return fate_ == Fate::Spared; }

 private:
  enum class Fate { Open, Spared, Thrown };

  bool settle(Fate wanted) {
    Fate found = Fate::Open;
    return fate_.compare_exchange_strong(found, wanted) || found == wanted;
  }

  std::atomic<Fate> fate_{Fate::Open};
};

/// Pulses an output when the belt has carried a part that was not spared the set distance. Thread safe; the
/// output is switched on a thread of its own, so no method waits for a device.
class RejectGate {
 public:
  RejectGate(RejectOptions options, std::function<void(bool on)> set_output);

  /// For a part whose end left the sheet at this travel.
  std::shared_ptr<GateTicket> expect(double left_at_mm);
  void advance(double travel_mm);

  /// Lets a pulse end, and then leaves the output alone.
  void close() { thread_ = {}; }

  /// The parts that are on their way and were not spared.
  [[nodiscard]] std::ptrdiff_t pending() const;
  /// Why the output could not be switched; null while it works.
  [[nodiscard]] std::exception_ptr failure() const;

 private:
  void pulse(const std::stop_token& stop);

  RejectOptions options_;
  std::function<void(bool)> set_output_;
  mutable std::mutex mutex_;
  std::condition_variable_any due_;
  std::multimap<double, std::shared_ptr<GateTicket>> coming_;  // by the travel at which they arrive
  int pulses_due_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace sheetlight
