#include "ui/wizard/flow/watcher.hpp"

#include <utility>

#include "ui/widgets/picture_view.hpp"

namespace sheetlight::ui {
namespace {

/// The message of what `action` throws, or nothing.
template <class Action>
std::string failure_of(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return {};
}

}  // namespace

Watcher::Watcher(std::unique_ptr<Bench> bench, std::shared_ptr<Backend> backend)
    : bench_(std::move(bench)),
      backend_(std::move(backend)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::uint64_t Watcher::set_cue(std::optional<Cue> cue) {
  const std::scoped_lock lock(mutex_);
  cue_ = std::move(cue);
  if (cue_) cue_->goal.hold = bench_->hold();
  changed_.notify_all();
  return ++cue_number_;
}

std::optional<Sight> Watcher::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(sight_, std::nullopt);
}

void Watcher::while_closed(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  lent_ = true;
  changed_.wait(lock, [this] { return !open_; });
  lock.unlock();
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  lent_ = false;
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
}

void Watcher::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !open_ && !lent_; });
}

void Watcher::run(const std::stop_token& stop) {
  std::uint64_t failed_cue = 0;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return cue_ && !lent_ && cue_number_ != failed_cue; }) &&
         !stop.stop_requested()) {
    open_ = true;
    std::uint64_t number = cue_number_;
    lock.unlock();
    std::future<Sight> search;
    const std::string watching = failure_of([&] { watch(stop, number, search); });
    const std::string closing = failure_of([&] { bench_->close(); });
    lock.lock();
    if (!watching.empty() || !closing.empty()) {
      failed_cue = number;
      sight_ = Sight{.cue = number, .failure = watching.empty() ? closing : watching};
    }
    open_ = false;
    changed_.notify_all();
    lock.unlock();
    if (search.valid()) search.wait();
    lock.lock();
  }
}

bool Watcher::wanted() {
  const std::scoped_lock lock(mutex_);
  return cue_ && !lent_;
}

void Watcher::watch(const std::stop_token& stop, std::uint64_t& number, std::future<Sight>& search) {
  const auto judge = std::make_shared<calibration::CaptureJudge>(backend_->make_vision());
  bench_->open();
  std::optional<Cue> cue;
  std::shared_ptr<const Image> settled;  // judged for good, should the bench give it again
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (!cue_ || lent_) return;
    const bool renewed = !cue || number != cue_number_;
    if (renewed) cue = cue_;
    number = cue_number_;
    lock.unlock();
    if (renewed) {
      judge->set_goal(cue->goal);
      settled.reset();
    }

    const std::shared_ptr<const Image> picture = bench_->picture(*cue);
    if (!picture || picture == settled) continue;
    const bool searches = cue->goal.step < calibration::Step::Verify;
    search = std::async(std::launch::async, [judge, picture, searches, number,
                                             exposure_us = bench_->exposure_us()] {
      return Sight{to_qimage(picture->view()),
                   searches ? judge->look(picture, Clock::now()) : calibration::Look{}, exposure_us, number};
    });
    // A hard search takes a second, and the GUI thread may be waiting for the source.
    while (search.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
      if (!wanted()) return;
    }
    Sight sight = search.get();
    if (!searches || sight.look.still) settled = picture;
    if (cue->capturing && sight.look.still && sight.look.hint != calibration::Hint::Ready)
      bench_->pose_refused();
    lock.lock();
    sight_ = std::move(sight);
  }
}

}  // namespace sheetlight::ui
