#include "ui/inspect/inspector.hpp"

#include "core/geometry/rig_file.hpp"
#include "core/inspect/editing.hpp"
#include "jobs/inspect/record.hpp"
#include "ui/document/document.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {

Inspector::Inspector(Document& document, BriefBackend backend)
    : document_(document), backend_(std::move(backend)) {
  connect(&document, &Document::plan_changed, this, &Inspector::follow_plan);
  connect(&document, &Document::rig_changed, this, [this] {
    if (!editing_) refresh();
  });
  connect(&document, &Document::selection_changed, this, &Inspector::refresh);
  const auto stopped = [this] {
    // A dropped edit may have interrupted the plan's own run.
    if (editing_) return refresh();
    emit changed();
  };
  connect(&task_, &Task::cancelled, this, stopped);
  connect(&task_, &Task::failed, this, [this, stopped](const QString& message) {
    stopped();
    emit failed(message);
  });
  follow_plan();
}

std::optional<Rig> Inspector::rig_of(const Scan& scan) const {
  const std::optional<Rig>& rig = document_.rig();
  return rig && rig_hash_of(scan) == rig_hash(*rig) ? rig : std::nullopt;
}

void Inspector::follow_plan() {
  plan_ = {};
  try {
    if (!document_.plan().is_null()) plan_ = plan_from_json(document_.plan());
  } catch (const Error& error) {
    emit failed(tr("The plan cannot be used: %1").arg(to_qt(error.what())));
  }
  refresh();
}

void Inspector::refresh() {
  const Scan* scan = document_.selected();
  if (scan == nullptr || plan_.items.empty() || (run_ && run_->cloud != scan->cloud)) run_.reset();
  current_ = editing_ = false;
  if (scan == nullptr || plan_.items.empty()) {
    task_.cancel();
  } else {
    task_.run(
        tr("Measuring"),
        [cloud = scan->cloud, plan = plan_, earlier = run_, backend = backend_,
         rig = rig_of(*scan)](const Progress& progress) {
          return run_plan(cloud, plan, *backend(), progress, earlier.get(), rig ? &*rig : nullptr);
        },
        [this](std::shared_ptr<const PlanRun> run) {
          run_ = std::move(run);
          current_ = true;
          if (plan_.has_checks())
            document_.note_verdict(document_.selected()->id,
                                   std::string(name_of(run_->inspection.verdict())));
          emit changed();
        });
  }
  emit changed();
}

void Inspector::edit(const QString& action, const std::function<void(Plan&)>& change) {
  Plan plan = plan_;
  try {
    change(plan);
  } catch (const Error& error) {
    emit changed();
    emit failed(to_qt(error.what()));
    return;
  }
  document_.set_plan(
      plan.items.empty() && plan.name.empty() && plan.drawing == PartDrawing() ? Json() : to_json(plan),
      action);
}

void Inspector::edit_slowly(const QString& action, PlanEdit change) {
  const Scan* scan = document_.selected();
  if (scan == nullptr) return;
  task_.run(
      action,
      [cloud = scan->cloud, plan = plan_, earlier = run_, backend = backend_,
       change = std::move(change)](const Progress& progress) {
        return edit_plan(cloud, plan, change, *backend(), progress, earlier.get());
      },
      [this, action](const EditedPlan& edited) {
        run_ = edited.run;
        document_.set_plan(edited.plan, action);
        if (editing_) refresh();  // nothing changed
        if (!edited.added.empty()) emit added(edited.added);
      });
  editing_ = true;
  emit changed();
}

void Inspector::set_limits(const std::string& name, const Tolerance& check) {
  const bool first = !plan_.anchor && !plan_.has_checks() && (check.min || check.max);
  if (!first || document_.selected() == nullptr) {
    edit(tr("Set limits"), [&](Plan& plan) { set_check(plan, name, check); });
    return;
  }
  edit_slowly(tr("Set limits"),
              [name, check, backend = backend_](Plan& plan, const PlanRun& run, const Progress& progress) {
                set_check(plan, name, check);
                try {
                  anchor_plan(plan, *run.cloud, run.inspection.pose, false, *backend(), progress);
                } catch (const InputError&) {
                  plan.anchor.reset();  // too sparse to be found again or cut short, which the Plan tab shows
                }
                return std::string();
              });
}

void Inspector::anchor(bool keep_base) {
  edit_slowly(tr("Anchor the plan"),
              [keep_base, backend = backend_](Plan& plan, const PlanRun& run, const Progress& progress) {
                anchor_plan(plan, *run.cloud, run.inspection.pose, keep_base, *backend(), progress);
                return std::string();
              });
}

}  // namespace sheetlight::ui
