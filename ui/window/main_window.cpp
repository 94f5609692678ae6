#include "ui/window/main_window.hpp"

#include <QCloseEvent>
#include <QLabel>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTextDocument>

#include "core/cloud/cloud_file.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/pages/export_panel.hpp"
#include "ui/pages/scan/scan_page.hpp"
#include "ui/pages/scan_list.hpp"
#include "ui/pages/start_page.hpp"
#include "ui/pages/view/view_panel.hpp"
#include "ui/run/run_page.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/calibrate_page.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/project_files.hpp"
#include "ui/window/status_strip.hpp"

namespace sheetlight::ui {
namespace {

constexpr QSize kFirstSize(1366, 768);
/// Room for the title bar and the borders, whose size is not known before the window is shown.
constexpr QSize kFrameSize(16, 64);
constexpr int kQuietPollMs = 30;
constexpr int kNoticeMs = 6000;

Path under(const Path& folder, const char* name) { return folder.empty() ? folder : folder / name; }

}  // namespace

MainWindow::MainWindow(WindowOptions options)
    : options_(std::move(options)),
      session_(document_, options_.make_backend, options_.remember),
      banner_(named("window_banner", new Banner)),
      files_(std::make_unique<ProjectFiles>(*this, document_, session_, *banner_,
                                            under(options_.state_folder, "recovery"), options_.remember)),
      steps_(new StepBar),
      pages_(new QStackedWidget),
      view_panel_(new ViewPanel(document_, session_, options_.remember)),
      inspection_(new InspectPanel(document_, view_panel_->view(), options_.make_brief_backend)),
      exporter_(new ExportPanel(document_)) {
  setWindowIcon(application_icon());
  setAcceptDrops(true);
  take_typing_before_actions(*this);
  add_pages();
  QWidget* centre = column({steps_, rule(Qt::Horizontal), pages_}, 0, 0);
  banner_->float_over(*centre);
  static_cast<QBoxLayout*>(centre->layout())->setStretch(2, 1);
  setCentralWidget(centre);
  pages_->setFocus();
  statusBar()->setSizeGripEnabled(false);
  for (Task* task : {&files_->reading(), &files_->writing(), &task_})
    statusBar()->addPermanentWidget(new TaskBar(*task));
  statusBar()->addPermanentWidget(status_strip_ = new StatusStrip(session_, run_page_->station()));

  add_file_menu();
  add_edit_menu();
  add_scan_menu();
  add_view_menu();
  add_tools_and_help_menus();
  connect_session();
  connect_files();
  recall_layout();
  follow_recent();
  follow_state();
  files_->offer_recovery();
}

MainWindow::~MainWindow() {
  // The pages refer to the document and the session, which would otherwise go first.
  for (QObject* sender : std::initializer_list<QObject*>{&document_, &session_, files_.get()})
    sender->disconnect();
  inspection_->disconnect(this);
  delete status_strip_;
  delete inspection_;
  delete centralWidget();
}

CloudView& MainWindow::view() const { return view_panel_->view(); }

void MainWindow::add_pages() {
  pages_->addWidget(start_page_ = new StartPage);
  pages_->addWidget(connect_page_ = new ConnectPage(session_, options_.search_cameras, options_.remember));
  pages_->addWidget(calibrate_page_ = new CalibratePage(document_, session_,
                                                        under(options_.state_folder, "calibration.json")));
  pages_->addWidget(scan_page_ = new ScanPage(document_, session_));
  pages_->addWidget(make_work_page(inspect_slot_, inspection_));
  pages_->addWidget(make_work_page(export_slot_, make_scrolling(exporter_)));
  add_run_page();
  scan_page_->view_slot().layout()->addWidget(view_panel_);

  connect(steps_, &StepBar::chosen, this, &MainWindow::show_page);
  connect(start_page_, &StartPage::demo_chosen, this,
          [this] { open_source({.name = "demo", .start = true}); });
  connect(start_page_, &StartPage::camera_chosen, this, [this] { show_page(Page::Connect); });
  connect(start_page_, &StartPage::file_chosen, files_.get(), &ProjectFiles::ask_and_open);
  connect(start_page_, &StartPage::recent_chosen, files_.get(), &ProjectFiles::open);
  connect(connect_page_, &ConnectPage::source_chosen, this, &MainWindow::open_source);
  connect(calibrate_page_, &CalibratePage::finished, this, [this] { show_page(Page::Scan); });
  connect(calibrate_page_, &CalibratePage::unsaved_work_changed, this, &MainWindow::follow_state);
  connect(scan_page_, &ScanPage::rig_wanted, files_.get(), &ProjectFiles::ask_and_open_rig);
  connect(scan_page_, &ScanPage::inspection_wanted, this, [this] { show_page(Page::Inspect); });
  connect(scan_page_, &ScanPage::export_wanted, exporter_, &ExportPanel::ask_and_export);
}

QWidget* MainWindow::make_work_page(QWidget*& view_slot, QWidget* side) {
  view_slot = column({});
  QWidget* page = row({with_width(new ScanList(document_), 26), rule(Qt::Vertical), view_slot,
                       rule(Qt::Vertical), with_width(side, 44)},
                      0, 0);
  static_cast<QBoxLayout*>(page->layout())->setStretch(2, 1);
  return page;
}

void MainWindow::connect_session() {
  connect(&session_, &Session::state_changed, this, &MainWindow::follow_state);
  connect(&document_, &Document::state_changed, this, &MainWindow::follow_state);
  connect(&document_, &Document::selection_changed, this, &MainWindow::follow_state);
  connect(&document_, &Document::scans_changed, this, &MainWindow::follow_state);
  connect(inspection_, &InspectPanel::results_changed, this, &MainWindow::follow_state);
  connect(&session_, &Session::scan_began, this, [this] {
    if (!banner_->has_offer()) banner_->clear();
    inspection_->set_scanning(true);
  });
  connect(&session_, &Session::scan_ended, this, [this] { inspection_->set_scanning(false); });
  // A picture that no camera could have made may well hold heights.
  const auto offer_as_heights = [this] {
    if (const Path source = to_path(session_.connection().name); names_height_picture(source))
      files_->offer_as_heights(source);
  };
  connect(&session_, &Session::warned, this, [=, this](const QString& message) {
    banner_->show_message(Banner::Kind::Warning, message);
    offer_as_heights();
  });
  connect(&session_, &Session::failed, this, [=, this](const QString& message) {
    banner_->show_error(message);
    offer_as_heights();
    if (session_.source() || !names_camera(session_.connection().name.toStdString())) return;
    banner_->offer(tr("Connect again"), [this] { session_.reopen(); });
  });
}

void MainWindow::connect_files() {
  connect(files_.get(), &ProjectFiles::recent_changed, this, &MainWindow::follow_recent,
          Qt::QueuedConnection);
  connect(files_.get(), &ProjectFiles::source_named, this,
          [this](const QString& name) { open_source({.name = name}); });
  connect(files_.get(), &ProjectFiles::plan_named, inspection_, &InspectPanel::open_plan);
  connect(files_.get(), &ProjectFiles::scans_opened, this, [this] {
    if (page_ != Page::Export && !session_.scanning()) show_page(Page::Inspect);
  });
  connect(&task_, &Task::failed, banner_, &Banner::show_error);

  connect(inspection_, &InspectPanel::saved, this, &MainWindow::notify);
  connect(exporter_, &ExportPanel::exported, this, [this](const QString& message) {
    notify(message);
    exported_revision_ = document_.revision();
    follow_state();
  });
  connect(inspection_, &InspectPanel::failed, this, [this](const QString& message) {
    if (page_ != Page::Inspect) banner_->show_error(message);
  });
  connect(exporter_, &ExportPanel::failed, this, [this](const QString& message) {
    if (page_ != Page::Export) banner_->show_error(message);
  });
}

void MainWindow::notify(const QString& message) { statusBar()->showMessage(message, kNoticeMs); }

void MainWindow::show_page(Page page) {
  if (page == page_ || !steps_->isEnabled()) return;
  if (page == Page::Calibrate && session_.scanning()) {
    banner_->show_message(Banner::Kind::Information,
                          tr("Calibration needs the camera. Stop the scan first."));
    return;
  }
  if (banner_->kind() == Banner::Kind::Success) banner_->clear();
  if (page_ == Page::Calibrate || page == Page::Calibrate)
    calibrate_page_->set_active(page == Page::Calibrate);
  page_ = page;
  if (!steps_->isAncestorOf(focusWidget())) pages_->setFocus();  // or the page's first button would get it
  const std::array<QWidget*, 7> view_slots{nullptr,       nullptr,     nullptr, &scan_page_->view_slot(),
                                           inspect_slot_, export_slot_};
  if (QWidget* slot = view_slots.at(static_cast<std::size_t>(page))) slot->layout()->addWidget(view_panel_);
  view_panel_->set_rig_wanted(page == Page::Scan);
  pages_->setCurrentIndex(static_cast<int>(page));
  steps_->set_current(page);
  status_strip_->set_about_line(page == Page::Run);
}

void MainWindow::open_source(const Connection& connection) {
  if (!banner_->has_offer() || banner_->kind() == Banner::Kind::Error) banner_->clear();
  const bool to_set_up = names_camera(connection.name.toStdString()) && !connection.start;
  if (!session_.scanning()) show_page(to_set_up ? Page::Connect : Page::Scan);
  session_.open(connection);
}

void MainWindow::set_theme(Theme theme) {
  apply_theme(theme);
  if (options_.remember) QSettings().setValue(kLightThemeKey, theme == Theme::Light);
}

void MainWindow::follow_state() {
  const QString name = document_.path().empty() ? tr("Untitled") : path_text(document_.path().stem());
  setWindowTitle(tr("%1[*] – Sheetlight").arg(name));
  setWindowModified(document_.modified());
  for (const auto& [action, why_not] : guarded_) set_unavailable(action, why_not());

  const bool demo = names_demo(session_.connection().name.toStdString());
  inspection_->set_rig_name(session_.rig_path().empty() && demo ? tr("Demo rig")
                                                                : path_text(session_.rig_path().stem()));
  show_verdict_on(scan_page_->verdict_badge(), inspection_->verdict());
  scan_page_->verdict_badge().setToolTip(Qt::convertFromPlainText(inspection_->summary()));
  note_source_and_rig();
  note_scan_and_verdict();
}

void MainWindow::follow_recent() {
  start_page_->set_recent(files_->recent());
  connect_page_->add_known_cameras(files_->recent());
  recent_menu_->clear();
  for (const QString& name : files_->recent()) {
    recent_menu_->addAction(QString(name).replace("&", "&&"), this, [this, name] { files_->open(name); });
  }
  recent_menu_->addSeparator();
  recent_menu_->addAction(tr("&Clear the list"), files_.get(), &ProjectFiles::clear_recent);
  recent_menu_->setEnabled(!files_->recent().isEmpty());
}

void MainWindow::recall_layout() {
  resize(kFirstSize);
  if (!options_.remember) return;
  const QSettings settings;
  if (!restoreGeometry(settings.value("window/geometry").toByteArray())) {
    resize(kFirstSize.boundedTo(screen()->availableSize() - kFrameSize));
    if (size() != kFirstSize) setWindowState(Qt::WindowMaximized);
  }
  for (QSplitter* splitter : scan_page_->findChildren<QSplitter*>()) {
    splitter->restoreState(settings.value("window/" + splitter->objectName()).toByteArray());
  }
}

void MainWindow::keep_layout() const {
  if (!options_.remember) return;
  QSettings settings;
  settings.setValue("window/geometry", saveGeometry());
  for (const QSplitter* splitter : scan_page_->findChildren<QSplitter*>()) {
    settings.setValue("window/" + splitter->objectName(), splitter->saveState());
  }
}

bool MainWindow::settled() const {
  return !session_.scanning() && session_.state() != Session::State::Connecting &&
         (session_.idle() || session_.source_info().live) && !files_->busy() && !exporter_->busy() &&
         !inspection_->busy() && !task_.busy() && !view_panel_->busy() && view().statistics().settled;
}

void MainWindow::when_quiet(const std::function<void()>& then) {
  if (session_.scanning() || files_->writing().busy() || exporter_->busy()) {
    QTimer::singleShot(kQuietPollMs, this, [this, then] { when_quiet(then); });
  } else {
    then();
  }
}

void MainWindow::shut_down() {
  session_.stop();
  when_quiet([this] {
    try {
      files_->leave_behind();
    } catch (const Error& error) {
      qWarning("%s", error.what());
    }
    may_close_ = true;
    close();
  });
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (asks_to_leave_line()) return event->ignore();
  const bool writing = files_->writing().busy() || exporter_->busy();
  if (may_close_ ||
      !(session_.scanning() || writing || document_.modified() || calibrate_page_->has_unsaved_work())) {
    keep_layout();
    return;
  }
  event->ignore();
  const auto finish = [this] {
    session_.stop();
    when_quiet([this] {
      files_->confirm_discard([this] {
        may_close_ = true;
        QTimer::singleShot(0, this, &QWidget::close);
      });
    });
  };
  if (session_.scanning()) {
    ask_question(this, tr("Stop the scan and close?"), tr("You can save what was scanned until now."),
                 {{tr("Stop and close"), finish}});
  } else if (calibrate_page_->has_unsaved_work()) {
    ask_question(this, tr("Close with the calibration unsaved?"),
                 tr("No rig file holds it yet. Calibrate will offer to resume it."), {{tr("Close"), finish}});
  } else {
    finish();
  }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  for (const QUrl& url : event->mimeData()->urls()) {
    if (url.isLocalFile()) files_->open(url.toLocalFile());
  }
  event->acceptProposedAction();
}

}  // namespace sheetlight::ui
