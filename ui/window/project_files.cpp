#include "ui/window/project_files.hpp"

#include <QDateTime>
#include <QFileInfo>
#include <QSettings>

#include "core/cloud/cloud_edit.hpp"
#include "core/cloud/height_map.hpp"
#include "core/geometry/rig_file.hpp"
#include "jobs/line/job.hpp"
#include "jobs/prepare/open_cloud.hpp"
#include "ui/document/cloud_patterns.hpp"
#include "ui/widgets/banner.hpp"
#include "ui/widgets/file_dialogs.hpp"
#include "ui/window/dialogs.hpp"

namespace sheetlight::ui {
namespace {

constexpr const char* kRecentKey = "files/recent";
constexpr int kMostRecent = 10;

bool is_height_map(const Path& path) { return names_height_picture(path) && has_own_scale(path); }

}  // namespace

ProjectFiles::ProjectFiles(QWidget& window, Document& document, Session& session, Banner& banner,
                           const Path& recovery_root, bool remember)
    : window_(window),
      document_(document),
      session_(session),
      banner_(banner),
      recovery_root_(recovery_root),
      remember_(remember) {
  if (remember_) recent_ = QSettings().value(kRecentKey).toStringList();
  for (const Task* task : {&reading_, &writing_}) connect(task, &Task::failed, &banner_, &Banner::show_error);
  connect(&reading_, &Task::busy_changed, this, &ProjectFiles::open_next, Qt::QueuedConnection);
  connect(&reading_, &Task::cancelled, this, [this] {
    waiting_.clear();
    table_being_read_.clear();
  });
  connect(&reading_, &Task::failed, this, [this] {
    if (const Path table = std::exchange(table_being_read_, {}); !table.empty())
      banner_.offer(tr("Import options…"), [this, table] { import_cloud(table); });
  });
  connect(&document_, &Document::replaced, this, [this] { ++project_number_; });
  connect(&session_, &Session::source_changed, this, [this] {
    if (session_.source()) add_recent(session_.connection().name);
  });
  if (recovery_root_.empty()) return;
  recovery_ = std::make_unique<Recovery>(document_, recovery_root_);
  connect(&session_, &Session::scan_began, this, [this] { recovery_->begin_scan(session_.live_cloud()); });
  connect(&session_, &Session::scan_ended, recovery_.get(), &Recovery::end_scan);
  connect(recovery_.get(), &Recovery::failed, this,
          [this](const QString& message) { banner_.show_message(Banner::Kind::Warning, message); });
}

bool ProjectFiles::names_source(const QString& name) {
  if (names_camera(name.toStdString()) || QFileInfo(name).isDir()) return true;
  if (names_project_scan(to_path(name))) return false;
  const std::string extension = lower_extension(to_path(name));
  return extension != kProjectExtension && extension != ".json" && extension != kJobExtension &&
         std::ranges::count(cloud_extensions(), extension) == 0 && !is_height_map(to_path(name));
}

void ProjectFiles::open(const QString& name) {
  waiting_.push_back(name);
  open_next();
}

void ProjectFiles::open_next() {
  while (!reading_.busy() && !waiting_.empty()) {
    const QString name = waiting_.front();
    waiting_.pop_front();
    const Path path = to_path(name);
    if (names_source(name)) {
      emit source_named(name);
      if (names_height_picture(path) && !banner_.has_offer()) {
        banner_.show_message(Banner::Kind::Information,
                             tr("%1 is opened as a camera's picture.").arg(path_text(path.filename())));
        offer_as_heights(path);
      }
    } else if (lower_extension(path) == kProjectExtension) {
      if (!refuse_while_scanning()) confirm_discard([this, path] { open_project(path); });
    } else if (lower_extension(path) == ".json") {
      open_json(path);
    } else if (lower_extension(path) == kJobExtension) {
      add_recent(name);
      emit job_named(path);
    } else {
      open_cloud(path, {});
    }
  }
}

void ProjectFiles::ask_and_open() {
  const QString clouds = cloud_patterns();
  const QString sources = QString(kRecordingPatterns) + " " + kPicturePatterns;
  const QStringList filters{
      tr("All that Sheetlight opens (*.sheetlight %1 %2 *.json *.job)").arg(clouds, sources),
      tr("Projects (*.sheetlight)"),
      tr("Clouds, meshes and height maps (%1)").arg(clouds),
      tr("Recordings, videos and pictures (%1)").arg(sources),
      tr("Rigs, plans and jobs (*.json *.job)"),
      tr("All files (*)")};
  const Path path = ask_file_to_open(&window_, tr("Open"), filters.join(";;"));
  if (!path.empty()) open(path_text(path));
}

void ProjectFiles::ask_and_import_cloud() {
  const Path path =
      ask_file_to_open(&window_, tr("Import a cloud"),
                       tr("Clouds, meshes and height maps (%1);;All files (*)").arg(cloud_patterns()));
  if (!path.empty()) import_cloud(path);
}

void ProjectFiles::offer_as_heights(const Path& picture) {
  banner_.offer(tr("Import as a height map…"), [this, picture] {
    session_.close();
    import_cloud(picture);
  });
}

void ProjectFiles::import_cloud(const Path& path) {
  ask_how_to_read(&window_, path, names_table(path),
                  [this, path](const CloudReading& reading) { open_cloud(path, reading); });
}

void ProjectFiles::ask_and_open_rig() {
  const Path path = ask_file_to_open(&window_, tr("Open a rig"), tr("Rigs (*.json);;All files (*)"));
  if (!path.empty()) open_json(path);
}

bool ProjectFiles::refuse_while_scanning() {
  if (session_.scanning())
    banner_.show_message(Banner::Kind::Warning, tr("Stop the scan before changing the project or the rig."));
  return session_.scanning();
}

void ProjectFiles::replace_project(Project project, const Path& path, bool modified) {
  if (!project.rig) project.rig = document_.rig();
  document_.reset(std::move(project), path, modified);
  if (!document_.scans().empty()) emit scans_opened();
}

void ProjectFiles::open_project(const Path& path) {
  banner_.clear();
  reading_.run(
      tr("Opening"), [path](const Progress& progress) { return read_project(path, progress); },
      [this, path, revision = document_.revision()](Project project) {
        const auto replace = [this, path, project = std::move(project)] {
          if (refuse_while_scanning()) return;
          replace_project(project, path, false);
          add_recent(path_text(path));
        };
        revision == document_.revision() ? replace() : confirm_discard(replace);
      });
}

void ProjectFiles::open_cloud(const Path& path, const CloudReading& reading) {
  const auto load = [path, reading](const Progress& progress) {
    OpenedCloud loaded = sheetlight::open_cloud(path, reading.table, progress);
    loaded.require_points(path);
    rescale(loaded.cloud, reading.mm_per_unit);
    return loaded;
  };
  table_being_read_ = names_table(path) || names_height_picture(path) ? path : Path();
  reading_.run(tr("Opening"), load, [this, path](OpenedCloud loaded) {
    table_being_read_.clear();
    const bool had_work = document_.modified();
    document_.add_scan(to_qt(loaded.title), std::make_shared<const PointCloud>(std::move(loaded.cloud)),
                       tr("Open a cloud"), loaded.origin);
    // Only looking at a file is no work that could be lost.
    if (!had_work && document_.path().empty()) document_.mark_saved({}, document_.revision());
    if (!loaded.warnings.empty()) banner_.show_message(Banner::Kind::Warning, lines_text(loaded.warnings));
    add_recent(path_text(path));
    emit scans_opened();
  });
}

void ProjectFiles::open_json(const Path& path) {
  const auto load = [path](const Progress&) -> std::optional<Rig> {
    const Json json = Json::read(path);
    if (json.has("format") && json["format"] == Json("sheetlight-plan")) return {};
    return rig_from_json(json);
  };
  reading_.run(tr("Opening"), load, [this, path](const std::optional<Rig>& rig) {
    add_recent(path_text(path));
    if (!rig) {
      emit plan_named(path);
    } else if (!refuse_while_scanning()) {
      session_.use_rig(*rig, path);
      banner_.show_message(Banner::Kind::Success,
                           tr("Scans now use the rig %1.").arg(path_text(path.filename())));
    }
  });
}

void ProjectFiles::start_afresh() {
  if (refuse_while_scanning()) return;
  confirm_discard([this] { replace_project({.settings = document_.project().settings}, {}, false); });
}

void ProjectFiles::save(const std::function<void()>& then) {
  document_.path().empty() ? save_as(then) : save_to(document_.path(), then);
}

void ProjectFiles::save_as(const std::function<void()>& then) {
  const QString name =
      document_.path().empty() ? tr("Project") + to_qt(kProjectExtension) : path_text(document_.path());
  const Path path = ask_file_to_save(&window_, tr("Save the project"), tr("Projects (*.sheetlight)"), name);
  if (!path.empty()) save_to(path, then);
}

void ProjectFiles::save_to(const Path& path, const std::function<void()>& then) {
  writing_.run(
      tr("Saving"),
      [path, project = document_.project()](const Progress& progress) {
        write_project(path, project, progress);
      },
      [this, path, then, revision = document_.revision(), number = project_number_] {
        add_recent(path_text(path));
        if (number != project_number_) return;
        document_.mark_saved(path, revision);
        if (then) confirm_discard(then);
      });
}

void ProjectFiles::confirm_discard(const std::function<void()>& then) {
  if (!document_.modified()) {
    then();
    return;
  }
  ask_question(&window_, tr("Save the project first?"),
               tr("It has changes that no project file holds. Files that you exported are safe either way."),
               {{tr("Save"), [this, then] { save(then); }}, {tr("Discard"), then}});
}

void ProjectFiles::offer_recovery() {
  const std::vector<Path> folders = recovery_ ? Recovery::abandoned(recovery_root_) : std::vector<Path>();
  if (folders.empty()) return;
  const Path& folder = folders.front();
  const QString when = QLocale().toString(QFileInfo(path_text(folder)).lastModified(), QLocale::ShortFormat);
  banner_.show_message(Banner::Kind::Warning, tr("Sheetlight ended with unsaved work on %1.").arg(when));
  banner_.offer(tr("Recover"), [this, folder] {
    if (!refuse_while_scanning()) confirm_discard([this, folder] { recover(folder); });
  });
  banner_.offer_also(tr("Discard"), [this, folder] { recovery_->supersede(folder); });
}

void ProjectFiles::recover(const Path& folder) {
  reading_.run(
      tr("Recovering"), [folder](const Progress& progress) { return Recovery::recover(folder, progress); },
      [this, folder](Project project) {
        if (refuse_while_scanning()) return;
        replace_project(std::move(project), {}, true);
        recovery_->supersede(folder);
        banner_.show_message(Banner::Kind::Success, tr("The work is back. Save the project to keep it."));
      });
}

void ProjectFiles::leave_behind() {
  if (recovery_) recovery_->leave_behind();
}

void ProjectFiles::add_recent(const QString& name) {
  if (names_demo(name.toStdString())) return;
  QStringList names = recent_;
  names.prepend(names_camera(name.toStdString()) ? name : QFileInfo(name).absoluteFilePath());
  names.removeDuplicates();
  set_recent(names.mid(0, kMostRecent));
}

void ProjectFiles::clear_recent() { set_recent({}); }

void ProjectFiles::set_recent(const QStringList& names) {
  recent_ = names;
  if (remember_) QSettings().setValue(kRecentKey, recent_);
  emit recent_changed();
}

}  // namespace sheetlight::ui
