#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "core/base/json.hpp"
#include "tests/support/files.hpp"

namespace sheetlight::test {

struct ProgramRun {
  int status = -1;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out, "stdout (stderr: " + err + ")"); }
};

/// One of the built programs: the one on PATH when the tests were carried away from their build.
Path program_path(const std::string& name);

/// A running program, killed if it is destroyed before wait().
class Process {
 public:
  /// `environment` holds NAME=VALUE entries that are added to this process's own.
  Process(const Path& program, const std::vector<std::string>& arguments,
          const std::vector<std::string>& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }
  void signal(int number) const;
  ProgramRun wait();

 private:
  TemporaryFolder output_;
  pid_t id_ = -1;
};

ProgramRun run_sheetlight(const std::vector<std::string>& arguments,
                          const std::vector<std::string>& environment = {});

}  // namespace sheetlight::test
