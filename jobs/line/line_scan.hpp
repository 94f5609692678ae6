#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "acquisition/camera/camera_output.hpp"
#include "acquisition/stage/laser_light.hpp"
#include "jobs/line/cutting/part_cutter.hpp"
#include "jobs/line/verdict_pipeline.hpp"

namespace sheetlight {

/// One scan of a line, from a start to a stop or a fault: the scanner, the cutter and the reject output. It
/// starts at construction, which throws Error. One thread uses it.
class LineScan {
 public:
  /// `history` may be null. `verdicts` must outlive it.
  LineScan(ScanDevices devices, const std::shared_ptr<Backend>& backend,
           std::shared_ptr<ScanCircumstances> scan, VerdictPipeline& verdicts, History* history);
  LineScan(const LineScan&) = delete;
  LineScan& operator=(const LineScan&) = delete;
  ~LineScan();

  /// Also passes on the new warnings. A reject output that fails counts as the scan's failure.
  ScanStatus status();
  /// Stops, and hands on the parts that are under the sheet. `signalled` is false when no part was meant to
  /// end here.
  ScanStatus end(bool signalled);

  [[nodiscard]] std::int64_t specks() const { return specks_; }

 private:
  class LossWatch;

  void open_outputs();
  void take(const Profile& profile);
  void hand_on(CutPart part);

  ScanDevices devices_;
  std::shared_ptr<ScanCircumstances> scan_;
  VerdictPipeline& verdicts_;
  CloudFacts facts_;
  std::string doubt_;         // about every part
  bool has_own_end_ = false;  // so a stop cuts it short
  std::size_t warnings_told_ = 0;

  std::optional<LaserLight> light_;
  std::optional<CameraOutput> camera_output_;
  std::shared_ptr<RejectGate> gate_;
  std::unique_ptr<PartCutter> cutter_;
  std::atomic<std::int64_t> specks_{0};
  std::stop_source stopping_;

  // The scanner's thread's own.
  std::deque<std::uint64_t> frames_after_losses_;
  int lines_ = 0;

  std::mutex scanner_mutex_;
  std::optional<Scanner> scanner_;
};

}  // namespace sheetlight
