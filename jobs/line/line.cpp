#include "jobs/line/line.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/geometry/rig_file.hpp"
#include "jobs/line/line_scan.hpp"

namespace sheetlight {
namespace {

constexpr std::chrono::milliseconds kWatchEvery{10};
constexpr std::chrono::seconds kReconnectAfter{1};
/// With so many verdicts waiting for the disk, the scan ends, which bounds their memory.
constexpr std::int64_t kMostUnstoredParts = 10'000;

/// Whether both jobs can use one open source and stage.
bool share_devices(const Job& one, const Job& other) {
  const auto devices_of = [](const Job& job) {
    ScanSettings settings = job.settings;
    return Json::array(
        {job.source, job.reject.output, settings.drive_stage, settings.stage.settings.port.string(),
         save_settings(bind_settings(settings.source) + bind_settings(settings.stage.settings))});
  };
  return names_camera(one.source) && devices_of(one) == devices_of(other);
}

void require_runnable(const Job& job) {
  job.validate();
  if (!job.file.empty() && !job.next_serial.empty()) require_writable(job.file);
}

}  // namespace

class Line::Control {
 public:
  explicit Control(LineSetup setup)
      : backend_(setup.backend ? setup.backend : make_cpu_backend()),
        jobs_folder_(std::move(setup.jobs_folder)),
        operator_name_(setup.records.operator_name),
        paced_(setup.paced),
        history_(open_records(setup)),
        verdicts_(setup.records, history_),
        devices_(std::move(setup.devices)) {
    adopt(std::move(setup.job));
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  }

  void start() {
    const std::scoped_lock lock(orders_);
    if (finished_ || scan_) return;
    begin();
    note(kRunningNote, scan_ || retry_at_ ? "yes" : "");
    note(kJobNote, job_->file.filename().string());
  }

  void stop() {
    const std::scoped_lock lock(orders_);
    if (finished_) return;
    halt(true);
    note(kRunningNote, {});
  }

  void resume() {
    if (!history_) return;
    const std::string noted = history_->note(kJobNote);
    if (!noted.empty() && noted != job()->file.filename() && !jobs_folder_.empty())
      load_named(noted, phrase("the restart"));
    if (!history_->note(kRunningNote).empty() && job()->parts.by != PartsBy::Signal) start();
  }

  void finish() {
    {
      const std::scoped_lock lock(orders_);
      if (std::exchange(finished_, true)) return;
      halt(job_->parts.by == PartsBy::Signal);
      devices_.reset();
    }
    verdicts_.drain();
  }

  void load(Job job, const std::string& by) {
    require_runnable(job);
    const std::scoped_lock lock(orders_);
    if (history_) {
      history_->add_event(by,
                          phrase("loaded the job {}, with plan {} and rig {}", job.name, plan_hash(job.plan),
                                 job.rig ? rig_hash(*job.rig) : phrase("of its source")));
    }
    const bool goes_on = (scan_ || retry_at_) && job.parts.by != PartsBy::Signal;
    if (scan_) end_scan(false);
    retry_at_.reset();
    if (!share_devices(*job_, job)) devices_.reset();
    if (devices_) devices_->rig.reset();
    verdicts_.forget_serials();
    adopt(std::move(job));
    note(kJobNote, job_->file.filename().string());
    goes_on ? begin() : set_state(LineState::Stopped);
  }

  void load_named(const std::string& name, const std::string& by) {
    if (jobs_folder_.empty())
      throw UsageError(remedy("no job can be loaded without {}", setting::kJobsFolder));
    load(read_job(job_in_folder(jobs_folder_, name)), by);
  }

  VerdictPipeline& verdicts() { return verdicts_; }

  LineStatus status() const {
    std::unique_lock lock(facts_);
    LineStatus status = status_;
    lock.unlock();
    verdicts_.report(status);
    return status;
  }

  std::shared_ptr<const Job> job() const {
    const std::scoped_lock lock(facts_);
    return job_;
  }

 private:
  static std::shared_ptr<History> open_records(const LineSetup& setup) {
    require_runnable(setup.job);
    if (!setup.records.log.empty()) require_writable(setup.records.log);
    return setup.records.history.empty() ? nullptr : std::make_shared<History>(setup.records.history);
  }

  void adopt(Job job) {
    job.settings.source.paced = paced_;
    if (!job.plan.anchor && job.parts.by == PartsBy::Height &&
        std::ranges::any_of(job.plan.items, [](const PlanItem& item) {
          return !item.request.at_mm.empty() || item.request.box_mm;
        })) {
      verdicts_.warn(phrase(
          "the plan has no anchor, so its places count from the middle of each part, which must not turn"));
    }
    serials_ = std::make_shared<SerialCounter>(job.file, job.next_serial);
    const std::scoped_lock lock(facts_);
    job_ = std::make_shared<const Job>(std::move(job));
    status_.job = job_->name;
    status_.job_file = job_->file;
  }

  void begin() {
    retry_at_.reset();
    try {
      if (!devices_) devices_ = open_job_devices(*job_);
      if (job_->rig) devices_->rig = job_->rig;
      auto scan = std::make_shared<ScanCircumstances>();
      scan->job = job_;
      scan->serials = serials_;
      scan->trace.operator_name = operator_name_;
      scan_.emplace(*devices_, backend_, std::move(scan), verdicts_, history_.get());
      if (!status_.fault.empty()) add_event(phrase("running again"));
      set_state(LineState::Running);
    } catch (const std::exception&) {
      fail(std::current_exception());
    }
  }

