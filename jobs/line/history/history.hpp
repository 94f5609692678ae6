#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "core/base/progress.hpp"
#include "jobs/line/history/database.hpp"
#include "jobs/line/part_result.hpp"

namespace sheetlight {

inline constexpr int kHistoryVersion = 1;

/// The keys of the notes.
inline constexpr const char* kRunningNote = "running";
inline constexpr const char* kJobNote = "job_file";
inline constexpr const char* kPasswordNote = "password_hash";
inline constexpr const char* kPlcNote = "plc";

/// A change to the line, or a fault.
struct LineEvent {
  std::string date;
  std::string by;
  std::string what;
};

/// Every verdict of a line, in SQLite (docs/formats/history.md). What a method has written survives a crash
/// or a power cut, and no verdict can be changed afterwards. Thread safe, and several programs may have it
/// open. Every method throws FileError.
class History {
 public:
  enum class Missing { Create, Refuse };

  /// Also throws InputError for some other database, or a newer version.
  explicit History(const Path& path, Missing missing = Missing::Create);

  [[nodiscard]] const Path& path() const { return path_; }

  /// Returns the part's number, which follows the last one's.
  std::int64_t add(const PartResult& part);
  /// The latest `count`, the oldest first; of one job, unless that is empty.
  [[nodiscard]] std::vector<PartResult> latest(std::int64_t count, const std::string& job = {}) const;
  /// Returns the number of rows.
  std::int64_t export_csv(const Path& csv, const Progress& progress = {}) const;

  /// Keeps a plan or a rig under its hash, unless it is there already. `kind` is "plan" or "rig".
  void keep_revision(const std::string& kind, const std::string& hash, const Json& content);

  void add_event(const std::string& by, const std::string& what);
  /// The latest `count`, the oldest first.
  [[nodiscard]] std::vector<LineEvent> events(std::int64_t count) const;

  /// What the line remembers from one run to the next. One that was never set is empty.
  [[nodiscard]] std::string note(const std::string& key) const;
  void set_note(const std::string& key, const std::string& value);

 private:
  [[nodiscard]] std::vector<PartResult> read_parts(sql::Statement rows) const;

  Path path_;
  mutable std::mutex mutex_;
  sql::Database database_;
};

}  // namespace sheetlight
