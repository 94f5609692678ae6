// MainWindow's menus and shortcuts.

#include <QMenuBar>
#include <QUndoStack>

#include "core/geometry/rig_file.hpp"
#include "core/pictures/pictures.hpp"
#include "ui/inspect/accuracy_dialog.hpp"
#include "ui/inspect/inspect_panel.hpp"
#include "ui/pages/export_panel.hpp"
#include "ui/pages/picture_tools.hpp"
#include "ui/pages/view/view_panel.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/widgets/parts.hpp"
#include "ui/window/dialogs.hpp"
#include "ui/window/help.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/main_window.hpp"
#include "ui/window/picture_file.hpp"
#include "ui/window/project_files.hpp"

namespace sheetlight::ui {
namespace {

QMenu* add_menu(QMenuBar& bar, const QString& title) {
  QMenu* menu = bar.addMenu(title);
  menu->setToolTipsVisible(true);
  return menu;
}

QToolButton* tool_for(QAction* action) {
  QToolButton* tool = make_tool({}, {}, {});
  tool->setDefaultAction(action);
  tool->setFixedSize(32, 32);
  return tool;
}

}  // namespace

QAction* MainWindow::guard(QAction* action, std::function<QString()> why_not) {
  guarded_.emplace_back(action, std::move(why_not));
  return action;
}

QString MainWindow::while_scanning() const {
  return session_.scanning() ? tr("Stop the scan first.") : QString();
}

void MainWindow::add_file_menu() {
  ProjectFiles* files = files_.get();
  const auto between_scans = [this] { return while_scanning(); };
  const auto with_a_scan = [this] {
    return document_.scans().empty() ? tr("There is no scan yet.") : QString();
  };
  QMenu* menu = add_menu(*menuBar(), tr("&File"));
  guard(menu->addAction(icon("plus"), tr("&New project"), QKeySequence::New, files,
                        &ProjectFiles::start_afresh),
        between_scans);
  QAction* open =
      menu->addAction(icon("folder"), tr("&Open…"), QKeySequence::Open, files, &ProjectFiles::ask_and_open);
  open->setToolTip(tr("Open a project, cloud, recording, rig, plan or job (Ctrl+O)"));
  recent_menu_ = named("recent_menu", menu->addMenu(tr("Open &recent")));
  named("import_cloud", menu->addAction(tr("I&mport a cloud…"), files, &ProjectFiles::ask_and_import_cloud))
      ->setToolTip(tr("Open a cloud in another unit, or a table whose columns you name"));
  guard(menu->addAction(tr("Open a ri&g…"), files, &ProjectFiles::ask_and_open_rig), between_scans);
  menu->addSeparator();
  QAction* save = menu->addAction(icon("save"), tr("&Save project"), QKeySequence::Save, this,
                                  [files] { files->save(); });
  save->setToolTip(tr("Save the scans, the rig, the plan and the settings in one file (Ctrl+S)"));
  menu->addAction(tr("Save project &as…"), QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_S), this,
                  [files] { files->save_as(); });
  menu->addSeparator();
  guard(menu->addAction(icon("export"), tr("&Export the scan…"), QKeySequence(Qt::CTRL | Qt::Key_E),
                        exporter_, &ExportPanel::ask_and_export),
        with_a_scan);

  QAction* report = menu->addAction(icon("report"), tr("Save the repor&t…"), this, [this] {
    const Path path = ask_report_file(this, tr("Report"));
    if (!path.empty()) inspection_->save_report(path);
  });
  guard(report, [this] {
    return inspection_->has_results() ? QString() : tr("Measure something on the Inspect page first.");
  });
  QAction* plan = menu->addAction(icon("plan"), tr("Save the &plan…"), this, [this] {
    const Path path = ask_file_to_save(this, tr("Save the plan"), tr("Plans (*.json)"), tr("Plan") + ".json");
    if (!path.empty()) inspection_->save_plan(path);
  });
  guard(plan, [this] {
    return document_.plan().is_null() ? tr("Measure something on the Inspect page first.") : QString();
  });
  QAction* picture = guard(menu->addAction(icon("camera"), tr("Save a picture of the &view…"), this,
                                           &MainWindow::save_view_picture),
                           with_a_scan);
  guard(
      named("save_frame", menu->addAction(tr("Save the &camera's picture…"), this, &MainWindow::save_frame)),
      [this] { return session_.source() ? QString() : tr("Nothing is connected."); });
  QAction* rig = guard(menu->addAction(icon("calibrate"), tr("Save the r&ig…"), this, &MainWindow::save_rig),
                       [this] { return document_.rig() ? QString() : tr("There is no rig yet."); });
  menu->addSeparator();
  menu->addAction(tr("&Quit"), QKeySequence(Qt::CTRL | Qt::Key_Q), this, &QWidget::close);

