#include "ui/inspect/recorder.hpp"

#include "ui/document/document.hpp"
#include "ui/inspect/demo_plan.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

Recorder::Recorder(Inspector& inspector) : inspector_(inspector) {
  connect(&task_, &Task::failed, this, &Recorder::failed);
  // Queued, so that whatever ended has been delivered first.
  for (const Task* task : {&task_, &inspector.task()}) {
    connect(task, &Task::busy_changed, this, &Recorder::start_next, Qt::QueuedConnection);
  }
}

void Recorder::record(const Scan& scan, RecordRequest request) {
  request.rig = inspector_.rig_of(scan);
  enqueue([scan, request, plan = inspector_.plan(), backend = inspector_.backend(),
           then = request.report.empty() ? nullptr : announcing(request.report)](const PlanRun* earlier) {
    record_verdict(run_plan(scan.cloud, plan, *backend(), {}, earlier, request.rig ? &*request.rig : nullptr)
                       ->inspection,
                   scan, request);
    return then;
  });
}

void Recorder::prepare_reports(const Path& folder) {
  enqueue([folder](const PlanRun*) -> std::function<void()> {
    make_report_folder(folder);
    return nullptr;
  });
}

void Recorder::open_plan(const Path& path) {
  enqueue([this, path](const PlanRun*) -> std::function<void()> {
    return [this, plan = to_json(read_plan(path))] { inspector_.document().set_plan(plan, tr("Open plan")); };
  });
}

void Recorder::open_demo_plan() {
  inspector_.edit(tr("Open plan"), [](Plan& plan) { plan = demo_plan(); });
}

void Recorder::save_plan(const Path& path) {
  // A file without a name is read under its own, and the logs of both must show one name and hash.
  if (inspector_.plan().name.empty() && !inspector_.plan().items.empty())
    inspector_.edit(tr("Rename plan"), [&](Plan& plan) { plan.name = path.stem().string(); });
  enqueue([path, plan = inspector_.plan(), then = announcing(path)](const PlanRun*) {
    write_plan(path, plan);
    return then;
  });
}

std::function<void()> Recorder::announcing(const Path& path) {
  return [this, path] { emit saved(tr("Saved %1.").arg(path_text(path.filename()))); };
}

void Recorder::enqueue(Job job) {
  waiting_.push_back(std::move(job));
  start_next();
}

void Recorder::start_next() {
  // Waiting for the inspector saves measuring the part twice.
  if (waiting_.empty() || task_.busy() || inspector_.task().busy()) return;
  task_.run(
      {},
      [job = std::move(waiting_.front()), earlier = inspector_.run()](const Progress&) {
        return job(earlier.get());
      },
      [](const std::function<void()>& then) {
        if (then) then();
      });
  waiting_.pop_front();
}

}  // namespace sheetlight::ui
