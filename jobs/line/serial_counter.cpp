#include "jobs/line/serial_counter.hpp"

#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "jobs/inspect/record.hpp"
#include "jobs/line/job.hpp"

namespace sheetlight {
namespace {

/// So the job's file is written once in so many parts, and a crash skips as many serials at most.
constexpr int kSerialsAtOnce = 50;

std::string serial_in(const Json& job) {
  const std::string key = setting::kNextSerial.key();
  return job.has(key) ? job[key].text() : std::string();
}

void write_serial(const Path& file, Json job, const std::string& serial) {
  job.set(setting::kNextSerial.key(), serial).write(file);
  // The new file is on the disk, but a power cut could still bring back the old one under its name.
  std::error_code unresolved;
  const int folder = ::open(std::filesystem::canonical(file, unresolved).parent_path().c_str(),
                            O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  ::fsync(folder);
  ::close(folder);
}

}  // namespace

std::string SerialCounter::take() {
  const std::scoped_lock lock(mutex_);
  if (next_.empty()) return {};
  if (set_aside_ == 0 && !file_.empty()) {
    const Json job = Json::read(file_);
    if (const std::string stored = serial_in(job); !stored.empty()) next_ = stored;
    std::string beyond = next_;
    for (int i = 0; i < kSerialsAtOnce; ++i) beyond = next_serial(beyond);
    write_serial(file_, job, beyond);
    in_file_ = beyond;
    set_aside_ = kSerialsAtOnce;
  }
  if (set_aside_ > 0) --set_aside_;
  return std::exchange(next_, next_serial(next_));
}

void SerialCounter::release() noexcept {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(set_aside_, 0) == 0) return;
  try {
    if (const Json job = Json::read(file_); serial_in(job) == in_file_) write_serial(file_, job, next_);
  } catch (const std::exception&) {
    in_file_.clear();  // they stay set aside, which repeats none
  }
}

}  // namespace sheetlight
