#include "core/scan/space_time/frame_window.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/profile/line/space_time.hpp"

namespace sheetlight {
namespace {

/// Fine steps need many frames to cross the sheet; with large frames, memory sets the limit.
constexpr std::size_t kSpanBytes = std::size_t{48} << 20;
constexpr std::size_t kLongestSpan = 128;
/// Closer neighbours are passed over, so that those that are taken reach across the whole sheet.
constexpr double kLeastSpacingSigmas = 0.3;
/// With fewer neighbours on a side, a spot that crosses the sheet a little aside is cut off while it is
/// bright.
constexpr double kCutSigmas = 3;
/// The motion is taken between neighbours this far apart, which evens out a table of poses' noise.
constexpr int kMotionNeighbours = 4;

int span_for(const ImageLayout& layout) {
  return static_cast<int>(
      std::clamp<std::size_t>(kSpanBytes / layout.size_bytes(), kMostNeighbours, kLongestSpan));
}

/// A crossing that is worked out from one flank alone is seldom off by more than this, in fine steps and
/// in coarse ones.
constexpr double kCutDoubtSigmas = 0.1;
constexpr double kCoarseCutDoubtSigmas = 0.4;
/// A spot's own time of crossing, and its own sigma, make its error up to this many times the typical one.
constexpr double kUnevenDoubts = 2;

/// How far the neighbours' spacing alone moves the centroid of a spot that crosses the sheet in its own
/// frame.
double centroid_bias(const Passage& passage, double sigma_travel) {
  const Passage::Neighbour* middle = passage.neighbours + kMostNeighbours;
  bool even = true;
  for (int i = 1; i <= std::min(passage.before, passage.after); ++i)
    even = even && std::abs(middle[i].travel + middle[-i].travel) < 0.01 * sigma_travel;
  if (even) return 0;
  double mass = 0;
  double moment = 0;
  for (int i = 1 - passage.before; i < passage.after; ++i) {
    const double sigmas = middle[i].travel / sigma_travel;
    const double weight = std::max(std::exp(-sigmas * sigmas / 2) - kTrackFloor, 0.0) *
                          (middle[i + 1].travel - middle[i - 1].travel);
    mass += weight;
    moment += weight * middle[i].travel;
  }
  return mass > 0 ? std::abs(moment / mass) : 0;
}

using Rows = Eigen::Matrix<double, 3, 4>;

void store_rows(const Rows& rows, float (&target)[3][4]) {
  Eigen::Matrix<float, 3, 4, Eigen::RowMajor>::Map(&target[0][0]) = rows.cast<float>();
}

}  // namespace

// A frame waits for a span, looks back by another, and a laser-off picture serves for half of one.
int FrameWindow::kept_pictures(const ImageLayout& layout) { return 5 * span_for(layout) / 2 + 4; }

void FrameWindow::reset(const ImageLayout& layout, std::size_t slots) {
  span_ = span_for(layout);
  slots_ = static_cast<std::int64_t>(slots);
  entries_.resize(std::bit_ceil(static_cast<std::size_t>(2 * span_ + 2)));
  added_ = taken_ = pictures_ = 0;
}

int FrameWindow::add_picture() { return static_cast<int>(pictures_++ % slots_); }

bool FrameWindow::is_fresh(int slot) const { return (pictures_ - slot) % slots_ <= span_ / 2; }

void FrameWindow::add(QueuedFrame frame) {
  entries_[static_cast<std::size_t>(added_++) & (entries_.size() - 1)] = {std::move(frame), pictures_ - 1};
}

bool FrameWindow::oldest_is_ready(const SheetGauge& gauge) const {
  const Entry& own = at(taken_);
  return pictures_ - own.picture > span_ ||
         std::abs(gauge.position() - own.frame.profile.pose.position) >= gauge.reach_travel();
}

FrameWindow::Side FrameWindow::neighbours(int way, const SheetGauge& gauge) const {
  const Entry& own = at(taken_);
  const double reach = gauge.reach_travel();
  const double spacing = std::min(kLeastSpacingSigmas * gauge.sigma_travel(), reach / kMostNeighbours);
  Side side;
  double reached = 0;
  for (std::int64_t number = taken_ + way; number >= 0 && number < added_ && side.count < kMostNeighbours;
       number += way) {
    const Entry& other = at(number);
    if (std::abs(other.picture - own.picture) > span_) break;
    if (other.frame.series != own.frame.series) continue;
    // A changed exposure would pass for the sheet's own brightening.
    if (other.frame.profile.exposure_us != own.frame.profile.exposure_us) break;
    const double travel = other.frame.profile.pose.position - own.frame.profile.pose.position;
    const double onward = side.count == 0 ? std::abs(travel) : side.direction * travel;
    // After a reversal, backlash leaves the positions in doubt.
    if (onward > reach || onward < reached - spacing) break;
    if (onward < reached + spacing) continue;
    reached = onward;
    side.direction = travel > 0 ? 1 : -1;
    side.entries[side.count++] = &other;
  }
  return side;
}

QueuedFrame FrameWindow::take_oldest(const SheetGauge& gauge, Passage& passage) {
  Side past = neighbours(-1, gauge);
  Side future = neighbours(1, gauge);
  Entry& own = entries_[static_cast<std::size_t>(taken_++) & (entries_.size() - 1)];
  const Pose& pose = own.frame.profile.pose;
  passage.before = passage.after = 0;
  // After a reversal the frames on one side go back over those on the other.
  if (past.direction == future.direction) (past.count < future.count ? past : future) = {};
  if (past.count + future.count >= 2) {
    const double direction = future.count > 0 ? future.direction : -past.direction;
    const auto neighbour = [&](const Entry& entry) {
      const QueuedFrame& frame = entry.frame;
      return Passage::Neighbour{static_cast<float>(direction * (frame.profile.pose.position - pose.position)),
                                static_cast<std::int16_t>(frame.task.picture),
                                static_cast<std::int16_t>(frame.task.laser_off)};
    };
    Passage::Neighbour* middle = passage.neighbours + kMostNeighbours;
    *middle = neighbour(own);
    for (; passage.before < past.count; ++passage.before)
      middle[-1 - passage.before] = neighbour(*past.entries[passage.before]);
    for (; passage.after < future.count; ++passage.after)
      middle[1 + passage.after] = neighbour(*future.entries[passage.after]);

    const int apart = std::clamp(std::min(past.count, future.count), 1, kMotionNeighbours) - 1;
    const Pose& earlier = past.count > 0 ? past.entries[apart]->frame.profile.pose : pose;
    const Pose& later = future.count > 0 ? future.entries[apart]->frame.profile.pose : pose;
    const double travel = std::abs(later.position - earlier.position);
    const Rows rate = (later.cloud_from_camera.affine() - earlier.cloud_from_camera.affine()) / travel;
    const Rows twist = pose.cloud_from_camera.linear().transpose() * rate;
    store_rows(-twist, passage.velocity);
    store_rows(rate, passage.pose_rate);
    store_rows(rate.leftCols<3>() * twist / 2, passage.pose_bend);
    passage.chord = static_cast<float>(travel / 2);
    const double sigma = gauge.sigma_travel();
    const double cut =
        1 - std::min(-middle[-past.count].travel, middle[future.count].travel) / (kCutSigmas * sigma);
    passage.cut_sigma_mm = cut > 0 && gauge.measured() ? static_cast<float>(gauge.track_sigma_mm()) : 0;
    const bool fine = middle[future.count].travel - middle[-past.count].travel <
                      kCutGapSigmas * sigma * (past.count + future.count);
    passage.doubt_travel =
        static_cast<float>(cut > 0 ? cut * (fine ? kCutDoubtSigmas : kCoarseCutDoubtSigmas) * sigma
                                   : kUnevenDoubts * centroid_bias(passage, sigma));
  }
  QueuedFrame taken = own.frame;
  own.frame.texture_copy.reset();
  return taken;
}

}  // namespace sheetlight