  void halt(bool signalled) {
    const std::exception_ptr failure = scan_ ? end_scan(signalled) : nullptr;
    failure ? fail(failure) : set_state(LineState::Stopped);
    retry_at_.reset();
    const std::scoped_lock lock(facts_);
    status_.resumes = false;
  }

  /// Returns the scan's failure, if it had one.
  std::exception_ptr end_scan(bool signalled) {
    const ScanStatus last = scan_->end(signalled);
    count(last);
    before_ = status_;
    scan_.reset();
    return last.failure;
  }

  void count(const ScanStatus& scan) {
    const std::scoped_lock lock(facts_);
    status_.frames = before_.frames + scan.processed;
    (status_.lost = before_.lost) += scan.lost;
    status_.specks = before_.specks + scan_->specks();
    status_.frames_per_s = scan.running ? scan.frames_per_s : 0;
  }

  /// Only a camera that runs by itself is tried again: a stage must not move unasked, and a replay would
  /// begin anew.
  void fail(const std::exception_ptr& failure) {
    devices_.reset();
    std::string fault;
    bool may_pass = false;
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      fault = error.what();
      may_pass = dynamic_cast<const DeviceError*>(&error) != nullptr ||
                 dynamic_cast<const FileError*>(&error) != nullptr;
    }
    if (may_pass && names_camera(job_->source) && !job_->settings.drive_stage &&
        job_->parts.by != PartsBy::Signal)
      retry_at_ = Clock::now() + kReconnectAfter;
    if (status_.fault.empty()) add_event(phrase("fault: {}", fault));
    set_state(LineState::Fault, failure, fault);
  }

  void set_state(LineState state, const std::exception_ptr& failure = nullptr,
                 const std::string& fault = {}) {
    const std::scoped_lock lock(facts_);
    status_.state = state;
    status_.failure = failure;
    status_.fault = fault;
    status_.resumes = retry_at_.has_value();
  }

  void watch(const std::stop_token& stop) {
    std::condition_variable_any never;
    std::unique_lock lock(orders_);
    while (!never.wait_for(lock, stop, kWatchEvery, [&] { return stop.stop_requested(); })) {
      const LineStatus now = status();
      const bool clogged = now.judging > kMostUnstoredParts && now.failure;
      if (retry_at_ && Clock::now() > *retry_at_ && !clogged) begin();
      if (!scan_) continue;
      const ScanStatus scan = scan_->status();
      count(scan);
      if (scan.running && !scan.failure && !clogged) continue;
      const std::exception_ptr failure = end_scan(false);
      if (failure || clogged) {
        fail(failure ? failure : now.failure);
      } else {
        set_state(LineState::Stopped);
        note(kRunningNote, {});
      }
    }
  }

  /// A line must start and stop even while its disk is full.
  template <class Write>
  void write_if_possible(const Write& write) {
    try {
      if (history_) write();
    } catch (const Error& error) {
      verdicts_.warn(error.what());
    }
  }
  void note(const std::string& key, const std::string& value) {
    write_if_possible([&] { history_->set_note(key, value); });
  }
  void add_event(const std::string& what) {
    write_if_possible([&] { history_->add_event(phrase("the line"), what); });
  }

  const std::shared_ptr<Backend> backend_;
  const Path jobs_folder_;
  const std::string operator_name_;
  const bool paced_;
  const std::shared_ptr<History> history_;
  VerdictPipeline verdicts_;

  std::mutex orders_;  // guards all below, and is held while a device is waited for
  std::optional<ScanDevices> devices_;
  std::shared_ptr<SerialCounter> serials_;
  std::optional<LineScan> scan_;
  std::optional<Clock::time_point> retry_at_;
  LineStatus before_;  // when the last scan ended
  bool finished_ = false;

  mutable std::mutex facts_;  // these two change under both mutexes, and are read under either
  std::shared_ptr<const Job> job_;
  LineStatus status_;

  std::jthread watcher_;
};

std::string_view name_of(LineState state) {
  return state == LineState::Stopped ? "stopped" : state == LineState::Running ? "running" : "fault";
}

Json to_json(const PartCounts& counts) {
  return Json::object({{"seen", counts.seen()},
                       {"passed", counts.passed},
                       {"failed", counts.failed},
                       {"invalid", counts.invalid}});
}

Line::Line(LineSetup setup) : control_(std::make_unique<Control>(std::move(setup))) {}

Line::~Line() {
  try {
    control_->finish();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
}

void Line::start() { control_->start(); }
void Line::stop() { control_->stop(); }
void Line::resume() { control_->resume(); }
void Line::finish() { control_->finish(); }
void Line::load(Job job, const std::string& by) { control_->load(std::move(job), by); }
void Line::load_named(const std::string& name, const std::string& by) { control_->load_named(name, by); }
void Line::give_serial(const std::string& serial) { control_->verdicts().give_serial(serial); }
std::shared_ptr<ResultQueue> Line::follow(std::size_t capacity) {
  return control_->verdicts().follow(capacity);
}
LineStatus Line::status() const { return control_->status(); }
std::shared_ptr<const Job> Line::job() const { return control_->job(); }
ShownPart Line::latest() const { return control_->verdicts().latest(); }
void Line::warn(std::string message) { control_->verdicts().warn(std::move(message)); }
std::vector<std::string> Line::take_warnings() { return control_->verdicts().take_warnings(); }

}  // namespace sheetlight
