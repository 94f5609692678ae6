#include "jobs/line/history/database.hpp"

#include <utility>

#include <sqlite3.h>

#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::sql {

Statement::Statement(const Database& database, std::string_view sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.require(sqlite3_prepare_v2(database.connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                      &prepared, nullptr));
  statement_.reset(prepared);
}

void Statement::bind(std::int64_t value) {
  database_->require(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Statement::bind(std::optional<double> value) {
  ++bound_;
  if (value) database_->require(sqlite3_bind_double(statement_.get(), bound_, *value));
}

void Statement::bind(std::string_view value) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own way to ask for a copy
  const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
  database_->require(sqlite3_bind_text64(statement_.get(), ++bound_, value.empty() ? "" : &value.front(),
                                         value.size(), copy, SQLITE_UTF8));
}

bool Statement::step() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->require(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::optional<double> Statement::number(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(statement_.get(), column);
}

std::string Statement::text(int column) const {
  const auto* letters = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  if (letters == nullptr) return {};
  return {letters, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Database::Database(Path path, bool create) : path_(std::move(path)), connection_(nullptr, sqlite3_close_v2) {
  constexpr int kLockPatienceMs = 2000;
  sqlite3* opened = nullptr;
  // A relative name such as ":memory:" or "file:x" would mean something else to SQLite.
  const int status = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  connection_.reset(opened);
  require(status);
  sqlite3_busy_timeout(opened, kLockPatienceMs);
}

std::int64_t Database::integer(std::string_view sql) const {
  Statement row = query(sql);
  return row.step() ? row.integer(0) : 0;
}

void Database::run_script(const char* sql) {
  require(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::require(int status) const {
  if (status == SQLITE_OK) return;
  const bool disk = status == SQLITE_FULL || status == SQLITE_IOERR;
  throw FileError(
      disk ? phrase("cannot write the history {}: {}; make room on its disk", path_.string(),
                    sqlite3_errmsg(connection_.get()))
           : phrase("cannot use the history {}: {}", path_.string(), sqlite3_errmsg(connection_.get())));
}

void Database::roll_back() noexcept {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace sheetlight::sql