  for (QAction* extra : {report, plan, picture, rig, save}) exporter_->add_extra(extra);
  for (QAction* action : {open, save}) steps_->add_tool(tool_for(action));
}

void MainWindow::add_edit_menu() {
  QUndoStack* stack = &document_.undo_stack();
  QMenu* menu = add_menu(*menuBar(), tr("&Edit"));
  QAction* undo = named("undo", stack->createUndoAction(this, tr("&Undo")));
  undo->setShortcut(QKeySequence::Undo);
  undo->setIcon(icon("undo"));
  QAction* redo = named("redo", stack->createRedoAction(this, tr("&Redo")));
  redo->setShortcuts({QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_Z), QKeySequence(Qt::CTRL | Qt::Key_Y)});
  redo->setIcon(icon("redo"));
  menu->addActions({undo, redo});
  menu->addSeparator();
  guard(menu->addAction(icon("trash"), tr("Re&move the selected scan"), this,
                        [this] { document_.remove_scan(document_.selected()->id); }),
        [this] { return document_.selected() == nullptr ? tr("There is no scan yet.") : QString(); });
  for (QAction* action : {undo, redo}) steps_->add_tool(tool_for(action));
}

void MainWindow::add_scan_menu() {
  QMenu* menu = add_menu(*menuBar(), tr("&Scan"));
  // These stay enabled, so that a key that cannot work says why, and so that Stop always halts the stage.
  menu->addAction(icon("play"), tr("&Start or resume"), QKeySequence(Qt::Key_F5), this,
                  &MainWindow::start_scan);
  menu->addAction(icon("pause"), tr("&Pause or resume"), QKeySequence(Qt::Key_F6), this, [this] {
    session_.state() == Session::State::Paused ? session_.start() : session_.pause();
  });
  QAction* stop = menu->addAction(icon("stop"), tr("S&top"), QKeySequence(Qt::Key_F7), this, [this] {
    const bool scan_halts_it = session_.scanning() && session_.settings().drive_stage;
    session_.stop();
    if (session_.stage() && !scan_halts_it) session_.stage()->stop();
  });
  reach_from_dialogs(*stop);
  menu->addSeparator();
  const auto between_scans = [this] { return while_scanning(); };
  guard(menu->addAction(icon("demo"), tr("Scan the &demo rig"), this,
                        [this] { open_source({.name = "demo", .start = true}); }),
        between_scans);
  guard(menu->addAction(tr("Scan a &bad demo part"), this,
                        [this] { open_source({.name = "demo:bad", .start = true}); }),
        between_scans);
  guard(menu->addAction(tr("Dis&connect"), &session_, &Session::close),
        [this] { return session_.source() ? while_scanning() : tr("Nothing is connected."); });
}

