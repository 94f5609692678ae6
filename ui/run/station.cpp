#include "ui/run/station.hpp"

#include <thread>

#include "jobs/line/history/operator_lock.hpp"

namespace sheetlight::ui {
namespace {

constexpr int kStationPollMs = 50;

/// "min_height_mm from 1 to 2, plan".
std::string job_differences(const Json& before, const Json& after) {
  std::string text;
  for (const std::string& key : Json(after).add_missing(before).keys()) {
    const Json was = before.has(key) ? before[key] : Json();
    const Json now = after.has(key) ? after[key] : Json();
    if (was == now) continue;
    text +=
        (text.empty() ? "" : ", ") +
        (was.is_object() || now.is_object() ? key : phrase("{} from {} to {}", key, was.dump(), now.dump()));
  }
  return text;
}

}  // namespace

struct Station::Running {
  explicit Running(LineSetup setup)
      : history(std::make_shared<History>(setup.records.history)),
        line(std::move(setup)),
        results(line.follow()) {}

  const std::shared_ptr<History> history;
  Line line;
  const std::shared_ptr<ResultQueue> results;
  PlcOptions plc;
  std::optional<PlcLink> link;
};

Station::Station(std::function<std::shared_ptr<Backend>()> make_backend, QObject* parent)
    : QObject(parent),
      make_backend_(std::move(make_backend)),
      user_(qEnvironmentVariable("USER", tr("the window")).toStdString()) {
  timer_.callOnTimeout(this, &Station::poll);
}

std::shared_ptr<History> Station::history() const {
  return facts_.running ? facts_.running->history : nullptr;
}

ShownPart Station::latest() const { return facts_.running ? facts_.running->line.latest() : ShownPart(); }

void Station::order(std::function<void()> work, const Done& done, const Worker::Failed& refused) {
  worker_.post(
      [this, work = std::move(work)] {
        QString failure;
        try {
          work();
        } catch (const std::exception& error) {
          failure = to_qt(error.what());
        }
        if (!running_) return std::pair(Facts(), failure);
        return std::pair(Facts{running_, is_locked(*running_->history), running_->plc,
                               running_->link ? running_->link->places() : std::string()},
                         failure);
      },
      [this, done, refused](std::pair<Facts, QString> outcome) {
        if (facts_.running != outcome.first.running) worker_.dispose(std::move(facts_.running));
        facts_ = std::move(outcome.first);
        facts_.running ? timer_.start(kStationPollMs) : timer_.stop();
        poll();
        if (!outcome.second.isEmpty()) return refused ? refused(outcome.second) : emit failed(outcome.second);
        if (done) done();
      },
      [this](const QString& message) { emit failed(message); });
}

void Station::require_unlocked() const {
  if (running_ && is_locked(*running_->history))
    throw UsageError(phrase("the line is locked; unlock it first"));
}

void Station::listen(const PlcOptions& options) {
  running_->link.reset();
  running_->plc = options;
  if (options.any()) running_->link.emplace(running_->line, options);
}

void Station::open_now(const Path& job_file, Then then) {
  require_unlocked();
  Job job = read_job(job_file);
  job.validate();
  const Path history = history_beside(job.file);
  if (running_ && running_->history->path() == history) {
    running_->line.load(std::move(job), user_);
  } else {
    if (const std::shared_ptr<Running> earlier = std::exchange(running_, nullptr)) {
      earlier->link.reset();
      earlier->line.finish();
    }
    const std::string name = job.name;
    const std::string file_name = job.file.filename();
    running_ = std::make_shared<Running>(LineSetup{.job = std::move(job),
                                                   .backend = make_backend_(),
                                                   .records = {.history = history},
                                                   .jobs_folder = history.parent_path(),
                                                   .paced = paced_});
    running_->history->add_event(user_, phrase("opened the job {}", name));
    // A locked line goes back to its own job, whichever of the folder's was opened.
    if (is_locked(*running_->history)) {
      if (then == Then::Resume) {
        running_->line.resume();
      } else if (const std::string own = running_->history->note(kJobNote);
                 !own.empty() && own != file_name) {
        running_->line.load_named(own, user_);
      }
    }
    if (const std::string stored = running_->history->note(kPlcNote); !stored.empty()) {
      PlcOptions options;
      load_settings(Json::parse(stored, history.string()), bind_settings(options));
      listen(options);
    }
  }
  if (then == Then::Start) running_->line.start();
}

void Station::open(const Path& job_file, Then then) {
  order([=, this] { open_now(job_file, then); });
}

void Station::save(const Job& job, bool keep_counter, Then then) {
  order([this, saved = job, keep_counter, then]() mutable {
    require_unlocked();
    saved.validate();
    History history(history_beside(saved.file));
    if (is_locked(history))
      throw UsageError(phrase("the jobs in that folder are locked; open one and unlock it first"));
    if (running_) running_->line.stop();
    // The line writes its counter into the file until its last part is recorded.
    while (running_ && running_->line.status().judging > 0 && !running_->line.status().failure)
      std::this_thread::sleep_for(std::chrono::milliseconds(kStationPollMs));
    std::optional<Job> before;
    try {
      before = read_job(saved.file);
    } catch (const Error&) {
      before.reset();  // it is new, or replaces what was no job
    }
    if (before && keep_counter) saved.next_serial = before->next_serial;
    const std::string changes = before ? job_differences(to_json(*before), to_json(saved)) : "";
    if (!before) history.add_event(user_, phrase("made the job {}", saved.name));
    if (!changes.empty()) history.add_event(user_, phrase("changed the job {}: {}", saved.name, changes));
    write_job(saved.file, saved);
    open_now(saved.file, then);
  });
}

void Station::close() {
  order([this] {
    require_unlocked();
    if (const std::shared_ptr<Running> closing = std::exchange(running_, nullptr)) {
      closing->link.reset();
      closing->line.stop();
      closing->line.finish();
    }
  });
}

void Station::start() {
  order([this] {
    if (running_) running_->line.start();
  });
}

void Station::stop() {
  order([this] {
    if (running_) running_->line.stop();
  });
}

void Station::give_serial(const QString& serial) {
  try {
    if (facts_.running) facts_.running->line.give_serial(serial.toStdString());
    poll();
  } catch (const Error& error) {
    emit failed(to_qt(error.what()));
  }
}

void Station::set_plc(const PlcOptions& options) {
  order([this, chosen = options]() mutable {
    require_unlocked();
    if (!running_) return;
    listen(chosen);
    const std::string stored = save_settings(bind_settings(chosen)).dump();
    running_->history->add_event(user_, phrase("set the PLC's connection to {}", stored));
    running_->history->set_note(kPlcNote, stored);
  });
}

void Station::set_locked(bool locked, const QString& name, const QString& password, const Done& done,
                         const Worker::Failed& refused) {
  order(
      [=, this] {
        if (!running_) return;
        const std::string by = name.isEmpty() ? user_ : name.toStdString();
        if (locked) running_->history->set_note(kJobNote, running_->line.job()->file.filename());
        (locked ? lock_line : unlock_line)(*running_->history, password.toStdString(), by);
        user_ = by;
      },
      done, refused);
}

void Station::reset_counts() {
  counts_ = {};
  emit polled();
}

void Station::adopt_job() {
  parts_.clear();
  counts_ = {};
  emit job_changed();
  if (!job_) return;
  reading_parts_ = true;
  worker_.post([history = history(), name = job_->name] { return history->latest(kPartsKept, name); },
               [this, job = job_](std::vector<PartResult> earlier) {
                 if (job != job_) return;
                 reading_parts_ = false;
                 for (PartResult& part : earlier)
                   parts_.push_back(std::make_shared<const PartResult>(std::move(part)));
                 emit job_changed();
               },
               [this](const QString& message) {
                 reading_parts_ = false;
                 emit failed(message);
               });
}

void Station::poll() {
  const std::shared_ptr<Running> running = facts_.running;
  status_ = running ? running->line.status() : LineStatus();
  if (const auto job = running ? running->line.job() : nullptr; job != job_) {
    job_ = job;
    adopt_job();
  }
  while (const SharedPart part = running && !reading_parts_ ? running->results->next() : nullptr) {
    if (part->job != job_->name) continue;  // the last of the job before
    counts_.add(part->verdict);
    if (parts_.empty() || part->number > parts_.back()->number) parts_.push_back(part);
    if (parts_.size() > kPartsKept) parts_.pop_front();
    emit part_judged(part);
  }
  if (running) {
    for (const std::string& warning : running->line.take_warnings()) emit warned(to_qt(warning));
  }
  emit polled();
}

}  // namespace sheetlight::ui
