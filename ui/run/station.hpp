#pragma once

#include <QObject>
#include <QTimer>
#include <atomic>
#include <deque>
#include <functional>
#include <memory>

#include "jobs/line/history/history.hpp"
#include "jobs/line/plc/plc_link.hpp"
#include "ui/session/worker.hpp"

namespace sheetlight::ui {

using SharedPart = std::shared_ptr<const PartResult>;

/// The line without its widgets. Whatever could block is done on a worker, and the line is only polled. In
/// operator mode it refuses every change of the job and of the PLC's connection.
class Station : public QObject {
  Q_OBJECT

 public:
  /// As many of the job's latest parts are at hand.
  static constexpr std::size_t kPartsKept = 2000;
  using Done = std::function<void()>;
  enum class Then { Wait, Start, Resume };

  explicit Station(std::function<std::shared_ptr<Backend>()> make_backend, QObject* parent = nullptr);

  void open(const Path& job_file, Then then = Then::Wait);
  /// Stops the line, writes the job's file, records what changed, and opens it. With `keep_counter` the
  /// file's own serial counter stays.
  void save(const Job& job, bool keep_counter, Then then = Then::Wait);
  void close();
  void start();
  void stop();
  void give_serial(const QString& serial);
  void set_plc(const PlcOptions& options);
  void set_locked(bool locked, const QString& name, const QString& password, const Done& done,
                  const Worker::Failed& refused);
  void reset_counts();
  /// Whether the demo keeps its camera's pace, from the next line that is opened.
  void set_paced(bool paced) { paced_ = paced; }

  /// Null while none is open, as is the history.
  [[nodiscard]] const std::shared_ptr<const Job>& job() const { return job_; }
  [[nodiscard]] std::shared_ptr<History> history() const;
  [[nodiscard]] const LineStatus& status() const { return status_; }
  /// Since the job was opened, or reset_counts().
  [[nodiscard]] const PartCounts& counts() const { return counts_; }
  /// The oldest first, with those of earlier runs.
  [[nodiscard]] const std::deque<SharedPart>& parts() const { return parts_; }
  [[nodiscard]] ShownPart latest() const;
  [[nodiscard]] bool locked() const { return facts_.locked; }
  [[nodiscard]] const PlcOptions& plc() const { return facts_.plc; }
  /// Where it listens; empty when it does not.
  [[nodiscard]] QString plc_places() const { return to_qt(facts_.plc_places); }
  [[nodiscard]] bool busy() const { return worker_.busy(); }

 signals:
  /// Another job, or none, is open, and parts() are its own.
  void job_changed();
  /// The status, the counts, the lock or the PLC's connection may have changed.
  void polled();
  void part_judged(const sheetlight::ui::SharedPart& part);
  void warned(const QString& message);
  void failed(const QString& message);

 private:
  struct Running;
  /// What only the worker may ask for.
  struct Facts {
    std::shared_ptr<Running> running;
    bool locked = false;
    PlcOptions plc;
    std::string plc_places;
  };

  /// Runs `work` on the worker, and then takes over how things stand.
  void order(std::function<void()> work, const Done& done = {}, const Worker::Failed& refused = {});
  void poll();
  void adopt_job();

  // On the worker.
  void open_now(const Path& job_file, Then then);
  void listen(const PlcOptions& options);
  void require_unlocked() const;

  std::function<std::shared_ptr<Backend>()> make_backend_;
  std::atomic<bool> paced_{true};
  Facts facts_;
  std::shared_ptr<const Job> job_;
  LineStatus status_;
  PartCounts counts_;
  std::deque<SharedPart> parts_;
  bool reading_parts_ = false;
  QTimer timer_;

  // The worker's own.
  std::shared_ptr<Running> running_;
  std::string user_;

  Worker worker_;
};

}  // namespace sheetlight::ui
