#include "jobs/line/cutting/part_cutter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "jobs/line/cutting/belt_cutter.hpp"

namespace sheetlight {
namespace {

/// Gathers the profiles of a part that has the sheet to itself.
class WholeProfiles {
 public:
  void add(CutPart& part, std::shared_ptr<const KeptProfile> kept) {
    points_ += kept->points.size();
    if (!kept->points.empty()) part.profiles.push_back(std::move(kept));
    if (points_ <= kMostPartPoints) return;
    part.profiles.clear();
    part.doubt = phrase("it has more than {} points", kMostPartPoints);
  }

 private:
  std::size_t points_ = 0;
};

class SignalCutter final : public PartCutter {
 public:
  explicit SignalCutter(Sink sink) : sink_(std::move(sink)) {}

  void add(const Profile& profile, const ProfileNotes& notes) override {
    if (notes.after_loss) part_.doubt = phrase("frames were lost while it was scanned");
    gathered_.add(part_, keep_profile(profile, 0));
  }

  void finish(bool whole) override {
    if (!whole) part_.doubt = phrase("the scan was cut short");
    if (part_.doubt.empty() && part_.profiles.empty())
      part_.doubt = phrase("nothing was seen between start and stop");
    part_.left_sheet_at = Clock::now();
    sink_(std::exchange(part_, {}));
    gathered_ = {};
  }

  [[nodiscard]] double travel_mm() const override { return 0; }

 private:
  Sink sink_;
  CutPart part_;
  WholeProfiles gathered_;
};

class LengthCutter final : public BeltCutter {
 public:
  LengthCutter(CutterSetup setup, Sink sink) : BeltCutter(std::move(setup), std::move(sink)) {}

  void finish(bool /*whole*/) override {
    if (!part_) return;
    // A scan that is a whole number of pieces long ends one step before the last one does.
    if (travel_mm() + 1.5 * step_mm_ < ends_at_mm_)
      part_->doubt = phrase("the scan ended before the part did");
    hand_on();
  }

 private:
  void advance(const Profile& profile, const Advance& advance) override {
    constexpr double kRoundingMm = 1e-6;
    constexpr int kMostPiecesAtOnce = 1000;  // more is an encoder's jump, and no travel
    step_mm_ = advance.step_mm;
    if (!part_) begin_at(advance.travel_mm);
    for (int piece = 0;; ++piece) {
      if (advance.blind_mm) part_->blind_mm.push_back(*advance.blind_mm);
      if (advance.travel_mm < ends_at_mm_ - kRoundingMm) break;
      hand_on();
      begin_at(piece < kMostPiecesAtOnce ? ends_at_mm_ : advance.travel_mm);
    }
    for (const ScanPoint& point : profile.points)
      part_->box_mm.extend(frame_.belt_from_cloud() * profile.place_mm(point));
    gathered_.add(*part_, keep_profile(profile, advance.travel_mm));
  }

  void begin_at(double travel_mm) {
    part_ = new_part();
    gathered_ = {};
    ends_at_mm_ = travel_mm + setup_.rules.length_mm;
  }

  void hand_on() {
    CutPart part = *std::exchange(part_, std::nullopt);
    if (part.profiles.empty() && part.doubt.empty()) part.doubt = phrase("nothing was seen along its length");
    part.padded_mm = part.box_mm;
    if (const auto& across_mm = setup_.rules.across_mm; across_mm && !part.box_mm.isEmpty()) {
      part.padded_mm.min().x() = part.box_mm.min().x() = (*across_mm)[0];
      part.padded_mm.max().x() = part.box_mm.max().x() = (*across_mm)[1];
    }
    // An endless product stays where it is across the belt.
    const double half_width_mm = std::max(-part.box_mm.min().x(), part.box_mm.max().x());
    if (!part.box_mm.isEmpty()) {
      part.box_mm.min().x() = -half_width_mm;
      part.box_mm.max().x() = half_width_mm;
    }
    part.left_at_mm = std::min(ends_at_mm_, travel_mm());
    if (!part.profiles.empty()) part.left_sheet_at = part.profiles.back()->profile.arrival;
    sink_(std::move(part));
  }

  std::optional<CutPart> part_;
  WholeProfiles gathered_;
  double ends_at_mm_ = 0;
  double step_mm_ = 0;
};

}  // namespace

BeltCutter::BeltCutter(CutterSetup setup, Sink sink)
    : setup_(std::move(setup)), sink_(std::move(sink)), frame_(setup_.rig, setup_.laser, setup_.direction) {}

void BeltCutter::add(const Profile& profile, const ProfileNotes& notes) {
  constexpr double kLeastStepMm = 0.002;  // less is an encoder's jitter
  constexpr double kLeastTurnMm = 1;
  constexpr double kBlindSteps = 1.5;
  double travel_mm = frame_.travel_mm(profile.pose);
  // Farther behind its start than it ever was ahead of it, the belt runs the other way.
  if (start_mm_ && *start_mm_ - travel_mm > std::max(farthest_mm_ - *start_mm_, kLeastTurnMm)) {
    finish(false);
    setup_.direction = -setup_.direction;
    frame_ = BeltFrame(setup_.rig, setup_.laser, setup_.direction);
    travel_mm = -travel_mm;
    start_mm_.reset();
  }
  Advance next{.travel_mm = travel_mm, .lines = notes.lines};
  if (start_mm_) {
    next.step_mm = travel_mm - farthest_mm_;
    if (next.step_mm < kLeastStepMm) return;
    if (notes.after_loss && next.step_mm > kBlindSteps * last_step_mm_) {
      next.blind_mm = {farthest_mm_, travel_mm};
      next.step_mm = std::max(last_step_mm_, kLeastStepMm);
    }
    last_step_mm_ = next.step_mm;
  } else {
    start_mm_ = travel_mm;
  }
  farthest_mm_ = travel_mm;
  advance(profile, next);
}

std::shared_ptr<KeptProfile> keep_profile(const Profile& profile, double travel_mm) {
  auto kept = std::make_shared<KeptProfile>(KeptProfile{
      .profile = profile, .points = {profile.points.begin(), profile.points.end()}, .travel_mm = travel_mm});
  kept->profile.points = {};
  return kept;
}

CutPart BeltCutter::new_part() const {
  CutPart part{.belt = frame_};
  part.facts.frame = frame_.has_table() ? CloudFrame::Table : CloudFrame::Camera;
  part.facts.up = frame_.belt_from_cloud().row(2);
  return part;
}

std::unique_ptr<PartCutter> make_part_cutter(const CutterSetup& setup, PartCutter::Sink sink) {
  setup.rules.validate();
  if (setup.rules.by == PartsBy::Signal) return std::make_unique<SignalCutter>(std::move(sink));
  if (setup.rules.by == PartsBy::Length) return std::make_unique<LengthCutter>(setup, std::move(sink));
  return make_height_cutter(setup, std::move(sink));
}

}  // namespace sheetlight
