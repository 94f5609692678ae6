#include "app/cli/context.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "app/cli/interruption.hpp"

namespace sheetlight::cli {

Context::~Context() { clear_bar(); }

std::shared_ptr<Backend> Context::backend(Workload workload) {
  if (!backend_)
    backend_ = choose_backend(choice_, workload, [this](const std::string& line) { warn(line); });
  return backend_;
}

Progress Context::progress() {
  return {[this](std::string_view stage, double fraction) { show_progress(stage, fraction); },
          interruption()};
}

std::stop_token Context::interruption() { return watch_for_interruption(); }

void Context::require_spared(const std::string& what, const Path& input) const {
  std::vector<GivenArgument> files = arguments_;
  files.push_back({what, "FILE", input.string()});
  require_own_files(files);
}

void Context::warn(const std::string& message) {
  note("warning: " + message);
  const std::scoped_lock lock(mutex_);
  warnings_.push_back(message);
}

void Context::note(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  clear_bar();
  std::fputs((message + '\n').c_str(), stderr);
}

void Context::show_progress(std::string_view label, double fraction) {
  static const bool terminal = ::isatty(STDERR_FILENO) != 0;
  if (!terminal) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - drawn_at_ < std::chrono::milliseconds(80)) return;
  drawn_at_ = now;
  bar_shown_ = true;
  constexpr int kCells = 20;
  const double done = std::clamp(fraction, 0.0, 1.0);
  const std::string cells(static_cast<std::size_t>(done * kCells), '#');
  const std::string bar = fraction < 0 ? "" : fmt::format("[{:-<{}}] {:3.0f}% ", cells, kCells, 100 * done);
  std::fputs(fmt::format("\r{}{}\033[K", bar, label).c_str(), stderr);
}

void Context::clear_bar() {
  if (std::exchange(bar_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace sheetlight::cli
