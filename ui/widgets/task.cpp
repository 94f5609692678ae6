#include "ui/widgets/task.hpp"

#include <QPointer>
#include <atomic>
#include <chrono>
#include <future>
#include <new>
#include <optional>
#include <stop_token>

#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

/// The message of what `action` throws; nothing when it ends well or is cancelled.
template <class Action>
std::optional<QString> failure_of(const Action& action) {
  try {
    action();
  } catch (const Cancelled&) {
    return {};
  } catch (const std::bad_alloc&) {
    return Task::tr("There is not enough memory for this. Close other programs, or crop or thin the scan.");
  } catch (const std::exception& error) {
    return to_qt(error.what());
  }
  return {};
}

}  // namespace

struct Task::Job {
  std::stop_source stop;
  std::atomic<std::int64_t> reported_at{0};
  Reply reply;
  std::optional<QString> failure;
  std::future<void> thread;

  /// Work may report far more often than a screen can show.
  bool report_is_due() {
    const std::int64_t tick =
        std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(40);
    return reported_at.exchange(tick) != tick;
  }
};

Task::Task(QObject* parent) : QObject(parent) {}

Task::~Task() {
  if (!current_) return;
  cancel();
  current_->thread.wait();
}

void Task::cancel() {
  if (current_) current_->stop.request_stop();
}

void Task::start(const QString& label, std::function<Reply(const Progress&)> work) {
  cancel();
  std::shared_ptr<Job> previous = std::exchange(current_, std::make_shared<Job>());
  label_ = label;
  // A job outlives its thread, since this object or the next job waits for it.
  Job* job = current_.get();
  const std::weak_ptr<Job> handle = current_;

  Progress progress(
      [this, job, handle](std::string_view stage, double fraction) {
        if (!job->report_is_due()) return;
        QMetaObject::invokeMethod(
            this,
            [this, handle, text = to_qt(stage), fraction] {
              if (current_ && handle.lock() == current_) emit progressed(text, fraction);
            },
            Qt::QueuedConnection);
      },
      job->stop.get_token());

  job->thread =
      std::async(std::launch::async, [this, job, handle, previous = std::move(previous),
                                      progress = std::move(progress), work = std::move(work)]() mutable {
        if (previous) std::exchange(previous, nullptr)->thread.wait();
        job->failure = failure_of([&] {
          progress.throw_if_cancelled();
          job->reply = work(progress);
        });
        work = nullptr;  // what it holds may be slow to free
        QMetaObject::invokeMethod(this, [this, handle] { finish(handle.lock()); }, Qt::QueuedConnection);
      });
  emit busy_changed(true);
}

void Task::finish(const std::shared_ptr<Job>& job) {
  if (!job || job != current_) return;
  job->thread.wait();
  current_.reset();
  const QPointer<Task> alive(this);
  emit busy_changed(false);
  if (job->stop.stop_requested() || !(job->reply || job->failure)) {
    emit cancelled();
    return;
  }
  if (job->reply) job->failure = failure_of(job->reply);
  if (job->failure && alive) emit failed(*job->failure);
}

}  // namespace sheetlight::ui
