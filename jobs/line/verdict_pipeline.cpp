#include "jobs/line/verdict_pipeline.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <malloc.h>

#include "core/base/dates.hpp"
#include "core/base/parallel.hpp"
#include "core/inspect/records/results_csv.hpp"
#include "core/vision/vision.hpp"
#include "jobs/line/cutting/part_cutter.hpp"

namespace sheetlight {
namespace {

/// With kMostPartPoints, this bounds the memory of the parts that wait for a judge.
constexpr std::size_t kMostWaitingParts = 32;
/// A replay loses nothing by waiting, so it holds only enough to keep the judges at work.
constexpr std::size_t kReplayPartsAhead = 2;
constexpr std::size_t kMostWaitingSerials = 100;
constexpr std::size_t kMostUntoldWarnings = 100;
constexpr std::chrono::milliseconds kWriteAgainAfter{500};

/// Each judge also spreads its work over all cores.
int judge_count() { return std::clamp(worker_count() / 2, 2, 8); }

/// Judging a part takes and frees some 100 MB. If the allocator handed that back to the system each time, a
/// tenth of the next part's time would go into page faults.
void keep_freed_memory() {
  constexpr int kLargestHeapBlockBytes = 32 << 20;  // the most that glibc allows
  constexpr int kKeptBytes = 256 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLargestHeapBlockBytes);
  ::mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

}  // namespace

VerdictPipeline::VerdictPipeline(LineRecords records, std::shared_ptr<History> history)
    : records_(std::move(records)), history_(std::move(history)) {
  keep_freed_memory();
  if (history_) rejects_.emplace(history_->path(), records_.rejects_mb);
  for (int i = 0; i < judge_count(); ++i)
    threads_.emplace_back([this](const std::stop_token& stop) { judge(stop); });
  threads_.emplace_back([this](const std::stop_token& stop) { record(stop); });
}

VerdictPipeline::~VerdictPipeline() = default;

bool VerdictPipeline::has_room_for(std::size_t points) const {
  return held_parts_ == 0 || (held_parts_ < kMostWaitingParts && held_points_ + points <= kMostPartPoints);
}

void VerdictPipeline::submit(CutPart part, std::shared_ptr<const ScanCircumstances> scan,
                             const std::shared_ptr<RejectGate>& gate, const std::stop_token& impatience) {
  Ticket ticket{.part = std::move(part), .scan = std::move(scan), .gate = gate};
  if (gate) ticket.at_gate = gate->expect(ticket.part.left_at_mm);
  for (const auto& kept : ticket.part.profiles) ticket.points += kept->points.size();
  std::unique_lock lock(mutex_);
  if (ticket.scan->replay) {
    changed_.wait(lock, impatience, [&] {
      return has_room_for(ticket.points) &&
             held_parts_ < static_cast<std::size_t>(judge_count()) + kReplayPartsAhead;
    });
  } else if (!has_room_for(ticket.points)) {
    ticket.part.profiles = {};
    ticket.points = 0;
    if (ticket.part.doubt.empty())
      ticket.part.doubt = phrase("the judges were busy: parts come faster than they are measured");
  }
  if (!serials_.empty()) {
    ticket.serial = std::move(serials_.front());
    serials_.pop_front();
  }
  held_points_ += ticket.points;
  held_parts_ += ticket.points > 0 ? 1 : 0;
  tickets_.push_back(std::move(ticket));
  changed_.notify_all();
}

void VerdictPipeline::judge(const std::stop_token& stop) {
  const std::shared_ptr<Vision> vision = make_cpu_backend()->make_vision();
  const auto untaken = [this] { return std::ranges::find(tickets_, false, &Ticket::taken); };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return untaken() != tickets_.end(); }) && !stop.stop_requested()) {
    Ticket& ticket = *untaken();  // it keeps its address until it is recorded
    ticket.taken = true;
    lock.unlock();
    Judgement judgement = judge_part(ticket.part, ticket.scan->job->plan, *vision);
    ticket.part.profiles = {};
    lock.lock();
    ticket.judgement = std::move(judgement);
    changed_.notify_all();
  }
}

void VerdictPipeline::record(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !tickets_.empty() && tickets_.front().judgement; })) {
    Ticket& ticket = tickets_.front();
    lock.unlock();
    for (JudgedPart& judged : ticket.judgement->parts) {
      if (!record_part(ticket, judged, stop)) return;
    }
    ticket.scan.reset();
    lock.lock();
    held_points_ -= ticket.points;
    held_parts_ -= ticket.points > 0 ? 1 : 0;
    tickets_.pop_front();
    changed_.notify_all();
  }
}

