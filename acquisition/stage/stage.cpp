#include "acquisition/stage/stage.hpp"

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include <fmt/core.h>

#include "acquisition/stage/controller/controller.hpp"
#include "acquisition/stage/controller/laser_watch.hpp"
#include "core/base/error.hpp"
#include "core/base/phrase.hpp"

namespace sheetlight {
namespace {

using namespace std::chrono_literals;

constexpr auto kMovingPoll = 15ms;
constexpr auto kIdlePoll = 200ms;

std::atomic<int> open_stages = 0;

/// Counts a stage from before it connects until after its lasers are off.
struct OpenStageCount {
  OpenStageCount() { ++open_stages; }
  OpenStageCount(const OpenStageCount&) = delete;
  OpenStageCount& operator=(const OpenStageCount&) = delete;
  ~OpenStageCount() { --open_stages; }
};

class SerialStage final : public Stage {
 public:
  explicit SerialStage(StageSettings settings)
      : settings_(std::move(settings)),
        port_(settings_.port, settings_.baud),
        controller_(stage::connect(port_, settings_)),
        watch_(port_, controller_->last_words()),
        travel_(controller_->travel()) {
    poll();
    planned_ = status_.position;
    thread_ = std::jthread([this] { serve(); });
  }

  ~SerialStage() override {
    SerialStage::stop();
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }

  [[nodiscard]] std::string name() const override { return controller_->name(); }
  [[nodiscard]] const StageSettings& settings() const override { return settings_; }
  [[nodiscard]] int laser_count() const override { return static_cast<int>(controller_->lasers().size()); }

  [[nodiscard]] StageStatus status() const override {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  void require_reachable(double position) const override {
    settings_.require_within_limits(position);
    const std::scoped_lock lock(mutex_);
    require_within_travel(position);
  }

  [[nodiscard]] std::vector<std::string> doubts(unsigned lasers, bool stepping) const override {
    std::vector<std::string> doubts = controller_->doubts(lasers, stepping);
    if (lasers != 0 && !watch_.failure().empty()) doubts.push_back(watch_.failure());
    return doubts;
  }

  void home() override {
    const std::scoped_lock lock(mutex_);
    planned_.reset();
    post({.kind = Request::Kind::Home});
  }

  void move_to(double position) override {
    require_reachable(position);
    const std::scoped_lock lock(mutex_);
    planned_ = position;
    post({.kind = Request::Kind::Move, .amount = position});
  }

  void jog(double distance) override {
    const std::scoped_lock lock(mutex_);
    if (!planned_) return post({.kind = Request::Kind::Jog, .amount = distance});
    planned_ = jog_target(*planned_, distance);
    post({.kind = Request::Kind::Move, .amount = *planned_});
  }

  void set_lasers(unsigned lasers) override {
    if (lasers >> laser_count() != 0) {
      throw UsageError(phrase("{} has switches for lasers 0 to {} only", name(), laser_count() - 1),
                       remedy("add one with {}", setting::kLaserSwitch));
    }
    const std::scoped_lock lock(mutex_);
    post({.kind = Request::Kind::Lasers, .lasers = lasers});
  }

  void set_output(bool on) override {
    if (!settings_.output) throw UsageError(phrase("{} was given no output to switch", name()));
    const std::scoped_lock lock(mutex_);
    const auto behind_edges = std::ranges::find_if_not(requests_, &Request::is_edge);
    requests_.insert(behind_edges, {.kind = on ? Request::Kind::OutputOn : Request::Kind::OutputOff});
    status_.busy = true;
    changed_.notify_all();
  }

  void stop() override {
    const std::scoped_lock lock(mutex_);
    requests_.clear();
    planned_.reset();
    stopping_ = true;
    status_.busy = true;
    ++status_.stops;
    changed_.notify_all();
  }

  bool wait(Clock::duration timeout) override {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, timeout, [&] { return !status_.busy; })) return false;
    if (!status_.fault.empty()) throw DeviceError(status_.fault);
    return true;
  }

