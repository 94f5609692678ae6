#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <utility>

#include "jobs/line/cutting/belt_cutter.hpp"
#include "jobs/line/cutting/belt_holes.hpp"

/// Parts are the connected pieces of what stands on the belt. The belt is divided into narrow lanes, each of
/// which remembers the last thing that stood in it; a new run of standing points joins whatever stood in or
/// near its lanes within the gap, or within the shadow of a drop. Stretches of lost frames count as no way at
/// all, so a loss never splits a part.
namespace sheetlight {
namespace {

constexpr int kLanesInGap = 6;
/// Fewer neighbouring points that stand are strays.
constexpr std::size_t kFewestRunPoints = 3;
/// Something that has not ended after so many times the longest part is reported, and the belt learnt anew.
constexpr double kEndlessInLongest = 3;

struct Lane {
  std::int64_t label = 0;
  double seen_at_mm = 0;  ///< By the way that was seen.
  double rise_mm = 0;
  bool belt_since = false;
};

struct OpenPart {
  std::vector<std::int64_t> labels;
  Eigen::AlignedBox3d box_mm;
  double area_mm2 = 0;
  double came_at_mm = 0;
  double left_at_mm = 0;
  Clock::time_point left_sheet_at;
  double last_seen_at_mm = 0;  ///< By the way that was seen.
  bool at_start = false;
  bool at_side = false;
  bool overflowed = false;
  bool in_lanes = true;  ///< Something may still join it.

  [[nodiscard]] double length_mm() const { return box_mm.sizes().y(); }

  void absorb(const OpenPart& other) {
    labels.insert(labels.end(), other.labels.begin(), other.labels.end());
    box_mm.extend(other.box_mm);
    area_mm2 += other.area_mm2;
    came_at_mm = std::min(came_at_mm, other.came_at_mm);
    at_start = at_start || other.at_start;
    at_side = at_side || other.at_side;
    overflowed = overflowed || other.overflowed;
  }
};

class HeightCutter final : public BeltCutter {
 public:
  HeightCutter(CutterSetup setup, Sink sink)
      : BeltCutter(std::move(setup), std::move(sink)),
        rules_(setup_.rules),
        lane_mm_(rules_.gap_mm / kLanesInGap),
        level_(frame_.has_table(), rules_.min_height_mm),
        holes_(rules_),
        shortest_part_mm_(rules_.min_length_mm ? rules_.min_length_mm : setup_.part_length_mm) {}

  void finish(bool /*whole*/) override {
    while (!open_.empty()) {
      const auto first = first_to_leave();
      hand_on(first, seen_mm_ - first->second.last_seen_at_mm < rules_.gap_mm
                         ? phrase("it was cut off: the scan ended while it was under the sheet")
                         : std::string());
    }
    report_holes();
    holes_.forget();
    lanes_.clear();
    kept_.clear();
    blind_.clear();
    kept_points_ = 0;
    seen_mm_ = 0;
  }

  [[nodiscard]] std::int64_t specks() const override { return specks_; }

 private:
  using OpenParts = std::map<std::int64_t, OpenPart>;

  void advance(const Profile& profile, const Advance& advance) override {
    seen_mm_ += advance.step_mm;
    step_mm_ = advance.step_mm;
    std::shared_ptr<KeptProfile> kept = keep_profile(profile, advance.travel_mm);
    place_on_belt(*kept);
    if (advance.blind_mm) note_blind(*advance.blind_mm);
    if (advance.step_mm == 0) {
      level_.learn(points_mm_);
    } else if (level_.follow(points_mm_, advance.step_mm)) {
      report(phrase("it was cut off: it lay under the sheet when the scan began"), advance.travel_mm);
      holes_.forget();
    }
    find_runs(*kept);
    for (StandingRun& run : kept->runs) run.label = join(*kept, run, advance);
    kept_points_ += kept->points.size();
    kept_.push_back(std::move(kept));
    forget_lanes();
    find_holes(advance);
    report_holes();
    hand_on_finished(advance.travel_mm);
    forget_profiles(advance.travel_mm);
  }

