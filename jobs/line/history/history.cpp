#include "jobs/line/history/history.hpp"

#include <algorithm>
#include <map>

#include "core/base/csv.hpp"
#include "core/base/dates.hpp"

namespace sheetlight {
namespace {

/// "SLhi", in the file's header.
constexpr std::int64_t kHistoryApplicationId = 0x534C6869;

constexpr const char* kHistorySchema = R"(
CREATE TABLE parts (
  number INTEGER PRIMARY KEY, date TEXT NOT NULL, serial TEXT NOT NULL,
  verdict TEXT NOT NULL CHECK (verdict IN ('pass', 'fail', 'invalid')), grounds TEXT NOT NULL,
  job TEXT NOT NULL, operator TEXT NOT NULL, source TEXT NOT NULL, replay INTEGER NOT NULL,
  plan TEXT NOT NULL, plan_hash TEXT NOT NULL, rig_hash TEXT NOT NULL, rig_verified TEXT NOT NULL,
  position_mm REAL, across_mm REAL, length_mm REAL, points INTEGER NOT NULL, marks TEXT NOT NULL);
CREATE INDEX parts_by_job ON parts (job, number);
CREATE TABLE checks (
  part INTEGER NOT NULL REFERENCES parts, place INTEGER NOT NULL, name TEXT NOT NULL, quantity TEXT NOT NULL,
  value REAL, nominal REAL, min REAL, max REAL, verdict TEXT NOT NULL, PRIMARY KEY (part, place)) WITHOUT ROWID;
CREATE TABLE revisions (kind TEXT NOT NULL, hash TEXT NOT NULL, content TEXT NOT NULL, PRIMARY KEY (kind, hash));
CREATE TABLE events (number INTEGER PRIMARY KEY, date TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
)";

constexpr std::string_view kPartColumns =
    "date, serial, verdict, grounds, job, operator, source, replay, plan, plan_hash, rig_hash, rig_verified, "
    "position_mm, across_mm, length_mm, points, marks";

void create_history(sql::Database& database) {
  database.run_script(kHistorySchema);
  for (const char* table : {"parts", "checks", "revisions", "events"}) {
    for (const char* change : {"UPDATE", "DELETE"}) {
      database.run(fmt::format(
          "CREATE TRIGGER no_{1}_of_{0} BEFORE {1} ON {0} BEGIN SELECT RAISE(ABORT, 'a record never changes'); END",
          table, change));
    }
  }
  database.run(fmt::format("PRAGMA application_id = {}", kHistoryApplicationId));
  database.run(fmt::format("PRAGMA user_version = {}", kHistoryVersion));
}

PartVerdict verdict_named(std::string_view name) {
  return name == "pass" ? PartVerdict::Pass : name == "fail" ? PartVerdict::Fail : PartVerdict::Invalid;
}

}  // namespace

History::History(const Path& path, Missing missing)
    : path_(path), database_(path, missing == Missing::Create) {
  const auto is_empty = [this] { return database_.integer("SELECT count(*) FROM sqlite_schema") == 0; };
  database_.run("PRAGMA synchronous = FULL");
  if (is_empty()) {
    database_.run("PRAGMA journal_mode = WAL");
    database_.transact([&] {
      if (is_empty()) create_history(database_);
    });
  }
  if (database_.integer("PRAGMA application_id") != kHistoryApplicationId)
    throw InputError(phrase("{} is some other database, and no history of a line", path.string()));
  if (const std::int64_t version = database_.integer("PRAGMA user_version"); version > kHistoryVersion) {
    throw InputError(
        phrase("{} is a history of version {}, and this program reads up to {}; use a newer Sheetlight",
               path.string(), version, kHistoryVersion));
  }
}

std::int64_t History::add(const PartResult& part) {
  const std::scoped_lock lock(mutex_);
  std::int64_t number = 0;
  database_.transact([&] {
    const Traceability& trace = part.trace;
    database_.run(
        fmt::format("INSERT INTO parts ({}) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", kPartColumns),
        trace.date, trace.serial, name_of(part.verdict), part.grounds, part.job, trace.operator_name,
        trace.source, std::int64_t{part.replay}, part.plan, part.plan_hash, trace.rig_hash,
        trace.rig_verified, part.position_mm, part.across_mm, part.length_mm, part.points,
        marks_to_json(part.marks).dump());
    number = database_.integer("SELECT last_insert_rowid()");
    std::int64_t place = 0;
    for (const CheckRecord& check : part.checks) {
      database_.run("INSERT INTO checks VALUES (?,?,?,?,?,?,?,?,?)", number, place++, check.name,
                    check.limits.quantity, check.value, check.limits.nominal, check.limits.min,
                    check.limits.max, name_of(check.verdict));
    }
  });
  return number;
}

std::vector<PartResult> History::read_parts(sql::Statement rows) const {
  std::vector<PartResult> parts;
  while (rows.step()) {
    PartResult part{.number = rows.integer(0),
                    .verdict = verdict_named(rows.text(3)),
                    .grounds = rows.text(4),
                    .marks = marks_from_json(Json::parse(rows.text(17), path_.string())),
                    .trace = {.date = rows.text(1),
                              .serial = rows.text(2),
                              .operator_name = rows.text(6),
                              .source = rows.text(7),
                              .rig_hash = rows.text(11),
                              .rig_verified = rows.text(12)},
                    .job = rows.text(5),
                    .plan = rows.text(9),
                    .plan_hash = rows.text(10),
                    .replay = rows.integer(8) != 0,
                    .position_mm = rows.number(13).value_or(0),
                    .across_mm = rows.number(14).value_or(0),
                    .length_mm = rows.number(15).value_or(0),
                    .points = rows.integer(16)};
    sql::Statement checks = database_.query(
        "SELECT name, quantity, nominal, min, max, value, verdict FROM checks WHERE part = ? ORDER BY place",
        part.number);
    while (checks.step()) {
      part.checks.push_back({checks.text(0),
                             {checks.text(1), checks.number(2), checks.number(3), checks.number(4)},
                             checks.number(5),
                             verdict_named(checks.text(6))});
    }
    parts.push_back(std::move(part));
  }
  return parts;
}

std::vector<PartResult> History::latest(std::int64_t count, const std::string& job) const {
  const std::scoped_lock lock(mutex_);
  std::vector<PartResult> parts = read_parts(
      database_.query(fmt::format("SELECT number, {} FROM parts WHERE {} = ? ORDER BY number DESC LIMIT ?",
                                  kPartColumns, job.empty() ? "''" : "job"),
                      job, count));
  std::ranges::reverse(parts);
  return parts;
}

std::int64_t History::export_csv(const Path& csv, const Progress& progress) const {
  constexpr std::int64_t kPartsAtOnce = 1000;
  std::error_code unknown;
  if (std::filesystem::equivalent(csv, path_, unknown))
    throw UsageError(phrase("{} is the history itself; give the table a file of its own", csv.string()));
  const std::scoped_lock lock(mutex_);
  // A running line may add parts meanwhile, whose checks would have no heading.
  const std::int64_t last = database_.integer("SELECT max(number) FROM parts");
  CsvRow headings{"number", "date",   "serial", "operator",  "result",   "failed",      "job",
                  "source", "replay", "plan",   "plan_hash", "rig_hash", "rig_verified"};
  std::map<std::pair<std::string, std::string>, std::size_t> columns;
  sql::Statement names = database_.query(
      "SELECT name, quantity FROM checks WHERE part <= ? GROUP BY name, quantity ORDER BY min(part), min(place)",
      last);
  while (names.step()) {
    columns[{names.text(0), names.text(1)}] = headings.size();
    headings.push_back(csv_text(names.text(0) + ": " + names.text(1)));
  }
  AtomicFile file(csv);
  file.write(kByteOrderMark);
  file.write(csv_lines({headings}, headings.size()));
  std::int64_t written = 0;
  for (std::int64_t after = 0; after < last; after += kPartsAtOnce) {
    progress.report(phrase("Writing"), static_cast<double>(after) / static_cast<double>(last));
    for (const PartResult& part : read_parts(database_.query(
             fmt::format("SELECT number, {} FROM parts WHERE number > ? AND number <= ? ORDER BY number",
                         kPartColumns),
             after, std::min(after + kPartsAtOnce, last)))) {
      const Traceability& trace = part.trace;
      CsvRow row{std::to_string(part.number),
                 trace.date,
                 csv_text(trace.serial),
                 csv_text(trace.operator_name),
                 std::string(name_of(part.verdict)),
                 csv_text(part.grounds),
                 csv_text(part.job),
                 csv_text(trace.source),
                 part.replay ? "yes" : "no",
                 csv_text(part.plan),
                 part.plan_hash,
                 trace.rig_hash,
                 csv_text(trace.rig_verified)};
      row.resize(headings.size());
      for (const CheckRecord& check : part.checks) {
        if (check.value)
          row[columns.at({check.name, check.limits.quantity})] = fmt::format("{:.4f}", *check.value);
      }
      file.write(csv_lines({row}, headings.size()));
      ++written;
    }
  }
  file.commit();
  return written;
}

void History::keep_revision(const std::string& kind, const std::string& hash, const Json& content) {
  const std::scoped_lock lock(mutex_);
  database_.run("INSERT OR IGNORE INTO revisions VALUES (?,?,?)", kind, hash, content.dump());
}

void History::add_event(const std::string& by, const std::string& what) {
  const std::scoped_lock lock(mutex_);
  database_.run("INSERT INTO events (date, who, what) VALUES (?,?,?)", local_now(), by, what);
}

std::vector<LineEvent> History::events(std::int64_t count) const {
  const std::scoped_lock lock(mutex_);
  std::vector<LineEvent> events;
  sql::Statement rows =
      database_.query("SELECT date, who, what FROM events ORDER BY number DESC LIMIT ?", count);
  while (rows.step()) events.push_back({rows.text(0), rows.text(1), rows.text(2)});
  std::ranges::reverse(events);
  return events;
}

std::string History::note(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  sql::Statement row = database_.query("SELECT value FROM notes WHERE key = ?", key);
  return row.step() ? row.text(0) : std::string();
}

void History::set_note(const std::string& key, const std::string& value) {
  if (note(key) == value) return;
  const std::scoped_lock lock(mutex_);
  database_.run("INSERT OR REPLACE INTO notes VALUES (?,?)", key, value);
}

}  // namespace sheetlight