 private:
  struct Request {
    enum class Kind { Home, Move, Jog, Lasers, OutputOn, OutputOff };
    Kind kind;
    double amount = 0;
    unsigned lasers = 0;

    [[nodiscard]] bool is_edge() const { return kind == Kind::OutputOn || kind == Kind::OutputOff; }
  };

  void post(const Request& request) {
    requests_.push_back(request);
    status_.fault.clear();
    status_.busy = true;
    changed_.notify_all();
  }

  /// A stage that stands beyond a limit may come back toward it.
  [[nodiscard]] double jog_target(double from, double distance) const {
    const double target = from + distance;
    const bool returning = distance > 0 ? target < settings_.min_position.value_or(target)
                                        : target > settings_.max_position.value_or(target);
    if (!returning) settings_.require_within_limits(target);
    require_within_travel(target, from);
    return target;
  }

  /// The caller holds the mutex. A move `from` beyond the travel may end there too, if nearer to it.
  void require_within_travel(double position, std::optional<double> from = {}) const {
    if (!travel_) return;
    const auto excess = [&](double at) {
      return std::max(travel_->lowest - at * settings_.scale, at * settings_.scale - travel_->highest);
    };
    constexpr double kRounding = 1e-6;
    if (excess(position) <= kRounding || (from && excess(position) < excess(*from))) return;
    const bool below = position * settings_.scale < travel_->lowest;
    const double one_end = travel_->lowest / settings_.scale + 0.0;  // never "-0"
    const double other_end = travel_->highest / settings_.scale + 0.0;
    const std::string beyond =
        below == travel_->home_is_lowest ? phrase("past the home switch") : phrase("beyond the far end");
    throw UsageError(phrase("the position {:g} is {} of {}, which travels from {:g} to {:g}", position,
                            beyond, name(), std::min(one_end, other_end), std::max(one_end, other_end)),
                     travel_->remedy);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait_for(lock, kIdlePoll, [&] { return stopping_ || closing_ || !requests_.empty(); });
      if (stopping_.exchange(false)) {
        guarded(lock, [&] { come_to_rest(); });
      } else if (closing_) {
        if (!unsettled_) guarded(lock, [&] { controller_->release(); });
        return;
      } else if (!requests_.empty()) {
        const Request request = requests_.front();
        requests_.pop_front();
        guarded(lock, [&] { carry_out(request); });
      } else if (status_.fault.empty()) {
        guarded(lock, [&] { poll(); });
      }
      if (stopping_ || !requests_.empty()) continue;
      // The last target is kept while the stage stands on it, so that jogs do not gather rounding.
      if (!planned_ || !stands_at(status_.position, *planned_)) planned_ = status_.position;
      status_.busy = false;
      changed_.notify_all();
    }
  }

  template <class Step>
  void guarded(std::unique_lock<std::mutex>& lock, const Step& step) {
    lock.unlock();
    std::string fault;
    try {
      step();
    } catch (const stage::Interrupted&) {
      unsettled_ = true;
    } catch (const stage::Silence& error) {
      fault = error.what();
      given_up_ = true;
    } catch (const std::exception& error) {
      fault = error.what();
    }
    port_.interrupt_on(nullptr);
    if (!fault.empty()) make_safe(fault);
    lock.lock();
    travel_ = controller_->travel();
    if (fault.empty()) return;
    requests_.clear();
    planned_.reset();
    status_.fault = fault;
    status_.homed = false;
    ++status_.stops;
  }

  void make_safe(std::string& fault) {
    unsettled_ = true;
    {
      // Halting takes a while, in which a scan must not go on placing frames along the move.
      const std::scoped_lock lock(mutex_);
      if (status_.busy) status_.fault = fault;
    }
    try {
      come_to_rest();
    } catch (const std::exception&) {
      given_up_ = true;
    }
    if (!given_up_) return;
    port_.restart_board_on_reopening(true);
    if (status().lasers != 0)
      fault = phrase("{} (the lasers may still be on: switch them off by hand)", fault);
  }