void MainWindow::add_view_menu() {
  QMenu* menu = add_menu(*menuBar(), tr("&View"));
  const QStringList names{tr("&Connect"), tr("C&alibrate"), tr("&Scan"),
                          tr("&Inspect"), tr("&Export"),    tr("&Run")};
  for (int i = 1; i <= names.size(); ++i) {
    menu->addAction(names[i - 1], QKeySequence(QString("Ctrl+%1").arg(i)), this,
                    [this, i] { show_page(static_cast<Page>(i)); });
  }
  menu->addAction(tr("&Welcome"), this, [this] { show_page(Page::Start); });
  menu->addSeparator();
  view_panel_->menu().setTitle(tr("&3D view"));
  menu->addMenu(&view_panel_->menu());
  menu->addSeparator();
  QAction* light = named("light_theme", menu->addAction(tr("&Light theme"), this, [this](bool on) {
    set_theme(on ? Theme::Light : Theme::Dark);
  }));
  light->setCheckable(true);
  light->setChecked(current_theme() == Theme::Light);
  menu->addAction(tr("&Full screen"), QKeySequence(Qt::Key_F11), this,
                  [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
}

void MainWindow::add_tools_and_help_menus() {
  QMenu* tools = add_menu(*menuBar(), tr("&Tools"));
  tools->addAction(icon("holes"), tr("&Picture tools…"), QKeySequence(Qt::CTRL | Qt::Key_T), this, [this] {
    auto* dialog = new PictureTools(session_.backend() ? session_.backend() : make_cpu_backend(), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
  });
  const auto test_accuracy = [this] {
    auto* dialog = new AccuracyDialog(document_.project(), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &AccuracyDialog::rig_saved, &session_, &Session::use_rig);
    dialog->open();
  };
  guard(named("test_accuracy",
              tools->addAction(icon("target"), tr("Test the &accuracy…"), this, test_accuracy)),
        [this] {
          if (session_.scanning()) return while_scanning();
          return document_.scans().empty() ? tr("Scan a calibrated ball first.") : QString();
        });
  named("check_computer", tools->addAction(icon("check"), tr("&Check this computer"), this, [this] {
    task_.run(
        tr("Checking"), [find = options_.find_gpu_facts](const Progress&) { return run_checks(find()); },
        [this](const std::vector<Check>& checks) { show_checks(this, checks); });
  }));
  QMenu* help = add_menu(*menuBar(), tr("&Help"));
  named("help_manual", help->addAction(icon("report"), tr("&Manual"), QKeySequence(Qt::Key_F1), this, [this] {
    show_manual(this, page_ == Page::Calibrate ? "wizard.md"
                      : page_ == Page::Run     ? "operator-guide.md#run"
                                               : "operator-guide.md");
  }));
  named("help_keys", help->addAction(tr("&Keys and mouse"), this, [this] { show_keys(this, *menuBar()); }));
  help->addSeparator();
  help->addAction(icon("info"), tr("&About Sheetlight"), this, [this] { show_about(this); });
}

void MainWindow::start_scan() {
  if (page_ == Page::Start || page_ == Page::Connect || page_ == Page::Calibrate) show_page(Page::Scan);
  if (const QString reason = session_.why_not_start(); reason.isEmpty()) {
    session_.start();
  } else if (!session_.scanning()) {
    banner_->show_message(Banner::Kind::Information, reason);
  }
}

void MainWindow::save_view_picture() {
  if (!view().isVisible()) show_page(Page::Export);
  const Path path =
      ask_file_to_save(this, tr("Save a picture of the view"), tr("Pictures (*.png)"), tr("View") + ".png");
  if (!path.empty()) save_file(path, [path, picture = view().snapshot()] { write_picture(path, picture); });
}

void MainWindow::save_frame() {
  const std::shared_ptr<const ScanPreview> found = session_.latest().found;
  if (!found) {
    banner_->show_message(Banner::Kind::Information, tr("The source has sent no picture yet."));
    return;
  }
  const Path path =
      ask_file_to_save(this, tr("Save the camera's picture"), tr("Pictures (*.png)"), tr("Frame") + ".png");
  if (!path.empty()) save_file(path, [path, found] { write_png(path, found->image.view()); });
}

void MainWindow::save_rig() {
  const Path path = ask_file_to_save(this, tr("Save the rig"), tr("Rigs (*.json)"), "rig.json");
  if (!path.empty() && document_.rig())
    save_file(path, [path, rig = *document_.rig()] { write_rig(path, rig); });
}

void MainWindow::save_file(const Path& path, std::function<void()> write) {
  task_.run(
      tr("Saving"), [write = std::move(write)](const Progress&) { write(); },
      [this, path] { banner_->show_message(Banner::Kind::Success, tr("Wrote %1").arg(path_text(path))); });
}

}  // namespace sheetlight::ui
