#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/line/job.hpp"
#include "jobs/line/result_queue.hpp"
#include "jobs/scan/prepare_scan.hpp"

/// A gauge that runs by itself: it scans without end, cuts the parts from the stream, judges each and records
/// it (docs/line.md).
///
///   Line line({.job = read_job("bracket.job"), .records = {.history = "history.sqlite"}});
///   const auto results = line.follow();
///   line.start();
///   while (line.status().busy() || results->waiting() > 0) {
///     if (const auto part = results->next(100ms)) use(*part);
///   }
///   line.finish();
namespace sheetlight {

/// Where verdicts are kept. Each path may be empty.
struct LineRecords {
  Path history;
  Path log;
  double rejects_mb = 1000;  ///< For the clouds of the last rejects, beside the history.
  std::string operator_name;
};

struct LineSetup {
  Job job;
  std::shared_ptr<Backend> backend;  ///< For scanning; null takes the CPU.
  /// The job's source, when the front has it open already. Otherwise start() opens it.
  std::optional<ScanDevices> devices;
  LineRecords records;
  Path jobs_folder;    ///< Where load_named() looks.
  bool paced = false;  ///< The demo runs at its camera's rate, and not as fast as it can.
};

/// The numbers are those of the PLC's register.
enum class LineState { Stopped = 0, Running = 1, Fault = 2 };

/// "stopped", "running" or "fault".
std::string_view name_of(LineState state);

struct PartCounts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t invalid = 0;

  void add(PartVerdict verdict) {
    ++(verdict == PartVerdict::Pass ? passed : verdict == PartVerdict::Fail ? failed : invalid);
  }
  [[nodiscard]] std::int64_t seen() const { return passed + failed + invalid; }
};

/// Under the keys "seen", "passed", "failed" and "invalid".
Json to_json(const PartCounts& counts);

struct LineStatus {
  LineState state = LineState::Stopped;
  std::string fault;           ///< In the state Fault, its cause.
  std::exception_ptr failure;  ///< The same, to be thrown.
  bool resumes = false;        ///< It keeps trying, and runs again once the fault is gone.
  std::string job;
  Path job_file;
  PartCounts parts;          ///< That were recorded and told, over all jobs.
  std::int64_t judging = 0;  ///< Parts that have left the sheet, and are not counted yet.
  std::int64_t specks = 0;   ///< Things too small to be parts.
  std::size_t serials_waiting = 0;
  std::int64_t frames = 0;  ///< Processed, over all starts.
  FrameLosses lost;
  double frames_per_s = 0;

  /// The name by which a PLC knows the job.
  [[nodiscard]] std::string job_key() const { return job_file.empty() ? job : job_file.stem().string(); }
  /// Whether more results can come without another start().
  [[nodiscard]] bool busy() const { return state == LineState::Running || resumes || judging > 0; }
};

/// The latest part together with its cloud.
struct ShownPart {
  std::shared_ptr<const PartResult> result;  ///< Null before the first.
  std::shared_ptr<const PointCloud> cloud;   ///< Null also for a part of which no points were kept.
};

/// It begins stopped. Every method is thread safe. Those that give orders block until they are carried out,
/// one after another; the others never wait for a device or the disk.
class Line {
 public:
  /// Opens the history. Throws Error for a job that cannot run, or records that cannot be written.
  explicit Line(LineSetup setup);
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line();

  /// The state then says how it went. A camera or stage that is missing is tried again until stop().
  void start();
  /// A part that is under the sheet is invalid, unless parts last from start to stop. Verdicts may follow.
  void stop();
  /// Loads the job that the history last noted, if it is in the jobs folder, and starts if the line was
  /// running then. Throws as load() does.
  void resume();
  /// Stops for good, and waits for the last verdicts. The history still notes that the line was running, so
  /// that resume() starts it. Throws FileError when results could not be stored.
  void finish();

  /// A line that was running goes on with the new job. `by` is who the history says did it. Throws Error
  /// for a job that cannot run, and then nothing has changed.
  void load(Job job, const std::string& by);
  /// The same for a job in the jobs folder, by its file's name with or without the extension.
  void load_named(const std::string& name, const std::string& by);

  /// For the next part that leaves the sheet and has none yet, in place of the job's counter. Throws
  /// UsageError for an empty one, or when very many wait.
  void give_serial(const std::string& serial);

  /// Receives each later result, once it is stored, in the order in which the parts left the sheet.
  [[nodiscard]] std::shared_ptr<ResultQueue> follow(std::size_t capacity = ResultQueue::kUsualCapacity);

  [[nodiscard]] LineStatus status() const;
  [[nodiscard]] std::shared_ptr<const Job> job() const;
  [[nodiscard]] ShownPart latest() const;
  /// For a server of the line, whose warnings reach the user with its own.
  void warn(std::string message);
  /// What the user should know, since the last call.
  std::vector<std::string> take_warnings();

 private:
  class Control;
  std::unique_ptr<Control> control_;
};

namespace setting {
inline constexpr Setting kResults{.name = "results",
                                  .label = Words("History"),
                                  .help = Words("Keep every verdict in this SQLite file"),
                                  .shape = "FILE"};
inline constexpr Setting kRejectsBudget{
    .name = "rejects-mb",
    .label = Words("Room for rejects"),
    .help = Words("How much disk the clouds of the last rejects may take, beside the history"),
    .unit = "MB",
    .range = {0, 1e9},
    .decimals = 0};
inline constexpr Setting kJobsFolder{.name = "jobs",
                                     .label = Words("Jobs folder"),
                                     .help = Words("The folder of the jobs that a PLC may load"),
                                     .shape = "FOLDER"};
}  // namespace setting

}  // namespace sheetlight