  void come_to_rest() {
    if (given_up_) return controller_->halt_unheard();
    if (unsettled_) {
      controller_->halt();
    } else {
      controller_->switch_lasers(status().lasers, 0);
      switch_output(false);
    }
    unsettled_ = output_on_ = false;
    set(status_.lasers, 0U);
    poll();
  }

  void carry_out(const Request& request) {
    if (std::exchange(given_up_, false)) {
      come_to_rest();
      port_.restart_board_on_reopening(false);
    }
    port_.interrupt_on(&stopping_);
    switch (request.kind) {
      case Request::Kind::Home:
        set(status_.homed, false);
        // A controller that fails to home may never read another command.
        controller_->switch_lasers(status().lasers, 0);
        set(status_.lasers, 0U);
        controller_->home();
        poll();
        return set(status_.homed, true);
      case Request::Kind::Move: return move(request.amount);
      case Request::Kind::Jog: {
        std::unique_lock lock(mutex_);
        const double target = jog_target(status_.position, request.amount);
        lock.unlock();
        return move(target);
      }
      case Request::Kind::Lasers: {
        const unsigned lit = status().lasers;
        set(status_.lasers, lit | request.lasers);
        controller_->switch_lasers(lit, request.lasers);
        return set(status_.lasers, request.lasers);
      }
      case Request::Kind::OutputOn: return switch_output(true);
      case Request::Kind::OutputOff: return switch_output(false);
    }
  }

  void switch_output(bool on) {
    if (std::exchange(output_on_, on) != on) controller_->switch_output(on);
  }

  void move(double target) {
    {
      // Homing may have told of the travel since the move was asked for.
      const std::scoped_lock lock(mutex_);
      require_within_travel(target, status_.position);
    }
    controller_->begin_move(target * settings_.scale, settings_.speed_per_s * std::abs(settings_.scale));
    while (poll().moving) {
      std::unique_lock lock(mutex_);
      const auto edge_due = [&] {
        return !requests_.empty() && requests_.front().is_edge() &&
               controller_->switches_output_while_moving();
      };
      if (!changed_.wait_for(lock, kMovingPoll, [&] { return stopping_ || edge_due(); })) continue;
      if (stopping_) throw stage::Interrupted();
      const bool on = requests_.front().kind == Request::Kind::OutputOn;
      requests_.pop_front();
      lock.unlock();
      switch_output(on);
    }
    const double reached = status().position;
    if (stands_at(reached, target)) return;
    throw DeviceError(phrase("{} stopped at {:.3f} on its way to {:.3f}; home it, and check its own limits",
                             name(), reached, target));
  }

  [[nodiscard]] bool stands_at(double position, double target) const {
    return std::abs((position - target) * settings_.scale) <= controller_->resolution();
  }

  stage::Report poll() {
    const stage::Report report = controller_->poll();
    const std::scoped_lock lock(mutex_);
    status_.position = report.position / settings_.scale;
    status_.uncertainty = (report.answered - report.asked) / 2;
    status_.at = report.asked + status_.uncertainty;
    status_.reckoned = report.reckoned;
    return report;
  }

  template <class T>
  void set(T& field, T value) {
    const std::scoped_lock lock(mutex_);
    field = value;
  }

  const OpenStageCount count_;
  const StageSettings settings_;
  stage::SerialPort port_;
  std::unique_ptr<stage::Controller> controller_;
  const stage::LaserWatch watch_;
  bool unsettled_ = false;  // it may be moving, or owe an answer
  bool output_on_ = false;
  bool given_up_ = false;  // it does not answer, and is waited for again only after a new request

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  StageStatus status_;
  std::optional<stage::Travel> travel_;
  std::deque<Request> requests_;
  std::optional<double> planned_;  // where the requests will end, when that is known
  std::atomic<bool> stopping_ = false;
  bool closing_ = false;

  std::jthread thread_;
};

}  // namespace

bool any_stage_open() { return open_stages > 0; }

std::shared_ptr<Stage> open_stage(const StageSettings& settings) {
  settings.validate();
  return std::make_shared<SerialStage>(settings);
}

}  // namespace sheetlight