  /// Fills `points_mm_`, whose "along" counts from the profile's travel so that floats suffice.
  void place_on_belt(KeptProfile& kept) {
    const Eigen::Matrix3f belt_from_cloud = frame_.belt_from_cloud().cast<float>();
    const Eigen::Vector3f origin_mm =
        (frame_.belt_from_cloud() * kept.profile.origin_mm - Eigen::Vector3d(0, kept.travel_mm, 0))
            .cast<float>();
    points_mm_.clear();
    std::size_t count = 0;
    for (const ScanPoint& point : kept.points) {
      const Eigen::Vector3f place =
          origin_mm + belt_from_cloud * Eigen::Vector3f(point.x_mm, point.y_mm, point.z_mm);
      if (rules_.across_mm && (place.x() < (*rules_.across_mm)[0] || place.x() > (*rules_.across_mm)[1]))
        continue;
      points_mm_.push_back(place);
      kept.points[count++] = point;
    }
    kept.points.resize(count);
  }

  [[nodiscard]] std::int64_t lane_of(const Eigen::Vector3f& point_mm) const {
    return static_cast<std::int64_t>(std::floor(point_mm.x() / lane_mm_));
  }

  [[nodiscard]] double rise_of(const Eigen::Vector3f& point_mm) const {
    return point_mm.z() - level_.at(point_mm.x());
  }

  void find_runs(KeptProfile& kept) {
    const auto stands = [&](std::size_t i) {
      return !level_.known() || rise_of(points_mm_[i]) > rules_.min_height_mm;
    };
    const auto near_last = [&](std::size_t i) {
      return std::abs(points_mm_[i].x() - points_mm_[i - 1].x()) <= rules_.gap_mm;
    };
    std::int64_t marked = std::numeric_limits<std::int64_t>::min();
    for (std::size_t i = 0; i < points_mm_.size();) {
      if (!stands(i)) {
        if (const std::int64_t lane = lane_of(points_mm_[i]); std::exchange(marked, lane) != lane) {
          if (const auto found = lanes_.find(lane); found != lanes_.end()) found->second.belt_since = true;
        }
        ++i;
        continue;
      }
      const std::size_t begin = i;
      for (++i; i < points_mm_.size() && stands(i) && near_last(i);) ++i;
      if (i - begin >= kFewestRunPoints) kept.runs.push_back({begin, i, 0});
    }
  }

  /// How far behind what last stood in a lane something of this height still belongs to it.
  [[nodiscard]] double reach_mm(const Lane& lane, double drop_mm) const {
    constexpr double kLeastGapSteps = 1.5;
    return std::max(rules_.gap_mm, kLeastGapSteps * step_mm_) +
           (lane.belt_since ? 0 : frame_.shadow_per_mm() * drop_mm);
  }

