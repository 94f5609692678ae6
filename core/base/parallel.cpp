#include "core/base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include <sched.h>

namespace sheetlight {
namespace {

struct Job {
  std::size_t count;
  const void* body;
  void (*call)(const void*, std::size_t);
  std::atomic<std::size_t> next{0};
  std::atomic_flag failed;
  std::exception_ptr failure;
  int helpers = 0;  // guarded by the pool's mutex

  void work() {
    try {
      for (std::size_t i = next++; i < count; i = next++) call(body, i);
    } catch (...) {
      next = count;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  }
};

class Pool {
 public:
  Pool() {
    jobs_.reserve(64);
    for (int i = 1; i < worker_count(); ++i) threads_.emplace_back([this] { help(); });
  }

  ~Pool() {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    posted_.notify_all();
  }

  void run(Job& job) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    lock.unlock();
    for (std::size_t i = 1; i < job.count && i <= threads_.size(); ++i) posted_.notify_one();
    job.work();
    lock.lock();
    std::erase(jobs_, &job);
    left_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  void help() {
    std::unique_lock lock(mutex_);
    while (true) {
      posted_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
      if (closing_) return;
      Job* job = jobs_.front();
      ++job->helpers;
      lock.unlock();
      job->work();
      lock.lock();
      std::erase(jobs_, job);
      if (--job->helpers == 0) left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  std::vector<Job*> jobs_;
  bool closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace

int worker_count() {
  static const int count = [] {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  }();
  return count;
}

void detail::run_in_parallel(std::size_t count, const void* body, void (*call)(const void*, std::size_t)) {
  Job job{.count = count, .body = body, .call = call};
  if (count > 1 && worker_count() > 1) {
    static Pool pool;
    pool.run(job);
  } else {
    job.work();
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace sheetlight
