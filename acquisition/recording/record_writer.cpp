#include "acquisition/recording/record_writer.hpp"

#include <algorithm>
#include <bit>
#include <csignal>
#include <utility>

#include "acquisition/recording/recording.hpp"
#include "core/base/parallel.hpp"

namespace sheetlight::recording {
namespace {

/// Each compresses 150 to 300 MB of noisy pixels a second, so these serve more than 10 GigE.
constexpr int kMostWorkers = 14;

/// A closed pipe or a limit on file size then fails a write, and does not end the program with its scan.
void block_write_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

RecordWriter::RecordWriter(Path path, std::size_t queue_bytes)
    : path_(std::move(path)), queue_bytes_(queue_bytes) {
  for (int i = 0; i < std::min(worker_count(), kMostWorkers); ++i) workers_.emplace_back([this] { work(); });
}

bool RecordWriter::wait_for_room(Clock::duration timeout) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return queued_bytes_ <= queue_bytes_ || failure_; };
  return timeout > Clock::duration::zero() ? written_.wait_for(lock, timeout, has_room) : has_room();
}

void RecordWriter::add(const RecordHead& head, std::span<const std::uint8_t> payload) {
  std::list<Job> job;
  std::unique_lock lock(mutex_);
  if (failure_) return;
  if (spare_.empty()) spare_.emplace_back();
  job.splice(job.end(), spare_, spare_.begin());
  lock.unlock();
  job.front().head = head;
  job.front().packed = false;
  job.front().payload.assign(payload.begin(), payload.end());
  lock.lock();
  queued_bytes_ += sizeof(Job) + payload.size();
  waiting_.splice(waiting_.end(), job);
  added_.notify_one();
}

void RecordWriter::finish() {
  {
    const std::scoped_lock lock(mutex_);
    finishing_ = true;
    added_.notify_all();
  }
  workers_.clear();
  file_.reset();
}

std::optional<std::string> RecordWriter::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

std::int64_t RecordWriter::pictures_written() const {
  const std::scoped_lock lock(mutex_);
  return pictures_written_;
}

void RecordWriter::work() {
  block_write_signals();
  std::optional<RecordPacker> packer;
  std::unique_lock lock(mutex_);
  const auto attempt = [&](const auto& step) {
    if (failure_) return false;
    lock.unlock();
    try {
      step();
      lock.lock();
      return true;
    } catch (const std::exception& error) {
      lock.lock();
      if (!failure_) failure_ = error.what();
      return false;
    }
  };
  while (true) {
    added_.wait(lock, [&] { return finishing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    taken_.splice(taken_.end(), waiting_, waiting_.begin());
    Job& own = taken_.back();
    attempt([&] {
      const auto record = (packer ? *packer : packer.emplace()).pack(own.head, own.payload);
      own.record.assign(record.begin(), record.end());
    });
    own.packed = true;
    // No worker waits for its turn, since one that was held up would then hold up all the others.
    if (std::exchange(writing_, true)) continue;
    while (!taken_.empty() && taken_.front().packed) {
      const Job& job = taken_.front();
      const bool written = attempt([&] { write(job.head.kind, job.record); });
      if (written && job.head.kind == RecordKind::Picture) ++pictures_written_;
      queued_bytes_ -= sizeof(Job) + job.payload.size();
      spare_.splice(spare_.begin(), taken_, taken_.begin());
      written_.notify_all();
    }
    writing_ = false;
  }
}

void RecordWriter::write(RecordKind kind, std::span<const std::uint8_t> record) {
  if (!file_) {
    std::array<std::uint8_t, kPreambleBytes> preamble{};
    const auto version = std::bit_cast<std::array<std::uint8_t, 4>>(std::uint32_t{kRecordingVersion});
    std::ranges::copy(version, std::ranges::copy(kMagic, preamble.begin()).out);
    file_.emplace(path_).append(preamble);
  }
  file_->append(record);
  if (kind == RecordKind::Picture) file_->publish();
  if (kind == RecordKind::End) file_->flush_to_disk();
}

}  // namespace sheetlight::recording
