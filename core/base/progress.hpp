#pragma once

#include <functional>
#include <stop_token>
#include <string_view>
#include <utility>

#include "core/base/error.hpp"

namespace sheetlight {

/// How long work tells its progress and learns that it should stop. A default one does neither.
/// Usable from any thread, so a listener must be thread safe.
class Progress {
 public:
  using Listener = std::function<void(std::string_view stage, double fraction)>;

  Progress() = default;
  Progress(Listener listener, std::stop_token stop)
      : listener_(std::move(listener)), stop_(std::move(stop)) {}

  /// `fraction` of `stage` is done, from 0 to 1. Throws Cancelled once a stop was requested.
  void report(std::string_view stage, double fraction) const {
    throw_if_cancelled();
    if (listener_) listener_(stage, fraction);
  }

  void throw_if_cancelled() const {
    if (cancelled()) throw Cancelled();
  }

  [[nodiscard]] bool cancelled() const { return stop_.stop_requested(); }

  /// The same cancellation without the listener, for steps inside a stage that reports itself.
  [[nodiscard]] Progress silent() const { return {{}, stop_}; }

 private:
  Listener listener_;
  std::stop_token stop_;
};

}  // namespace sheetlight
