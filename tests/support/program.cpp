#include "tests/support/program.hpp"

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace sheetlight::test {

Path program_path(const std::string& name) {
  const Path built = Path(SHEETLIGHT_BIN_DIR) / name;
  return std::filesystem::exists(built) ? built : Path(name);
}

Process::Process(const Path& program, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment) {
  std::vector<std::string> words{"env"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.push_back(program.string());
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (output_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (output_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int failure = posix_spawnp(&id_, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot start " + program.string());
}

Process::~Process() {
  if (id_ <= 0) return;
  signal(SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ > 0) ::kill(id_, number);
}

ProgramRun Process::wait() {
  int status = 0;
  ::waitpid(std::exchange(id_, -1), &status, 0);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(output_ / "out"),
          .err = read_file(output_ / "err")};
}

ProgramRun run_sheetlight(const std::vector<std::string>& arguments,
                          const std::vector<std::string>& environment) {
  return Process(program_path("sheetlight"), arguments, environment).wait();
}

}  // namespace sheetlight::test
