#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "acquisition/recording/growing_file.hpp"
#include "acquisition/recording/record_format.hpp"

namespace sheetlight::recording {

/// Compresses records on several threads and appends them in order. One thread feeds it.
class RecordWriter {
 public:
  RecordWriter(Path path, std::size_t queue_bytes);
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;
  ~RecordWriter() { finish(); }

  /// Whether the queue came below its limit within `timeout`.
  bool wait_for_room(Clock::duration timeout);
  /// Copies the payload, and never waits.
  void add(const RecordHead& head, std::span<const std::uint8_t> payload);
  /// Returns once all that was added is written.
  void finish();

  /// Why writing ended early, after which records are thrown away; or nothing.
  [[nodiscard]] std::optional<std::string> failure() const;
  [[nodiscard]] std::int64_t pictures_written() const;

 private:
  struct Job {
    RecordHead head;
    std::vector<std::uint8_t> payload;
    std::vector<std::uint8_t> record;
    bool packed = false;
  };

  void work();
  void write(RecordKind kind, std::span<const std::uint8_t> record);

  Path path_;
  std::size_t queue_bytes_;
  std::optional<GrowingFile> file_;  // belongs to the worker that is writing

  mutable std::mutex mutex_;
  std::condition_variable added_;
  std::condition_variable written_;
  // Jobs move between the lists with their memory, so a steady stream allocates nothing.
  std::list<Job> waiting_;
  std::list<Job> taken_;  // in order, and being packed or waiting to be written
  std::list<Job> spare_;
  std::size_t queued_bytes_ = 0;
  bool writing_ = false;
  std::int64_t pictures_written_ = 0;
  bool finishing_ = false;
  std::optional<std::string> failure_;

  std::vector<std::jthread> workers_;
};

}  // namespace sheetlight::recording
