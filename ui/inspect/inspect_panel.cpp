#include "ui/inspect/inspect_panel.hpp"

#include <QLabel>
#include <QPointer>
#include <QTabWidget>
#include <QTextDocument>
#include <QTimer>

#include "ui/inspect/nominal_offer.hpp"
#include "ui/inspect/tabs/compare_tab.hpp"
#include "ui/inspect/tabs/measure_tab.hpp"
#include "ui/inspect/tabs/plan_tab.hpp"
#include "ui/inspect/tabs/prepare_tab.hpp"
#include "ui/inspect/wording.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/widgets/text.hpp"
#include "ui/widgets/verdict_look.hpp"

namespace sheetlight::ui {

namespace {

void annotate_part(const Inspection& part, std::vector<Annotation>& annotations) {
  for (const ItemResult& result : part.items) {
    // Among several parts, only what is wrong is worth its room.
    if (!result.measurement.label_mm || (part.part_number > 0 && result.passed())) continue;
    annotations.push_back({*result.measurement.label_mm,
                           to_qt(result.item.name) + "\n" + Wording::headline(result),
                           Wording::tint(part, result), result.measurement.outlines_mm});
  }
  const bool doubted = !part.doubts.empty();
  for (const Finding& finding : doubted ? part.doubts : part.faults) {
    if (finding.place_mm)
      annotations.push_back(
          {*finding.place_mm,
           doubted ? InspectPanel::tr("Not seen") : InspectPanel::tr("Differs from the master"),
           doubted ? Colour::Warning : Colour::Fail});
  }
  if (part.part_number > 0) {
    annotations.push_back(
        {*part.place_mm, InspectPanel::tr("Part %1\n%2").arg(part.part_number).arg(word_for(part.verdict())),
         colour_of(part.verdict())});
  }
}

}  // namespace

void show_verdict_on(QLabel& badge, Verdict verdict) {
  badge.setVisible(verdict != Verdict::None);
  badge.setText(verdict == Verdict::None ? QString()
                                         : word_for(verdict == Verdict::Pass   ? PartVerdict::Pass
                                                    : verdict == Verdict::Fail ? PartVerdict::Fail
                                                                               : PartVerdict::Invalid));
  set_role(&badge, verdict == Verdict::Pass   ? Role::PassBadge
                   : verdict == Verdict::Fail ? Role::FailBadge
                                              : Role::WarningBadge);
}

struct InspectPanel::Parts {
  Parts(InspectPanel& owner, Document& document, CloudView& view, BriefBackend backend)
      : panel(owner),
        inspector(document, std::move(backend)),
        pointer(view),
        recorder(inspector),
        bench{document, view, inspector, pointer, task, *new Banner} {}

  /// The results that hold for the selected scan and the plan as they are now.
  [[nodiscard]] const Inspection* results() const {
    return !scanning && inspector.current() ? &inspector.run()->inspection : nullptr;
  }

  void annotate() const {
    std::vector<Annotation> annotations;
    const Scan* scan = bench.document.selected();
    if (!scanning && inspector.run() && scan != nullptr && scan->visible) {
      for (const Inspection* part : inspector.run()->inspection.parts()) annotate_part(*part, annotations);
    }
    for (const Pick& pick : pointer.picks()) annotations.push_back({.anchor_mm = pick.point_mm});
    bench.view.set_annotations(std::move(annotations));
  }

  void show_verdict() {
    const Verdict verdict = panel.verdict();
    show_verdict_on(*badge, verdict);
    summary->setText(panel.summary());
    summary->setToolTip(Qt::convertFromPlainText(panel.summary()));
    set_role(summary, verdict == Verdict::Fail      ? Role::Fail
                      : verdict == Verdict::Invalid ? Role::Warning
                                                    : Role::Muted);
    again->setVisible(!inspector.task().busy() && stalled());
  }

  [[nodiscard]] bool stalled() const {
    return !scanning && !inspector.current() && !inspector.plan().items.empty() &&
           bench.document.selected() != nullptr;
  }

  void follow() {
    annotate();
    // Most changes are judged again at once, and the verdict should not blink for them.
    if (inspector.task().busy() && inspector.run() && !scanning) {
      verdict_delay.start(200);
    } else {
      show_verdict();
    }
    emit panel.results_changed();
  }