  std::int64_t join(const KeptProfile& kept, const StandingRun& run, const Advance& advance) {
    Eigen::AlignedBox3f box;
    fronts_.clear();
    for (std::size_t i = run.begin; i < run.end; ++i) {
      const Eigen::Vector3f& point = points_mm_[i];
      box.extend(point);
      if (fronts_.empty() || fronts_.back().first != lane_of(point))
        fronts_.emplace_back(lane_of(point), rise_of(point));
    }
    std::int64_t label = 0;
    const auto meet = [&](std::int64_t other) {
      if (label != 0 && other != label) merge(std::max(label, other), std::min(label, other));
      label = label == 0 ? other : std::min(label, other);
    };
    const auto last = lanes_.upper_bound(lane_of(box.max()) + kLanesInGap);
    for (auto lane = lanes_.lower_bound(lane_of(box.min()) - kLanesInGap); lane != last; ++lane) {
      if (seen_mm_ - lane->second.seen_at_mm <= reach_mm(lane->second, 0)) meet(lane->second.label);
    }
    for (const auto& [number, rise_mm] : fronts_) {
      const auto lane = lanes_.find(number);
      if (lane != lanes_.end() && seen_mm_ - lane->second.seen_at_mm <=
                                      reach_mm(lane->second, std::abs(lane->second.rise_mm - rise_mm)))
        meet(lane->second.label);
    }
    if (label == 0) {
      label = ++last_label_;
      open_[label] = {
          .labels = {label}, .came_at_mm = advance.travel_mm, .at_start = seen_mm_ < kClearStartMm};
    }
    for (const auto& [number, rise_mm] : fronts_) lanes_[number] = {label, seen_mm_, rise_mm, false};

    OpenPart& part = open_.at(label);
    part.box_mm.extend(box.cast<double>().translated(Eigen::Vector3d(0, advance.travel_mm, 0)));
    part.area_mm2 += box.sizes().x() * advance.step_mm;
    part.left_at_mm = advance.travel_mm;
    part.left_sheet_at = kept.profile.arrival;
    part.last_seen_at_mm = seen_mm_;
    part.at_side = part.at_side || kept.points[run.begin].column == 0 ||
                   kept.points[run.end - 1].column + 1 == advance.lines ||
                   (rules_.across_mm && (box.min().x() - lane_mm_ < (*rules_.across_mm)[0] ||
                                         box.max().x() + lane_mm_ > (*rules_.across_mm)[1]));
    return label;
  }

  void merge(std::int64_t gone, std::int64_t stays) {
    open_.at(stays).absorb(open_.at(gone));
    open_.erase(gone);
    for (auto& [number, lane] : lanes_) {
      if (lane.label == gone) lane.label = stays;
    }
  }

  /// A shadow on a dark belt without a table could be of any depth; this is taken for the deepest.
  [[nodiscard]] double deepest_drop_mm(const Lane& lane) const {
    const double own_mm = open_.at(lane.label).box_mm.sizes().z();
    return level_.known() ? lane.rise_mm : std::max(own_mm, rules_.gap_mm);
  }

  void forget_lanes() {
    std::erase_if(lanes_, [&](const auto& entry) {
      const Lane& lane = entry.second;
      return seen_mm_ - lane.seen_at_mm > reach_mm(lane, deepest_drop_mm(lane));
    });
    for (auto& [label, part] : open_) part.in_lanes = false;
    for (const auto& [number, lane] : lanes_) open_.at(lane.label).in_lanes = true;
  }

  void find_holes(const Advance& advance) {
    for (const Eigen::Vector3f& point : points_mm_)
      holes_.see(point.x(), level_.known() && rise_of(point) <= rules_.min_height_mm);
    holes_.advance(advance.travel_mm, advance.step_mm, [&](double from_mm, double to_mm) {
      const auto lane = lanes_.lower_bound(std::llround(from_mm / lane_mm_) - kLanesInGap);
      return lane != lanes_.end() && lane->first <= std::llround(to_mm / lane_mm_) + kLanesInGap;
    });
  }

  /// Each waits for the parts that left the sheet before it.
  void report_holes() {
    const double before_mm =
        open_.empty() ? std::numeric_limits<double>::infinity() : first_to_leave()->second.left_at_mm;
    while (const std::optional<Eigen::AlignedBox2d> hole_mm = holes_.take(before_mm)) {
      report(
          phrase("it hid {:.0f} by {:.0f} mm of the belt and gave no points: it is too dark, or too tall for "
                 "the view",
                 hole_mm->sizes().x(), hole_mm->sizes().y()),
          hole_mm->max().y());
    }
  }

