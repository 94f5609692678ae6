#include "jobs/line/line_scan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/geometry/rig_file.hpp"
#include "core/scan/placing/trajectory.hpp"

namespace sheetlight {

/// Notes the losses and the size of the frames, which profiles do not carry.
class LineScan::LossWatch final : public SourceFilter {
 public:
  LossWatch(std::shared_ptr<FrameSource> source, LineScan& owner, StripeDirection stripe)
      : SourceFilter(std::move(source)), owner_(owner), stripe_(stripe) {}

  Delivery next(Clock::duration timeout) override {
    Delivery delivery = SourceFilter::next(timeout);
    const bool unplaced = delivery.frame && std::isnan(delivery.frame->info.position.value_or(0));
    std::deque<std::uint64_t>& losses = owner_.frames_after_losses_;
    // One note serves a whole run of losses, however long no profile comes.
    if ((delivery.lost.total() > 0 || unplaced) && (losses.empty() || losses.back() != next_frame_))
      losses.push_back(next_frame_);
    if (delivery.frame && !unplaced) {
      next_frame_ = static_cast<std::uint64_t>(delivery.frame->info.index) + 1;
      const ImageView& image = delivery.frame->image;
      owner_.lines_ = stripe_ == StripeDirection::Across ? image.width : image.height;
    }
    return delivery;
  }

 private:
  LineScan& owner_;
  StripeDirection stripe_;
  std::uint64_t next_frame_ = 0;
};

LineScan::LineScan(ScanDevices devices, const std::shared_ptr<Backend>& backend,
                   std::shared_ptr<ScanCircumstances> scan, VerdictPipeline& verdicts, History* history)
    : devices_(std::move(devices)), scan_(std::move(scan)), verdicts_(verdicts) {
  const Job& job = *scan_->job;
  ScanSetup setup = prepare_scan(devices_, job.settings, backend);
  const Rig& rig = *setup.rig;
  const ScanOptions& options = setup.passes.front().options;
  const SourceInfo info = setup.passes.front().source->info();
  if (job.parts.by != PartsBy::Signal && needs_no_travel(job.settings, info)) {
    throw UsageError(phrase("parts are cut from a belt that moves, and nothing moves in {}", info.name),
                     remedy("give {}", SetTo{setting::kPartsBy, "signal"}));
  }
  has_own_end_ = info.frame_count || info.ends || options.frame_limit;
  facts_ = make_trajectory(rig, options, info.name)->facts();
  facts_.rig_hash = rig_hash(rig);
  if (!rig.stale_parts().empty())
    doubt_ = phrase("the rig is stale: its camera was calibrated again after {}", rig.stale_parts()[0]);

  const std::string operator_name = scan_->trace.operator_name;
  scan_->trace = trace_now(&rig);
  scan_->trace.operator_name = operator_name;
  scan_->trace.source = job.source;
  scan_->replay = !info.live;
  if (history != nullptr) {
    history->keep_revision("plan", plan_hash(job.plan), to_json(job.plan));
    history->keep_revision("rig", facts_.rig_hash, geometry_to_json(rig));
  }
  cutter_ = make_part_cutter({.rig = rig,
                              .laser = options.laser,
                              .direction = options.positioning.travel < 0 ? -1.0 : 1.0,
                              .rules = job.parts,
                              .part_length_mm = least_length_mm(job.plan)},
                             [this](CutPart part) { hand_on(std::move(part)); });
  open_outputs();

  for (ScanPass& pass : setup.passes) {
    pass.source = std::make_shared<LossWatch>(
        pass.source, *this, rig.lasers.at(static_cast<std::size_t>(pass.options.laser)).stripe_direction());
  }
  setup.cloud = nullptr;
  setup.on_profile = [this](const Profile& profile) { take(profile); };
  const std::scoped_lock lock(scanner_mutex_);
  scanner_.emplace(std::move(setup));
}

LineScan::~LineScan() {
  stopping_.request_stop();
  scanner_->stop();
  scanner_->wait();
  if (gate_) gate_->close();
}

void LineScan::open_outputs() {
  const Job& job = *scan_->job;
  if (devices_.stage && !job.settings.drive_stage && !job.settings.stage.lasers.empty())
    light_.emplace(*devices_.stage, job.settings.stage.lasers);
  if (job.reject.output.empty()) return;
  if (job.reject.on_stage()) {
    gate_ = std::make_shared<RejectGate>(job.reject, [stage = devices_.stage](bool on) {
      if (const std::string fault = stage->status().fault; !fault.empty()) throw DeviceError(fault);
      stage->set_output(on);
    });
    return;
  }
  CameraControl* camera = devices_.source->camera();
  if (camera == nullptr) {
    throw UsageError(phrase("{} is no camera, so it has no output {}", job.source, job.reject.output),
                     remedy("leave {} out", setting::kRejectOutput));
  }
  camera_output_.emplace(*camera, job.reject.output);
  gate_ = std::make_shared<RejectGate>(job.reject, [this](bool on) { camera_output_->set(on); });
}

void LineScan::take(const Profile& profile) {
  ProfileNotes notes{.lines = lines_};
  for (; !frames_after_losses_.empty() && frames_after_losses_.front() <= profile.frame;
       frames_after_losses_.pop_front())
    notes.after_loss = true;
  cutter_->add(profile, notes);
  specks_ = cutter_->specks();
  if (gate_) gate_->advance(cutter_->travel_mm());
}

void LineScan::hand_on(CutPart part) {
  if (!part.belt) part.facts = facts_;
  part.facts.rig_hash = facts_.rig_hash;
  part.facts.complete = true;
  {
    const std::scoped_lock lock(scanner_mutex_);
    part.facts.space_time = scanner_->status().space_time();
  }
  if (part.doubt.empty()) part.doubt = doubt_;
  verdicts_.submit(std::move(part), scan_, gate_, stopping_.get_token());
}

ScanStatus LineScan::status() {
  ScanStatus status = scanner_->status();
  for (; warnings_told_ < status.warnings.size(); ++warnings_told_)
    verdicts_.warn(status.warnings[warnings_told_]);
  if (gate_ && !status.failure) status.failure = gate_->failure();
  return status;
}

ScanStatus LineScan::end(bool signalled) {
  const bool ended = !scanner_->status().running;
  stopping_.request_stop();
  scanner_->stop();
  scanner_->wait();
  ScanStatus last = status();
  cutter_->finish(!last.failure && frames_after_losses_.empty() && (ended || (signalled && !has_own_end_)));
  specks_ = cutter_->specks();
  if (gate_ && gate_->pending() > 0) {
    verdicts_.warn(
        phrase("{} parts that have not passed lie between the sheet and the reject output, which will not "
               "fire for them; take them off by hand",
               gate_->pending()));
  }
  return last;
}

}  // namespace sheetlight
