#include "ui/document/recovery.hpp"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QUuid>
#include <algorithm>
#include <map>
#include <set>

#include "core/scan/scan_output.hpp"
#include "ui/widgets/text.hpp"

namespace sheetlight::ui {
namespace {

constexpr const char* kProjectName = "project.sheetlight";
constexpr int kDelayMs = 1500;

std::unique_ptr<QLockFile> lock_of(const Path& folder) {
  auto lock = std::make_unique<QLockFile>(path_text(folder / "lock"));
  lock->setStaleLockTime(0);  // only the death of its owner frees it, never its age
  return lock;
}

Path journal_path(const Path& folder, int number) {
  return folder / ("scan-" + std::to_string(number) + ".journal");
}

QFileInfoList journals_in(const Path& folder) {
  return QDir(path_text(folder)).entryInfoList({"*.journal"}, QDir::Files, QDir::Time | QDir::Reversed);
}

void remove_quietly(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace

/// Keeps each cloud in a file of its own, written once, so that a day's hundredth scan costs no more than its
/// first. The project's file holds the rest, and the clouds' numbers. For one thread at a time.
class Recovery::Store {
 public:
  explicit Store(Path folder) : folder_(std::move(folder)) {}

  void keep(Project project, const Progress& progress) {
    std::set<int> used;
    for (Scan& scan : project.scans) {
      auto known = numbers_.find(scan.cloud);
      if (known == numbers_.end()) {
        write_project(cloud_path(folder_, ++last_number_), {.scans = {scan}}, progress);
        known = numbers_.emplace(scan.cloud, last_number_).first;
      }
      used.insert(known->second);
      scan.origin = Json::object({{"cloud", known->second}, {"origin", scan.origin}});
      scan.cloud = std::make_shared<const PointCloud>();
    }
    write_project(folder_ / kProjectName, project);
    remove_clouds_but(used);
  }

  void clear() {
    remove_quietly(folder_ / kProjectName);
    remove_clouds_but({});
  }

  static Project read(const Path& folder, const Progress& progress) {
    Project project = read_project(folder / kProjectName);
    for (Scan& scan : project.scans) {
      const Project kept =
          read_project(cloud_path(folder, scan.origin["cloud"].integer_in(1, INT32_MAX)), progress);
      scan.cloud = kept.scans.at(0).cloud;
      scan.origin = scan.origin.has("origin") ? scan.origin["origin"] : Json();
    }
    return project;
  }

 private:
  static Path cloud_path(const Path& folder, int number) {
    return folder / ("cloud-" + std::to_string(number) + ".sheetlight");
  }

  void remove_clouds_but(const std::set<int>& used) {
    std::erase_if(numbers_, [&](const auto& entry) {
      if (used.contains(entry.second)) return false;
      remove_quietly(cloud_path(folder_, entry.second));
      return true;
    });
  }

  Path folder_;
  std::map<std::weak_ptr<const PointCloud>, int, std::owner_less<>> numbers_;
  int last_number_ = 0;
};

Recovery::Recovery(Document& document, const Path& root, QObject* parent)
    : QObject(parent),
      document_(document),
      folder_(root / QUuid::createUuid().toString(QUuid::Id128).toStdString()),
      lock_(lock_of(folder_)),
      store_(std::make_shared<Store>(folder_)),
      task_(std::make_unique<Task>()) {
  QDir().mkpath(path_text(folder_));
  lock_->tryLock();
  delay_.setSingleShot(true);
  delay_.callOnTimeout(this, &Recovery::keep_project);
  connect(&document_, &Document::state_changed, this, [this] {
    if (!delay_.isActive()) delay_.start(document_.modified() ? kDelayMs : 0);
  });
  connect(task_.get(), &Task::failed, this, [this](const QString& reason) {
    emit failed(tr("Unsaved work could not be recovered after a crash, so save often: %1").arg(reason));
  });
}

Recovery::~Recovery() {
  journal_.reset();
  task_.reset();
  lock_.reset();
  if (!left_behind_) remove_quietly(folder_);
}

void Recovery::begin_scan(std::shared_ptr<const ScanCloud> cloud) {
  journal_ = std::make_unique<ScanJournal>(
      journal_path(folder_, ++journal_count_), std::move(cloud), [this](const std::string& reason) {
        QMetaObject::invokeMethod(
            this,
            [this, reason] {
              emit failed(tr("This scan could not be recovered after a crash: %1.").arg(to_qt(reason)));
            },
            Qt::QueuedConnection);
      });
}

void Recovery::end_scan() {
  if (!journal_) return;
  journal_->stop();
  supersede(journal_path(folder_, journal_count_));
}

void Recovery::supersede(const Path& folder) {
  superseded_.push_back(folder);
  keep_project();
}

void Recovery::keep_project() {
  const auto work = [store = store_, project = document_.project(), modified = document_.modified(),
                     superseded = superseded_](const Progress& progress) {
    if (modified) {
      store->keep(project, progress);
    } else {
      store->clear();
    }
    std::ranges::for_each(superseded, remove_quietly);
  };
  delay_.stop();
  if (task_->busy()) {
    delay_.start(kDelayMs);  // cancelling instead would keep nothing while changes keep coming
    return;
  }
  task_->run({}, work, [this, count = std::ssize(superseded_)] {
    superseded_.erase(superseded_.begin(), superseded_.begin() + count);
  });
}

void Recovery::leave_behind() {
  delay_.stop();
  task_ = std::make_unique<Task>();
  if (!document_.modified()) return;
  left_behind_ = true;
  store_->keep(document_.project(), {});
  std::ranges::for_each(superseded_, remove_quietly);
}

std::vector<Path> Recovery::abandoned(const Path& root) {
  std::vector<Path> folders;
  for (const QFileInfo& entry :
       QDir(path_text(root)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
    const Path folder = to_path(entry.filePath());
    if (!lock_of(folder)->tryLock()) continue;
    if (QFileInfo::exists(path_text(folder / kProjectName)) || !journals_in(folder).isEmpty()) {
      folders.push_back(folder);
    } else {
      QDir().rmdir(entry.filePath());
    }
  }
  return folders;
}

Project Recovery::recover(const Path& folder, const Progress& progress) {
  Project project;
  if (std::filesystem::exists(folder / kProjectName)) project = Store::read(folder, progress);
  for (const QFileInfo& journal : journals_in(folder)) {
    progress.throw_if_cancelled();
    auto cloud =
        std::make_shared<const PointCloud>(to_point_cloud(*read_journal(to_path(journal.filePath()))));
    if (cloud->empty()) continue;
    for (Scan& earlier : project.scans) earlier.visible = false;
    project.scans.push_back({.name = tr("Recovered scan").toStdString(), .cloud = std::move(cloud)});
  }
  return project;
}

}  // namespace sheetlight::ui