  InspectPanel& panel;
  Inspector inspector;
  Pointer pointer;
  Recorder recorder;
  Task task;
  Workbench bench;
  QPointer<Banner> banner = &bench.banner;  // the view may take it along when it is destroyed
  QLabel* badge = named("verdict", make_label({}, Role::PassBadge));
  QLabel* summary = named("verdict_summary", make_label({}, Role::Muted));
  QToolButton* again = make_tool("refresh", {}, tr("Run the plan again"));
  QTabWidget* tabs = named("inspect_tabs", new QTabWidget);
  PlanTab* plan_tab = nullptr;
  QTimer verdict_delay;
  bool scanning = false;
};

InspectPanel::InspectPanel(Document& document, CloudView& view, BriefBackend backend, QWidget* parent)
    : QWidget(parent), parts_(std::make_unique<Parts>(*this, document, view, std::move(backend))) {
  Parts& parts = *parts_;
  const Workbench& bench = parts.bench;
  Banner* banner = named("inspect_banner", &bench.banner);
  parts.plan_tab = new PlanTab(bench, parts.recorder);
  parts.tabs->addTab(make_scrolling(new PrepareTab(bench)), tr("Prepare"));
  QWidget* measuring = make_scrolling(new MeasureTab(bench));
  parts.tabs->addTab(measuring, tr("Measure"));
  parts.tabs->addTab(make_scrolling(new CompareTab(bench)), tr("Compare"));
  parts.tabs->addTab(make_scrolling(parts.plan_tab), tr("Plan"));
  parts.tabs->setCurrentWidget(measuring);
  new NominalOffer(bench, parts.tabs);

  parts.badge->setWordWrap(false);
  parts.summary->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  QWidget* head = row({parts.badge, parts.summary, parts.again}, kPanelMargin, 10);
  head->layout()->setContentsMargins(kPanelMargin, 8, kPanelMargin, 6);
  head->setFixedHeight(4 * fontMetrics().height() + 14);  // the tabs stay put when a verdict comes
  QWidget* foot = row({new TaskBar(parts.task), new TaskBar(parts.inspector.task())}, 0, 4);
  foot->setFixedHeight(fontMetrics().height() + 16);
  banner->float_over(*this);
  foot->layout()->setContentsMargins(kPanelMargin, 0, kPanelMargin, 4);
  lay_out(this, QBoxLayout::TopToBottom, 0, 0, {head, parts.tabs, foot})->setStretchFactor(parts.tabs, 1);

  connect(&parts.inspector, &Inspector::failed, this, &InspectPanel::failed);
  connect(&parts.recorder, &Recorder::failed, this, &InspectPanel::failed);
  connect(&parts.task, &Task::failed, this, &InspectPanel::failed);
  connect(&parts.recorder, &Recorder::saved, this, &InspectPanel::saved);
  connect(this, &InspectPanel::failed, banner, &Banner::show_error);
  connect(this, &InspectPanel::saved, banner,
          [banner](const QString& text) { banner->show_message(Banner::Kind::Success, text); });
  connect(&parts.task, &Task::busy_changed, banner, &Banner::clear);
  connect(&document, &Document::selection_changed, banner, &Banner::clear);
  connect(&document, &Document::plan_changed, banner, [banner, &parts] {
    if (!parts.inspector.plan().items.empty()) banner->clear();
  });
  connect(&document, &Document::replaced, &parts.task, &Task::cancel);
  connect(&document, &Document::replaced, &parts.pointer, &Pointer::cancel);
  connect(&parts.inspector, &Inspector::added, parts.tabs,
          [&parts, measuring] { parts.tabs->setCurrentWidget(measuring); });
  connect(&parts.pointer, &Pointer::picks_changed, this, [&parts] { parts.annotate(); });
  connect(parts.again, &QToolButton::clicked, &parts.inspector, &Inspector::refresh);
  connect(parts.tabs, &QTabWidget::currentChanged, &parts.pointer, &Pointer::cancel);
  parts.verdict_delay.setSingleShot(true);
  parts.verdict_delay.callOnTimeout(this, [&parts] { parts.show_verdict(); });
  bench.follow(this, [&parts] { parts.follow(); });
}

InspectPanel::~InspectPanel() {
  // An editor that loses the focus stores its text, so the tabs go while the parts are still whole, and mute.
  for (QWidget* child : findChildren<QWidget*>()) child->blockSignals(true);
  delete parts_->tabs;
  delete parts_->banner;
}

void InspectPanel::set_scanning(bool scanning) {
  if (std::exchange(parts_->scanning, scanning) == scanning) return;
  if (scanning) {
    parts_->pointer.cancel();
    parts_->plan_tab->begin_part();
  }
  parts_->follow();
}

Verdict InspectPanel::verdict() const {
  const Inspection* results = parts_->results();
  if (results == nullptr || !parts_->inspector.plan().has_checks()) return Verdict::None;
  return results->passed()                         ? Verdict::Pass
         : results->verdict() == PartVerdict::Fail ? Verdict::Fail
                                                   : Verdict::Invalid;
}

QString InspectPanel::summary() const {
  if (parts_->scanning) return tr("Scanning…");
  if (parts_->bench.document.selected() == nullptr)
    return tr("Scan a part or open a cloud, and measure it here.");
  if (parts_->stalled())
    return parts_->inspector.task().busy() ? tr("Measuring…") : tr("This scan was not measured.");
  if (verdict() != Verdict::None) return Wording::summary(*parts_->results());
  return parts_->inspector.plan().items.empty()
             ? tr("Measure the part, or open a plan, to get a pass or fail.")
             : tr("Give a measurement limits to get a pass or fail.");
}

bool InspectPanel::busy() const {
  return parts_->task.busy() || parts_->inspector.task().busy() || parts_->recorder.busy();
}

void InspectPanel::open_plan(const Path& path) { parts_->recorder.open_plan(path); }

void InspectPanel::save_plan(const Path& path) { parts_->recorder.save_plan(path); }

void InspectPanel::save_report(const Path& path) { parts_->plan_tab->record({.report = path}); }

void InspectPanel::set_rig_name(const QString& name) { parts_->plan_tab->set_rig_name(name); }

bool InspectPanel::has_results() const { return parts_->inspector.run() != nullptr; }

void InspectPanel::showEvent(QShowEvent* event) {
  // The panel is full, so its messages lie over the view for as long as that is beside it.
  if (QWidget* beside = parts_->bench.view.parentWidget()) parts_->bench.banner.float_over(*beside);
  QWidget::showEvent(event);
}

void InspectPanel::hideEvent(QHideEvent* event) {
  if (Banner* banner = parts_->banner) {
    QTimer::singleShot(0, banner, [this, banner] {
      if (!isVisible()) banner->float_over(*this);
    });
  }
  // The window hides its pages as it is destroyed, perhaps after the view.
  QTimer::singleShot(0, &parts_->pointer, &Pointer::cancel);
  QWidget::hideEvent(event);
}

}  // namespace sheetlight::ui