template <class Write>
bool VerdictPipeline::persist(const Write& write, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      write();
      const std::scoped_lock lock(mutex_);
      failure_ = nullptr;
      return true;
    } catch (const std::exception& error) {
      std::unique_lock lock(mutex_);
      failure_ = std::current_exception();
      fault_ = error.what();
      changed_.notify_all();
      changed_.wait_for(lock, stop, kWriteAgainAfter, [] { return false; });
    }
  }
  return false;
}

bool VerdictPipeline::record_part(Ticket& ticket, JudgedPart& judged, const std::stop_token& stop) {
  const ScanCircumstances& scan = *ticket.scan;
  const Judgement& judgement = *ticket.judgement;
  Inspection& inspection = judged.inspection;
  // The ticket's place at the gate is that of the last of its parts.
  std::shared_ptr<GateTicket> at_gate = ticket.at_gate;
  if (&judged != &judgement.parts.back()) {
    const std::shared_ptr<RejectGate> gate = ticket.gate.lock();
    const double ahead_mm = judgement.parts.back().belt_mm.y() - judged.belt_mm.y();
    at_gate = gate ? gate->expect(ticket.part.left_at_mm - ahead_mm) : nullptr;
  }
  if (at_gate && inspection.passed() && !at_gate->spare())
    inspection.doubt_scan(phrase("it reached the reject output before its verdict did"));

  PartResult part = result_of(inspection);
  part.trace = scan.trace;
  part.trace.date = local_now();
  part.trace.serial = std::exchange(ticket.serial, {});
  part.job = scan.job->name;
  part.replay = scan.replay;
  part.position_mm = judged.belt_mm.y();
  part.across_mm = judged.belt_mm.x();
  part.length_mm = ticket.part.box_mm.isEmpty() ? 0 : ticket.part.box_mm.sizes().y();
  part.points = judgement.cloud ? static_cast<std::int64_t>(judgement.cloud->size()) : 0;
  part.number = counts_.seen() + 1;
  const auto store = [&] {
    if (part.trace.serial.empty()) part.trace.serial = scan.serials->take();
    if (history_) part.number = history_->add(part);
  };
  const auto log = [&] {
    if (!records_.log.empty()) append_result(records_.log, inspection, part.trace);
  };
  if (!persist(store, stop) || !persist(log, stop)) return false;

  part.latency_ms =
      std::chrono::duration<double, std::milli>(Clock::now() - ticket.part.left_sheet_at).count();
  const auto result = std::make_shared<const PartResult>(std::move(part));
  {
    const std::scoped_lock lock(mutex_);
    counts_.add(result->verdict);
    latest_ = {result, judgement.cloud};
    for (const std::weak_ptr<ResultQueue>& follower : followers_) {
      if (const auto queue = follower.lock()) queue->push(result);
    }
  }
  if (result->verdict == PartVerdict::Pass || !rejects_ || !judgement.cloud) return true;
  try {
    rejects_->keep(result->number, *judgement.cloud);
  } catch (const std::exception& error) {
    warn(phrase("the cloud of part {} was not kept: {}", result->number, error.what()));
  }
  return true;
}

void VerdictPipeline::give_serial(const std::string& serial) {
  if (serial.empty()) throw UsageError(phrase("a serial cannot be empty"));
  const std::scoped_lock lock(mutex_);
  if (serials_.size() >= kMostWaitingSerials)
    throw UsageError(phrase("{} serials wait for their parts already", serials_.size()));
  serials_.push_back(serial);
}

void VerdictPipeline::forget_serials() {
  const std::scoped_lock lock(mutex_);
  serials_.clear();
}

std::shared_ptr<ResultQueue> VerdictPipeline::follow(std::size_t capacity) {
  auto queue = std::make_shared<ResultQueue>(capacity);
  const std::scoped_lock lock(mutex_);
  std::erase_if(followers_, [](const std::weak_ptr<ResultQueue>& follower) { return follower.expired(); });
  followers_.push_back(queue);
  return queue;
}

void VerdictPipeline::report(LineStatus& status) const {
  const std::scoped_lock lock(mutex_);
  status.parts = counts_;
  status.judging = std::ssize(tickets_);
  status.serials_waiting = serials_.size();
  if (!failure_) return;
  status.state = LineState::Fault;
  status.failure = failure_;
  status.fault = fault_;
  status.resumes = true;
}

ShownPart VerdictPipeline::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

void VerdictPipeline::drain() {
  std::unique_lock lock(mutex_);
  failure_ = nullptr;  // the disk gets one more chance
  changed_.wait(lock, [this] { return tickets_.empty() || failure_; });
  if (!tickets_.empty())
    throw FileError(phrase("the last {} parts were neither recorded nor told: {}", tickets_.size(), fault_));
}

void VerdictPipeline::warn(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (warnings_.size() < kMostUntoldWarnings) warnings_.push_back(std::move(message));
}

std::vector<std::string> VerdictPipeline::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace sheetlight
