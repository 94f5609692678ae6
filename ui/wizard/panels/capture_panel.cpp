#include "ui/wizard/panels/capture_panel.hpp"

#include <QCheckBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QShortcut>
#include <QTabWidget>
#include <QTreeWidget>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/style/icons.hpp"
#include "ui/widgets/text.hpp"
#include "ui/wizard/panels/parts/coverage_map.hpp"
#include "ui/wizard/panels/parts/layout.hpp"
#include "ui/wizard/panels/result_panel.hpp"
#include "ui/wizard/panels/step_options.hpp"

namespace sheetlight::ui {
namespace {

using calibration::RejectedView;
using calibration::Session;
using calibration::Step;
using calibration::View;

enum Tab { kViewsTab, kResultTab };
/// Of a row of the list. The last two are not shown.
enum Column { kLabel, kError, kName, kReason };

}  // namespace

CapturePanel::CapturePanel(WizardFlow& flow)
    : flow_(flow),
      tabs_(new QTabWidget),
      coverage_(new CoverageMap),
      count_(make_label({})),
      automatic_(new QCheckBox(tr("Auto-capture"))),
      list_(new QTreeWidget),
      capture_(make_button(tr("Capture"), "camera")),
      folder_(make_button(tr("From a folder…"), "folder")),
      remove_(make_button(tr("Remove"), "trash")),
      clear_(make_button(tr("Clear"), "close")),
      solve_(make_button(tr("Solve"), "check")),
      result_(new ResultPanel) {
  tabs_->setObjectName("wizard_tabs");
  tabs_->setDocumentMode(true);
  tabs_->addTab(make_views_tab(), tr("Views"));
  tabs_->addTab(make_scrolling(result_), tr("Result"));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(tabs_, 1);
  column->insertWidget(0, new StepOptions(flow));

  connect(automatic_, &QCheckBox::clicked, &flow, &WizardFlow::set_capturing);
  connect(capture_, &QPushButton::clicked, &flow, &WizardFlow::capture);
  connect(solve_, &QPushButton::clicked, &flow, &WizardFlow::solve);
  connect(remove_, &QPushButton::clicked, this, &CapturePanel::remove_chosen);
  connect(new QShortcut(QKeySequence::Delete, list_, nullptr, nullptr, Qt::WidgetShortcut),
          &QShortcut::activated, this, &CapturePanel::remove_chosen);
  connect(clear_, &QPushButton::clicked, this, [this] {
    flow_.set_capturing(false);
    if (QMessageBox::question(this, tr("Clear"), tr("Remove all the views of this step?")) !=
        QMessageBox::Yes)
      return;
    flow_.edit([](Session& session) { session.clear_views(); });
    flow_.set_capturing(true);
  });
  connect(list_, &QTreeWidget::itemSelectionChanged, this, [this] {
    refresh_buttons();
    emit view_chosen(chosen());
  });
  connect(&flow, &WizardFlow::changed, this, &CapturePanel::refresh);
  connect(&flow, &WizardFlow::sighted, this, &CapturePanel::refresh_buttons);
  connect(&flow, &WizardFlow::solved, this, [this] { tabs_->setCurrentIndex(kResultTab); });
  refresh();
}

QWidget* CapturePanel::make_views_tab() {
  auto* stripes = new QMenu(folder_);
  stripes->addAction(tr("Pictures that show both board and stripe…"), this, [this] { choose_folder(false); })
      ->setObjectName("wizard_stripes");
  stripes
      ->addAction(tr("Stripe pictures, then laser-off pictures of the same poses…"), this,
                  [this] { choose_folder(true); })
      ->setObjectName("wizard_stripes_and_boards");
  connect(folder_, &QPushButton::clicked, this, [this, stripes] {
    if (flow_.session().step() != Step::Laser) return choose_folder(false);
    flow_.set_capturing(false);
    pop_up_under(*folder_, *stripes);
  });
  for (const auto& [widget, name] :
       std::initializer_list<std::pair<QWidget*, const char*>>{{automatic_, "wizard_auto_capture"},
                                                               {list_, "wizard_views"},
                                                               {capture_, "wizard_capture"},
                                                               {remove_, "wizard_remove"},
                                                               {clear_, "wizard_clear"},
                                                               {solve_, "wizard_solve"},
                                                               {folder_, "wizard_folder"}}) {
    widget->setObjectName(name);
  }
  coverage_->setToolTip(tr("The parts of the picture that the views reach; greener means more views"));
  automatic_->setToolTip(tr("Captures whenever the board is still and its pose is new"));
  capture_->setShortcut(Qt::Key_C);
  capture_->setToolTip(tr("Keep the live picture as a view (C)"));
  folder_->setToolTip(tr("Replace the views with a folder's pictures"));
  remove_->setToolTip(tr("Leave the chosen view out (Delete)"));
  clear_->setToolTip(tr("Remove all the views of this step"));
  solve_->setToolTip(tr("Calibrate from the views so far"));
  list_->setColumnCount(2);
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setMinimumHeight(60);
  list_->header()->setStretchLastSection(false);
  list_->header()->setSectionResizeMode(kLabel, QHeaderView::Stretch);
  list_->header()->setSectionResizeMode(kError, QHeaderView::ResizeToContents);

  auto* summary = new QGridLayout;
  summary->setHorizontalSpacing(12);
  summary->addWidget(coverage_, 0, 0, 2, 1);
  summary->addWidget(count_, 0, 1);
  summary->addWidget(automatic_, 1, 1);
  auto* sources = new QHBoxLayout;
  sources->addWidget(capture_);
  sources->addWidget(folder_);
  auto* actions = new QHBoxLayout;
  for (QPushButton* button : {remove_, clear_, solve_}) actions->addWidget(button);
  auto* tab = new QWidget;
  auto* column = new QVBoxLayout(tab);
  column->setContentsMargins(0, 8, 0, 0);
  column->addLayout(summary);
  column->addLayout(sources);
  column->addWidget(list_, 1);
  column->addLayout(actions);
  return tab;
}

std::string CapturePanel::chosen() const {
  const QList<QTreeWidgetItem*> items = list_->selectedItems();
  return items.isEmpty() ? std::string() : items.front()->text(kName).toStdString();
}

void CapturePanel::clear_choice() { list_->clearSelection(); }

void CapturePanel::choose_folder(bool with_twins) {
  flow_.set_capturing(false);
  const Path pictures =
      ask_folder(this, with_twins ? tr("The pictures of the stripe") : tr("The pictures of the board"));
  if (pictures.empty()) return;
  const Path twins = with_twins ? ask_folder(this, tr("The same poses with the board visible")) : Path();
  if (!with_twins || !twins.empty()) flow_.load_folder(pictures, twins);
}

void CapturePanel::remove_chosen() {
  const std::vector<View>& views = flow_.session().views().observations.views;
  const auto position =
      static_cast<std::size_t>(std::ranges::find(views, chosen(), &View::name) - views.begin());
  flow_.edit([&](Session& session) { session.remove_view(position); });
}

void CapturePanel::list_views() {
  const calibration::ViewSet& set = flow_.session().views();
  const std::vector<RejectedView>& rejected = set.rejected();
  QList<QStringList> rows;
  const auto add_row = [&](const std::string& name, const QString& error, const std::string& reason) {
    rows.append({path_text(Path(name).filename()), error, to_qt(name), to_qt(reason)});
  };
  for (const View& view : set.observations.views) {
    if (std::ranges::find(rejected, view.name, &RejectedView::name) != rejected.end()) continue;
    QString error;
    for (std::size_t i = 0; set.report && i < set.report->views.size(); ++i) {
      const calibration::ViewFit& fit = set.report->views[i];
      if (fit.name != view.name) continue;
      error = fit.rms_mm ? tr("%1 mm").arg(number_text(*fit.rms_mm, 3))
                         : tr("%1 px").arg(number_text(fit.rms_px, 3));
    }
    add_row(view.name, error, {});
  }
  for (const auto& [name, reason] : rejected) add_row(name, tr("rejected"), reason);
  if (!set.report && (rows != listed_ || rows.isEmpty())) tabs_->setCurrentIndex(kViewsTab);
  if (rows == listed_) return;

  listed_ = rows;
  list_->clear();
  for (const QStringList& row : rows) {
    auto* item = new QTreeWidgetItem(list_, row);
    const bool used = row[kReason].isEmpty();
    item->setIcon(kLabel, used ? icon("check", Colour::Pass) : icon("warning", Colour::Warning));
    if (!used) item->setToolTip(kLabel, row[kReason].toHtmlEscaped());
  }
  list_->scrollToBottom();
  // With no live picture to show, the first view stands in.
  if (!flow_.watcher() && !rows.isEmpty()) list_->setCurrentItem(list_->topLevelItem(0));
}

void CapturePanel::refresh_buttons() {
  const calibration::Observations& observations = flow_.session().views().observations;
  const bool removable =
      std::ranges::find(observations.views, chosen(), &View::name) != observations.views.end();
  const QString none = observations.views.empty() ? tr("There are no views yet.") : QString();
  set_unavailable(capture_, flow_.capture_obstacle());
  set_unavailable(remove_, removable ? QString() : tr("Choose a view in the list."));
  set_unavailable(clear_, observations.rejected.empty() ? none : QString());
  set_unavailable(solve_, none);
}

void CapturePanel::refresh() {
  const Session& session = flow_.session();
  const std::vector<View>& views = session.views().observations.views;
  const calibration::Coverage coverage(views);
  coverage_->set_coverage(coverage);
  const QString count = !session.views().report && std::ssize(views) < session.recommended_views()
                            ? tr("%1 of %2 views").arg(views.size()).arg(session.recommended_views())
                            : tr("%1 views").arg(views.size());
  count_->setText(count + '\n' + tr("%1% of the picture covered").arg(qRound(100 * coverage.share())));
  automatic_->setChecked(flow_.capturing());
  set_unavailable(automatic_,
                  flow_.watcher() && !flow_.camera_changed() ? QString() : flow_.capture_obstacle());
  lead_with(*folder_, "folder",
            !flow_.watcher() && session.current_state() != calibration::StepState::Done && views.empty());
  list_views();
  refresh_buttons();
  result_->show_result(session);
}

}  // namespace sheetlight::ui
