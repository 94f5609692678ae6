#pragma once

#include <QImage>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <thread>

#include "ui/wizard/flow/bench.hpp"

namespace sheetlight::ui {

/// A live picture and what it shows.
struct Sight {
  QImage picture;
  calibration::Look look;
  std::optional<double> exposure_us;
  std::uint64_t cue = 0;  ///< The number of the cue under which it was judged.
  std::string failure;    ///< When set there is nothing else, and the watcher rests until the next cue.
};

/// Reads a bench and judges its pictures on a thread of its own. Thread safe.
class Watcher {
 public:
  Watcher(std::unique_ptr<Bench> bench, std::shared_ptr<Backend> backend);

  [[nodiscard]] CameraTag camera() const { return bench_->camera(); }

  /// Without a cue the bench is closed. Returns the cue's number.
  std::uint64_t set_cue(std::optional<Cue> cue);
  /// The newest sight, once.
  std::optional<Sight> take();

  /// Closes the bench, runs `work`, which may then use its source, and carries on. Not for the GUI thread.
  void while_closed(const std::function<void()>& work);
  /// Returns when neither this nor while_closed() uses the source. There must be no cue.
  void wait_until_idle();

 private:
  void run(const std::stop_token& stop);
  /// May return while `search` is still running.
  void watch(const std::stop_token& stop, std::uint64_t& number, std::future<Sight>& search);
  [[nodiscard]] bool wanted();

  std::unique_ptr<Bench> bench_;
  std::shared_ptr<Backend> backend_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Cue> cue_;
  std::uint64_t cue_number_ = 0;
  std::optional<Sight> sight_;
  bool open_ = false;
  bool lent_ = false;
  std::jthread thread_;
};

}  // namespace sheetlight::ui