  /// With the belt beneath it.
  [[nodiscard]] Eigen::AlignedBox3d padded(const OpenPart& part) const {
    const Eigen::Vector3d padding_mm(rules_.padding_mm, rules_.padding_mm, 0);
    Eigen::AlignedBox3d box(part.box_mm.min() - padding_mm, part.box_mm.max() + padding_mm);
    if (level_.known()) box.min().z() = std::min(box.min().z(), level_.at(box.center().x()));
    return box;
  }

  OpenParts::iterator first_to_leave() {
    return std::ranges::min_element(open_, {}, [](const auto& entry) {
      return std::pair(entry.second.left_at_mm, entry.second.box_mm.min().x());
    });
  }

  void hand_on_finished(double travel_mm) {
    while (!open_.empty()) {
      const auto first = first_to_leave();
      if (first->second.in_lanes || travel_mm < frame_.crossings_mm(padded(first->second))[1]) break;
      hand_on(first, {});
    }
    const auto endless = std::ranges::find_if(open_, [&](const auto& entry) {
      return entry.second.length_mm() > kEndlessInLongest * rules_.max_length_mm;
    });
    if (endless == open_.end()) return;
    hand_on(endless, phrase("something under the sheet does not end; if it is a rail, leave it out with {}",
                            setting::kAcrossBelt));
    level_.learn(points_mm_);
  }

  [[nodiscard]] std::string doubt_of(const OpenPart& part) const {
    if (part.at_start) return phrase("it was cut off: it lay under the sheet when the scan began");
    if (part.length_mm() > rules_.max_length_mm) {
      return phrase("it is {:.1f} mm long, and {} is {:g} mm", part.length_mm(), setting::kMaxPartLength,
                    rules_.max_length_mm);
    }
    if (part.overflowed) return phrase("it has more than {} points", kMostPartPoints);
    if (rules_.min_length_mm && part.length_mm() < *rules_.min_length_mm) {
      return phrase("it is {:.1f} mm long, and {} is {:g} mm", part.length_mm(), setting::kMinPartLength,
                    *rules_.min_length_mm);
    }
    return {};
  }

  void hand_on(OpenParts::iterator which, const std::string& doubt) {
    OpenPart open = std::move(which->second);
    std::erase_if(lanes_, [&](const auto& entry) { return entry.second.label == which->first; });
    open_.erase(which);
    CutPart part = new_part();
    for (const BlindStretch& blind : blind_) {
      if (blind[1] >= open.came_at_mm && blind[0] <= open.left_at_mm) part.blind_mm.push_back(blind);
    }
    // The tip of a part that the scan's end, the view's side or a loss cut off may be as small as a speck.
    const bool maybe_more = !doubt.empty() || open.at_side || !part.blind_mm.empty();
    if (open.area_mm2 < rules_.min_area_mm2 * (maybe_more ? kTipShare : 1)) {
      ++specks_;
      return;
    }
    part.doubt = doubt.empty() ? doubt_of(open) : doubt;
    std::ranges::sort(open.labels);
    part.box_mm = open.box_mm;
    part.padded_mm = padded(open);
    part.labels = std::move(open.labels);
    part.left_at_mm = open.left_at_mm;
    part.left_sheet_at = open.left_sheet_at;
    part.at_side_of_view = open.at_side;
    const auto [from_mm, to_mm] = frame_.crossings_mm(part.padded_mm);
    for (const auto& kept : kept_) {
      if (!open.overflowed && kept->travel_mm >= from_mm && kept->travel_mm <= to_mm)
        part.profiles.push_back(kept);
    }
    if (level_.known()) {
      const Eigen::Vector3d normal = Eigen::Vector3d(-level_.slope(), 0, 1).normalized();
      part.facts.table.emplace(frame_.belt_from_cloud().transpose() * normal, -normal.z() * level_.at(0));
    }
    if (part.doubt.empty() && part.blind_mm.empty() && !rules_.min_length_mm && !setup_.part_length_mm)
      shortest_part_mm_ = std::min(shortest_part_mm_.value_or(open.length_mm()), open.length_mm());
    sink_(std::move(part));
  }

