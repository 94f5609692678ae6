#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

/// SQLite with ownership and exceptions. Every failure is a FileError that names the file. For one thread at
/// a time.
namespace sheetlight::sql {

class Database;

class Statement {
 public:
  /// Moves to the next row, if there is one.
  bool step();

  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] std::optional<double> number(int column) const;
  [[nodiscard]] std::string text(int column) const;

 private:
  friend class Database;
  Statement(const Database& database, std::string_view sql);

  void bind(std::int64_t value);
  void bind(std::optional<double> value);
  void bind(double value) { bind(std::optional(value)); }
  void bind(std::string_view value);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

class Database {
 public:
  /// Without `create`, the file must exist.
  Database(Path path, bool create);

  /// With a value for each question mark.
  template <class... Values>
  [[nodiscard]] Statement query(std::string_view sql, const Values&... values) const {
    Statement statement(*this, sql);
    (statement.bind(values), ...);
    return statement;
  }
  template <class... Values>
  void run(std::string_view sql, const Values&... values) {
    query(sql, values...).step();
  }
  /// The first column of the first row; 0 when there is none.
  [[nodiscard]] std::int64_t integer(std::string_view sql) const;
  /// Several statements.
  void run_script(const char* sql);

  /// All of what `change` writes is on the disk when this returns, and none of it when this throws.
  template <class Change>
  void transact(const Change& change) {
    run("BEGIN IMMEDIATE");
    try {
      change();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  friend class Statement;
  void require(int status) const;
  void roll_back() noexcept;

  Path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace sheetlight::sql
