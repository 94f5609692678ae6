#include "ui/inspect/recorder.hpp"

#include <QFile>
#include <QRegularExpression>

#include "core/inspect/records/records.hpp"
#include "ui/document/document.hpp"
#include "ui/widgets/text.hpp"

/// A static library's resources must be asked for, from outside any namespace.
static void link_plans() { Q_INIT_RESOURCE(plans); }

namespace sheetlight::ui {
namespace {

/// The document's rig vouches only for the scans that it made.
Traceability trace_of(const Scan& scan, const std::optional<Rig>& rig) {
  const bool known = scan.origin.has("rig_hash") && scan.origin["rig_hash"].is_text();
  Traceability trace = trace_now(rig && known ? &*rig : nullptr);
  if (known && trace.rig_hash != scan.origin["rig_hash"].text()) {
    trace = trace_now(nullptr);
    trace.rig_hash = scan.origin["rig_hash"].text();
  }
  trace.source = scan.name;
  return trace;
}

Path new_report_in(const Path& folder, const Traceability& trace) {
  const QString serial = to_qt(trace.serial).left(60).replace(QRegularExpression("[^\\p{L}\\p{N}_-]"), "_");
  const QString stem =
      (serial + " " + to_qt(trace.date).left(19).replace(':', '-').replace('T', ' ')).trimmed();
  Path path = folder / to_path(stem + ".html");
  std::error_code unreadable;  // then writing the report says so
  for (int number = 2; std::filesystem::exists(path, unreadable); ++number) {
    path = folder / to_path(stem + QString(" (%1).html").arg(number));
  }
  return path;
}

}  // namespace

Recorder::Recorder(Inspector& inspector) : inspector_(inspector) {
  connect(&task_, &Task::failed, this, &Recorder::failed);
  // Queued, so that whatever ended has been delivered first.
  for (const Task* task : {&task_, &inspector.task()}) {
    connect(task, &Task::busy_changed, this, &Recorder::start_next, Qt::QueuedConnection);
  }
}

void Recorder::record(const Scan& scan, const QString& serial, const QString& operator_name,
                      const Places& places) {
  Traceability trace = trace_of(scan, inspector_.document().rig());
  trace.serial = serial.toStdString();
  trace.operator_name = operator_name.toStdString();
  enqueue([cloud = scan.cloud, plan = inspector_.plan(), trace, places,
           then = places.report.empty() ? nullptr : announcing(places.report)](const PlanRun* earlier) {
    const auto run = run_plan(cloud, plan, earlier, {});
    keep_records(run->inspection, trace, *cloud, places.log,
                 places.report_folder.empty() ? places.report : new_report_in(places.report_folder, trace));
    return then;
  });
}

void Recorder::open_plan(const Path& path) {
  enqueue([this, path](const PlanRun*) -> std::function<void()> {
    return [this, plan = to_json(read_plan(path))] { inspector_.document().set_plan(plan, tr("Open plan")); };
  });
}

void Recorder::open_demo_plan() {
  link_plans();
  QFile file(":/plans/demo-part.json");
  file.open(QIODevice::ReadOnly);
  inspector_.edit(tr("Open plan"), [&](Plan& plan) {
    plan = plan_from_json(Json::parse(file.readAll().toStdString(), "the demo plan"));
  });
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
