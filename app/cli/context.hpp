#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "app/cli/own_files.hpp"
#include "core/base/files.hpp"
#include "core/base/progress.hpp"
#include "jobs/backends/choose_backend.hpp"

namespace sheetlight::cli {

/// What a running command shares with the terminal. Everything goes to stderr.
class Context {
 public:
  explicit Context(BackendChoice choice, std::vector<GivenArgument> arguments = {})
      : choice_(choice), arguments_(std::move(arguments)) {}
  ~Context();

  /// Chosen on first use.
  std::shared_ptr<Backend> backend(Workload workload = Workload::Brief);

  /// Drawn as a bar on a terminal, and cancelled by Ctrl-C.
  Progress progress();

  /// Requested by SIGINT, SIGTERM or SIGHUP. Until this or progress() is called they end the program at once.
  std::stop_token interruption();

  /// For an input that no argument names, such as a plan's reference. Throws UsageError when an output would
  /// replace it.
  void require_spared(const std::string& what, const Path& input) const;

  /// Thread safe, as are the two below.
  void warn(const std::string& message);
  void note(const std::string& message);
  /// Redraws the bar; a negative `fraction` shows the label alone.
  void show_progress(std::string_view label, double fraction);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void clear_bar();

  BackendChoice choice_;
  std::vector<GivenArgument> arguments_;
  std::shared_ptr<Backend> backend_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
  std::chrono::steady_clock::time_point drawn_at_;
  bool bar_shown_ = false;
};

}  // namespace sheetlight::cli
