#pragma once

#include <QMainWindow>
#include <array>
#include <functional>
#include <memory>

#include "acquisition/camera/doctor.hpp"
#include "ui/pages/connect/connect_page.hpp"
#include "ui/window/step_bar.hpp"

class QStackedWidget;

namespace sheetlight::ui {

class CalibratePage;
class CloudView;
class ExportPanel;
class InspectPanel;
class ProjectFiles;
class RunPage;
class ScanPage;
class StartPage;
class StatusStrip;
class ViewPanel;

/// In the user's settings.
inline constexpr const char* kLightThemeKey = "window/light";

struct WindowOptions {
  Session::BackendMaker make_backend = make_cpu_backend;
  /// For aligning and measuring, which are over before a GPU would have started.
  Session::BackendMaker make_brief_backend = make_cpu_backend;
  CameraSearch search_cameras = [] { return std::vector<CameraIdentity>(); };
  std::function<GpuFacts()> find_gpu_facts = [] { return GpuFacts(); };
  /// Where unsaved scans and an unfinished calibration are kept. Empty keeps none.
  Path state_folder;
  /// Whether the layout, the theme and the choices come from the user's settings, and go back there.
  bool remember = false;
};

/// The operator's window: the steps Connect, Calibrate, Scan, Inspect, Export and Run around one document.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(WindowOptions options);
  ~MainWindow() override;

  [[nodiscard]] Document& document() { return document_; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] ProjectFiles& files() const { return *files_; }
  [[nodiscard]] InspectPanel& inspection() const { return *inspection_; }
  [[nodiscard]] ExportPanel& exporter() const { return *exporter_; }
  [[nodiscard]] CloudView& view() const;
  [[nodiscard]] Banner& banner() const { return *banner_; }

  [[nodiscard]] Page page() const { return page_; }
  void show_page(Page page);
  /// Opens a source and shows the page that suits it.
  void open_source(const Connection& connection);
  void set_theme(Theme theme);

  /// No scan is running, nothing is being read, written or measured, and the 3D view is drawn.
  [[nodiscard]] bool settled() const;
  /// Closes without a question, once the scan has stopped. Unsaved work is offered at the next start.
  void shut_down();

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void add_pages();
  QWidget* make_work_page(QWidget*& view_slot, QWidget* side);
  void connect_session();
  void connect_files();
  void follow_state();
  void follow_recent();
  /// In the status bar, for a few seconds.
  void notify(const QString& message);
  void recall_layout();
  void keep_layout() const;
  /// Calls `then` once no scan is running and no file is being written.
  void when_quiet(const std::function<void()>& then);

  // In step_notes.cpp.
  void note_source_and_rig();
  void note_scan_and_verdict();

  // In run_step.cpp.
  void add_run_page();
  bool asks_to_leave_line();

  // In menus.cpp.
  void add_file_menu();
  void add_edit_menu();
  void add_scan_menu();
  void add_view_menu();
  void add_tools_and_help_menus();
  /// `why_not` gives the reason while the action is not possible, and otherwise nothing.
  QAction* guard(QAction* action, std::function<QString()> why_not);
  /// The reason for which nothing that needs the source can be done now, if there is one.
  [[nodiscard]] QString while_scanning() const;
  void save_view_picture();
  void save_frame();
  void save_rig();
  /// Runs `write` on another thread, and tells how it went.
  void save_file(const Path& path, std::function<void()> write);
  void start_scan();

  WindowOptions options_;
  Document document_;
  Session session_;
  Banner* banner_;
  std::unique_ptr<ProjectFiles> files_;
  StepBar* steps_;
  QStackedWidget* pages_;
  ViewPanel* view_panel_;
  InspectPanel* inspection_;
  ExportPanel* exporter_;
  StartPage* start_page_ = nullptr;
  ConnectPage* connect_page_ = nullptr;
  CalibratePage* calibrate_page_ = nullptr;
  ScanPage* scan_page_ = nullptr;
  RunPage* run_page_ = nullptr;
  StatusStrip* status_strip_ = nullptr;
  QWidget* inspect_slot_ = nullptr;
  QWidget* export_slot_ = nullptr;
  QMenu* recent_menu_ = nullptr;
  std::vector<std::pair<QAction*, std::function<QString()>>> guarded_;
  Page page_ = Page::Start;
  std::optional<std::uint64_t> exported_revision_;
  bool may_close_ = false;
  bool may_leave_line_ = false;
  Task task_;
};

}  // namespace sheetlight::ui
