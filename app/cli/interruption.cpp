#include "app/cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <thread>

#include <semaphore.h>

#include "acquisition/stage/stage.hpp"

namespace sheetlight::cli {
namespace {

sem_t signalled;
std::atomic<int> signal_count{0};

/// Does what SIGTSTP does unhandled, and returns when the program is continued.
void suspend() {
  struct sigaction usual{};
  usual.sa_handler = SIG_DFL;
  struct sigaction ours{};
  sigaction(SIGTSTP, &usual, &ours);
  sigset_t suspension;
  sigemptyset(&suspension);
  sigaddset(&suspension, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &suspension, nullptr);
  std::raise(SIGTSTP);
  sigaction(SIGTSTP, &ours, nullptr);
}

void on_signal(int number) {
  if (number == SIGTSTP && !any_stage_open()) return suspend();
  if (++signal_count >= 3) {
    const int fatal = number == SIGTSTP ? SIGINT : number;
    std::signal(fatal, SIG_DFL);
    std::raise(fatal);
  }
  sem_post(&signalled);
}

}  // namespace

std::stop_token watch_for_interruption() {
  static const std::stop_token token = [] {
    const std::stop_source source;
    sem_init(&signalled, 0, 0);
    // A signal handler may not run a stop's callbacks, so a thread does.
    std::thread([source] {
      while (sem_wait(&signalled) != 0) {
      }
      source.request_stop();
    }).detach();
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGTSTP}) sigaction(number, &action, nullptr);
    // Under nohup a closed terminal must not stop the work.
    struct sigaction hangup{};
    sigaction(SIGHUP, &action, &hangup);
    if (hangup.sa_handler == SIG_IGN) sigaction(SIGHUP, &hangup, nullptr);
    return source.get_token();
  }();
  return token;
}

}  // namespace sheetlight::cli
