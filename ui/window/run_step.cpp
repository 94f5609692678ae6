#include <QMenuBar>
#include <QStackedWidget>
#include <QTimer>

#include "ui/pages/start_page.hpp"
#include "ui/run/run_page.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/project_files.hpp"

namespace sheetlight::ui {

void MainWindow::add_run_page() {
  const auto workshop = [this] {
    const QString source = session_.connection().name;
    // The demo's one part comes by again and again on its belt.
    return Workshop{source == "demo" ? "demo:belt" : source.toStdString(), session_.settings(),
                    document_.rig(), document_.plan()};
  };
  pages_->addWidget(run_page_ = new RunPage({options_.make_backend, workshop, options_.remember}));
  steps_->set_note(Page::Run, tr("No job"));

  connect(start_page_, &StartPage::line_chosen, this, [this] {
    show_page(Page::Run);
    run_page_->run_demo();
  });
  connect(files_.get(), &ProjectFiles::job_named, this, [this](const Path& path) {
    show_page(Page::Run);
    run_page_->station().open(path);
  });
  connect(run_page_, &RunPage::camera_wanted, this, [this] {
    if (session_.scanning() || !(session_.source() || session_.stage())) return;
    session_.close();
    session_.set_stage(nullptr);
  });
  connect(run_page_, &RunPage::locked_changed, this, [this](bool locked) {
    show_page(Page::Run);
    steps_->setEnabled(!locked);
    menuBar()->setEnabled(!locked);
    setAcceptDrops(!locked);
  });
  connect(run_page_, &RunPage::note_changed, this,
          [this](const QString& note, Colour tint) { steps_->set_note(Page::Run, note, tint); });
  connect(run_page_, &RunPage::cloud_chosen, this,
          [this](const QString& name, const std::shared_ptr<const PointCloud>& cloud, const Json& plan) {
            if (document_.plan().is_null()) document_.set_plan(plan, tr("Open plan"));
            document_.add_scan(name, cloud, tr("Open a part"));
            show_page(Page::Inspect);
          });
  connect(run_page_, &RunPage::warned, this,
          [this](const QString& message) { banner_->show_message(Banner::Kind::Warning, message); });
  connect(run_page_, &RunPage::failed, banner_, &Banner::show_error);
  connect(run_page_, &RunPage::saved, this, &MainWindow::notify);
}

bool MainWindow::asks_to_leave_line() {
  const Station& station = run_page_->station();
  if (may_close_ || may_leave_line_ || !station.status().busy() || names_demo(station.job()->source))
    return false;
  const auto leave = [this] {
    may_leave_line_ = true;
    close();
    may_leave_line_ = false;
  };
  ask_question(this, tr("Close while the line runs?"), tr("Parts will then pass without being judged."),
               {{tr("Close"), [this, leave] { QTimer::singleShot(0, this, leave); }}});
  return true;
}

}  // namespace sheetlight::ui