  /// For a part of which no points can be given.
  void report(std::string doubt, double travel_mm) {
    CutPart part = new_part();
    part.doubt = std::move(doubt);
    part.left_at_mm = travel_mm;
    sink_(std::move(part));
  }

  void note_blind(const BlindStretch& blind) {
    constexpr double kUsualShortestGaps = 3;  // until a part has shown its length
    const double length_mm = blind[1] - blind[0];
    blind_.push_back(blind);
    const auto under_sheet = [&](const auto& entry) { return entry.second.left_at_mm >= blind[0]; };
    if (length_mm < shortest_part_mm_.value_or(kUsualShortestGaps * rules_.gap_mm) ||
        (!shortest_part_mm_ && std::ranges::any_of(open_, under_sheet)))
      return;
    // What comes after so long a loss is not the part that was there before it.
    bool accounted = false;
    while (!open_.empty()) {
      const auto first = first_to_leave();
      const bool cut = under_sheet(*first);
      accounted = accounted || (cut && first->second.area_mm2 >= rules_.min_area_mm2);
      hand_on(first,
              cut ? phrase("frames were lost over {:.0f} mm of it and the belt", length_mm) : std::string());
    }
    if (!accounted)
      report(
          phrase("frames were lost over {:.0f} mm of belt, where a part may have passed unseen", length_mm),
          blind[1]);
  }

  void forget_profiles(double travel_mm) {
    // An inclined sheet may have lit the belt beside a part before it meets the part's top.
    constexpr double kTallestPartMm = 200;
    const Eigen::AlignedBox3d anywhere(Eigen::Vector3d::Zero(), Eigen::Vector3d::Constant(kTallestPartMm));
    const auto [early_mm, late_mm] = frame_.crossings_mm(anywhere);
    const double lead_mm = rules_.padding_mm + rules_.gap_mm + (late_mm - early_mm - kTallestPartMm);
    double needed_from_mm = travel_mm;
    for (auto& [label, part] : open_) {
      part.overflowed = part.overflowed || part.length_mm() > rules_.max_length_mm ||
                        (kept_points_ > kMostPartPoints &&
                         part.came_at_mm - lead_mm <= kept_.front()->travel_mm + step_mm_);
      if (!part.overflowed) needed_from_mm = std::min(needed_from_mm, part.came_at_mm);
    }
    while (kept_.size() > 1 &&
           (kept_.front()->travel_mm < needed_from_mm - lead_mm || kept_points_ > kMostPartPoints)) {
      kept_points_ -= kept_.front()->points.size();
      kept_.pop_front();
    }
    while (!blind_.empty() && blind_.front()[1] < needed_from_mm - lead_mm) blind_.pop_front();
  }

  /// A part that is met within this way of the scan's start may have begun before it.
  static constexpr double kClearStartMm = 0.5;
  static constexpr double kTipShare = 0.2;

  const PartRules rules_;
  const double lane_mm_;
  BeltLevel level_;
  BeltHoles holes_;
  std::optional<double> shortest_part_mm_;
  double seen_mm_ = 0;  // the travel without its blind stretches
  double step_mm_ = 0;
  std::int64_t last_label_ = 0;
  std::int64_t specks_ = 0;
  std::map<std::int64_t, Lane> lanes_;
  OpenParts open_;
  std::deque<std::shared_ptr<const KeptProfile>> kept_;
  std::size_t kept_points_ = 0;
  std::deque<BlindStretch> blind_;

  std::vector<Eigen::Vector3f> points_mm_;
  std::vector<std::pair<std::int64_t, double>> fronts_;  // a run's lanes, and its rise in each
};

}  // namespace

std::unique_ptr<PartCutter> make_height_cutter(const CutterSetup& setup, PartCutter::Sink sink) {
  return std::make_unique<HeightCutter>(setup, std::move(sink));
}

}  // namespace sheetlight
