#include "app/cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <thread>

#include <semaphore.h>

namespace sheetlight::cli {
namespace {

sem_t signalled;
std::atomic<int> signal_count{0};

void on_signal(int number) {
  if (++signal_count >= 3) {
    std::signal(number, SIG_DFL);
    std::raise(number);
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
    for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
    // Under nohup a closed terminal must not stop the work.
    struct sigaction hangup{};
    sigaction(SIGHUP, &action, &hangup);
    if (hangup.sa_handler == SIG_IGN) sigaction(SIGHUP, &hangup, nullptr);
    return source.get_token();
  }();
  return token;
}

}  // namespace sheetlight::cli
