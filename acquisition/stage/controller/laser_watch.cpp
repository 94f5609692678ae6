#include "acquisition/stage/controller/laser_watch.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/installation.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight::stage {
namespace {

constexpr std::string_view kWatcherName = "laser-watch";

/// Returns 0, or the system's error.
int spawn_watcher(pid_t& id, int lifeline, int port, const LastWords& last_words) {
  const Path program = installed_helper(kWatcherName);
  if (!program.is_absolute()) return ENOENT;
  std::vector<std::string> words{program.string()};
  for (const Utterance& utterance : last_words)
    words.insert(words.end(), {utterance.bytes, std::to_string(utterance.pause.count())});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, port, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, lifeline, STDIN_FILENO);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO);
  // In a session of its own and deaf to signals, so that what ends this program's job does not end it.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t all_signals;
  ::sigfillset(&all_signals);
  ::posix_spawnattr_setsigmask(&attributes, &all_signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  const int error = ::posix_spawn(&id, program.c_str(), &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

LaserWatch::LaserWatch(const SerialPort& port, const LastWords& last_words) {
  std::array<int, 2> ends{-1, -1};
  const int error = ::pipe2(ends.data(), O_CLOEXEC) == 0
                        ? spawn_watcher(id_, ends[0], port.descriptor(), last_words)
                        : errno;
  ::close(ends[0]);
  lifeline_ = ends[1];
  if (error == 0) return;
  id_ = 0;
  failure_ =
      phrase("{} cannot be started ({}), so the lasers would stay lit after a crash; reinstall Sheetlight",
             kWatcherName, std::generic_category().message(error));
}

LaserWatch::~LaserWatch() {
  if (id_ > 0) {
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  ::close(lifeline_);
}

}  // namespace sheetlight::stage
