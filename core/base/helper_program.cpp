#include "core/base/helper_program.hpp"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/error.hpp"
#include "core/base/installation.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

[[noreturn]] void fail_to_start_helper(std::string_view program, std::string_view reason) {
  throw FileError(phrase("{} cannot be started ({}); reinstall Sheetlight", program, reason));
}

/// A file in memory, which the helper shares.
class HelperLetter {
 public:
  explicit HelperLetter(std::string_view bytes = {})
      : file_(::fdopen(::memfd_create("sheetlight", MFD_CLOEXEC), "w+b"), &std::fclose) {
    require(file_ != nullptr &&
            (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) == 1) &&
            std::fseek(file_.get(), 0, SEEK_SET) == 0);
  }

  [[nodiscard]] int descriptor() const { return ::fileno(file_.get()); }

  std::string read() {
    const off_t size = ::lseek(descriptor(), 0, SEEK_END);
    require(size >= 0 && ::lseek(descriptor(), 0, SEEK_SET) == 0);
    std::string bytes(static_cast<std::size_t>(size), '\0');
    require(std::fread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
    return bytes;
  }

 private:
  static void require(bool done) {
    if (done) return;
    throw FileError(phrase("the work cannot be handed to a helper program ({}); close other programs",
                           std::generic_category().message(errno)));
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// It is killed unless it has ended.
class RunningHelper {
 public:
  RunningHelper(std::string_view name, const HelperLetter& request, const HelperLetter& answer) {
    posix_spawn_file_actions_t files;
    ::posix_spawn_file_actions_init(&files);
    ::posix_spawn_file_actions_adddup2(&files, request.descriptor(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&files, answer.descriptor(), kHelperAnswerDescriptor);
    ::posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    ::posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // In a process group of its own, so that Ctrl-C arrives as a cancellation and not as its failure.
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    std::string program = installed_helper(name);
    const std::array<char*, 2> arguments{program.data(), nullptr};
    const int error = ::posix_spawnp(&id_, program.c_str(), &files, &attributes, arguments.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (error != 0) fail_to_start_helper(name, std::generic_category().message(error));
  }
  RunningHelper(const RunningHelper&) = delete;
  RunningHelper& operator=(const RunningHelper&) = delete;
  ~RunningHelper() {
    if (ended_) return;
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }

  bool ended() { return ended_ = ::waitpid(id_, &status_, WNOHANG) != 0; }
  /// -1 when a signal ended it.
  [[nodiscard]] int exit_status() const { return WIFEXITED(status_) ? WEXITSTATUS(status_) : -1; }

 private:
  pid_t id_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string ask_helper(std::string_view program, std::string_view request,
                       const std::function<void()>& waiting) {
  constexpr int kLoaderFailed = 127;
  const HelperLetter asked(request);
  HelperLetter answer;
  RunningHelper helper(program, asked, answer);
  while (!helper.ended()) {
    if (waiting) waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (helper.exit_status() == kLoaderFailed)
    fail_to_start_helper(program, phrase("a library that it needs is missing"));
  return helper.exit_status() == 0 ? answer.read() : std::string();
}

}  // namespace sheetlight
