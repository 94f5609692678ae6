#include "jobs/line/reject_gate.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace sheetlight {

RejectGate::RejectGate(RejectOptions options, std::function<void(bool)> set_output)
    : options_(std::move(options)),
      set_output_(std::move(set_output)),
      thread_([this](const std::stop_token& stop) { pulse(stop); }) {}

std::shared_ptr<GateTicket> RejectGate::expect(double left_at_mm) {
  const std::scoped_lock lock(mutex_);
  return coming_.emplace(left_at_mm + options_.distance_mm, std::make_shared<GateTicket>())->second;
}

void RejectGate::advance(double travel_mm) {
  const std::scoped_lock lock(mutex_);
  for (; !coming_.empty() && coming_.begin()->first <= travel_mm; coming_.erase(coming_.begin())) {
    if (!coming_.begin()->second->arrive()) continue;
    ++pulses_due_;
    due_.notify_one();
  }
}

std::ptrdiff_t RejectGate::pending() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count_if(coming_, [](const auto& entry) { return !entry.second->spared(); });
}

std::exception_ptr RejectGate::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void RejectGate::pulse(const std::stop_token& stop) {
  const std::chrono::duration<double, std::milli> width(options_.pulse_ms);
  const auto is_due = [this] { return pulses_due_ > 0; };
  std::unique_lock lock(mutex_);
  const auto set = [&](bool on) {
    lock.unlock();
    set_output_(on);
    lock.lock();
  };
  try {
    while (due_.wait(lock, stop, is_due)) {
      set(true);
      // A reject that follows within the pulse lengthens it.
      for (pulses_due_ = 0; due_.wait_for(lock, width, is_due);) pulses_due_ = 0;
      set(false);
    }
  } catch (const std::exception&) {
    if (!lock.owns_lock()) lock.lock();
    failure_ = std::current_exception();
  }
}

}  // namespace sheetlight
