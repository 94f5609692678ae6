// The form in which a job is made and changed.

#include <QCheckBox>
#include <QLineEdit>
#include <vector>

#include "core/geometry/rig_file.hpp"
#include "ui/run/run_dialogs.hpp"
#include "ui/run/run_form.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"

namespace sheetlight::ui {
namespace {

class JobForm final : public RunForm {
 public:
  JobForm(QWidget* parent, Station& station, const Job& job, Workshop workshop)
      : RunForm(parent, job.file.empty() ? tr("New job") : tr("Edit the job")),
        station_(station),
        before_(job),
        job_(job),
        workshop_(std::move(workshop)),
        name_(named("job_name", new QLineEdit(to_qt(job.name)))) {
    auto* product = new Section(tr("Product"));
    product->add(tr("Name"), name_);
    controls.add(*product, Binding{setting::kNextSerial, job_.next_serial});
    product->add(tr("Source"), source_ = make_label({}));
    product->add(tr("Rig"), rig_ = make_label({}));
    product->add(tr("Plan"), plan_ = make_label({}));
    product->add(take_scanner_ = offer("job_take_scanner", tr("Take the source, settings and rig from Scan"),
                                       !workshop_.source.empty()));
    product->add(take_plan_ =
                     offer("job_take_plan", tr("Take the plan from Inspect"), !workshop_.plan.is_null()));
    auto* reject = new Section(tr("Reject output"));
    controls.add(*reject, bind_settings(job_.reject));
    describe();
    present(row({column({product, reject, nullptr}), column({make_part_rules(), nullptr})}, 0, 24), 104,
            tr("Save"), [this] { save(); });
  }

 private:
  /// Only the rules that the chosen way of finding parts uses can be changed.
  Section* make_part_rules() {
    auto* section = new Section(tr("Part detection"));
    std::vector<std::pair<const Setting*, QWidget*>> fields;
    for (const Binding& binding : bind_settings(job_.parts))
      fields.emplace_back(&binding.setting(), controls.add(*section, binding));
    const auto follow = [this, fields] {
      const PartsBy by = job_.parts.by;
      for (const auto& [rule, field] : fields) {
        const bool used = rule == &setting::kPartsBy       ? true
                          : rule == &setting::kPieceLength ? by == PartsBy::Length
                          : rule == &setting::kAcrossBelt  ? by != PartsBy::Signal
                                                           : by == PartsBy::Height;
        set_unavailable(field, used ? QString() : tr("It does not count when parts are found this way."));
      }
    };
    connect(&controls, &SettingControls::edited, this, follow);
    follow();
    return section;
  }

  QCheckBox* offer(const char* name, const QString& text, bool available) {
    auto* box = named(name, new QCheckBox(text));
    box->setEnabled(available);
    box->setChecked(available && job_.file.empty());
    connect(box, &QCheckBox::toggled, this, [this] { describe(); });
    return box;
  }

  [[nodiscard]] Job chosen() const {
    Job job = job_;
    job.name = name_->text().trimmed().toStdString();
    if (take_scanner_->isChecked()) {
      job.source = workshop_.source;
      job.settings = workshop_.settings;
      job.rig = workshop_.rig;
    }
    if (take_plan_->isChecked()) job.plan = plan_from_json(workshop_.plan);
    return job;
  }

  void describe() {
    const Job job = chosen();
    source_->setText(job.source.empty() ? tr("None; choose one under Connect") : to_qt(job.source));
    rig_->setText(job.rig ? tr("Calibration %1").arg(to_qt(rig_hash(*job.rig))) : tr("The source's own"));
    plan_->setText(job.plan.items.empty()
                       ? tr("None; make one under Inspect")
                       : tr("%1 (%2 measurements)").arg(to_qt(job.plan.name)).arg(job.plan.items.size()));
  }

  void save() {
    Job job = chosen();
    if (job.name.empty()) throw UsageError(phrase("give the job a name"));
    if (job.source.empty()) throw UsageError(phrase("a job needs a source; choose one under Connect"));
    job.validate();
    const bool is_new = job.file.empty();
    if (is_new)
      job.file = ask_file_to_save(this, tr("Save the job"), tr("Jobs (*.job)"),
                                  to_qt(job.name + kJobExtension).replace('/', '-'));
    if (job.file.empty()) return;
    station_.save(job, !is_new && job.next_serial == before_.next_serial);
    accept();
  }

  Station& station_;
  Job before_;
  Job job_;
  Workshop workshop_;
  QLineEdit* name_;
  QLabel* source_;
  QLabel* rig_;
  QLabel* plan_;
  QCheckBox* take_scanner_;
  QCheckBox* take_plan_;
};

}  // namespace

void ask_for_job(QWidget* parent, Station& station, const Job& job, const Workshop& workshop) {
  new JobForm(parent, station, job, workshop);
}

}  // namespace sheetlight::ui
