#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "jobs/line/history/history.hpp"
#include "jobs/line/history/reject_clouds.hpp"
#include "jobs/line/judge_part.hpp"
#include "jobs/line/line.hpp"
#include "jobs/line/reject_gate.hpp"
#include "jobs/line/serial_counter.hpp"

namespace sheetlight {

/// What the parts of one scan share. The serials that were set aside go back when the last is recorded.
struct ScanCircumstances {
  std::shared_ptr<const Job> job;
  std::shared_ptr<SerialCounter> serials;
  Traceability trace;
  bool replay = false;

  ~ScanCircumstances() { serials->release(); }
};

/// Judges parts on threads of its own, stores each verdict, and only then tells it, in the order in which the
/// parts came. While the disk refuses, the verdicts wait and it keeps trying. Thread safe.
class VerdictPipeline {
 public:
  /// `history` may be null.
  VerdictPipeline(LineRecords records, std::shared_ptr<History> history);
  VerdictPipeline(const VerdictPipeline&) = delete;
  VerdictPipeline& operator=(const VerdictPipeline&) = delete;
  ~VerdictPipeline();

  /// When the judges are busy, a camera's part is invalid, and a replay's waits until `impatience` is
  /// requested. `gate` may be null.
  void submit(CutPart part, std::shared_ptr<const ScanCircumstances> scan,
              const std::shared_ptr<RejectGate>& gate, const std::stop_token& impatience);

  void give_serial(const std::string& serial);
  void forget_serials();
  std::shared_ptr<ResultQueue> follow(std::size_t capacity);

  /// Fills in the counts and what waits, and the fault while results cannot be stored.
  void report(LineStatus& status) const;
  [[nodiscard]] ShownPart latest() const;
  /// Waits until all is recorded. Throws FileError when it cannot be.
  void drain();

  void warn(std::string message);
  std::vector<std::string> take_warnings();

 private:
  struct Ticket {
    CutPart part;
    std::shared_ptr<const ScanCircumstances> scan;
    std::string serial;
    std::weak_ptr<RejectGate> gate;
    std::shared_ptr<GateTicket> at_gate;
    std::size_t points = 0;  ///< That it holds until it is recorded.
    bool taken = false;
    std::optional<Judgement> judgement;
  };

  [[nodiscard]] bool has_room_for(std::size_t points) const;
  void judge(const std::stop_token& stop);
  void record(const std::stop_token& stop);
  bool record_part(Ticket& ticket, JudgedPart& judged, const std::stop_token& stop);
  /// Repeats `write` until it works, and returns false when it was stopped first.
  template <class Write>
  bool persist(const Write& write, const std::stop_token& stop);

  LineRecords records_;
  std::shared_ptr<History> history_;
  std::optional<RejectClouds> rejects_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Ticket> tickets_;
  std::size_t held_points_ = 0;
  std::size_t held_parts_ = 0;
  std::deque<std::string> serials_;
  std::vector<std::weak_ptr<ResultQueue>> followers_;
  PartCounts counts_;
  ShownPart latest_;
  std::exception_ptr failure_;
  std::string fault_;
  std::vector<std::string> warnings_;

  std::vector<std::jthread> threads_;
};

}  // namespace sheetlight
