#include "acquisition/stage/drive/motion_track.hpp"

#include <algorithm>
#include <cmath>

#include "acquisition/stage/controller/controller.hpp"

namespace sheetlight::stage {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kKeptReports = 1024;
constexpr std::size_t kLongestFit = 64;
/// Half a motor step, or the rounding of a report.
constexpr double kGrain = 0.007;

}  // namespace

void MotionTrack::add(const StageStatus& report) {
  if (!reports_.empty() && report.at <= reports_.back().at) return;
  if (reports_.size() == 2 * kKeptReports) reports_.erase(reports_.begin(), reports_.begin() + kKeptReports);
  reports_.push_back({report.at, to_seconds(report.uncertainty + 500us), report.position});
}

std::optional<double> MotionTrack::position_at(Clock::time_point time) const {
  if (reports_.empty() || time < reports_.front().at) return std::nullopt;
  const auto later = std::ranges::upper_bound(reports_, time, {}, &Sample::at);
  const std::size_t end = std::min<std::size_t>(later - reports_.begin() + 1, reports_.size());
  for (std::size_t count = std::min(kLongestFit, end); count >= 2; count = count * 2 / 3) {
    if (const std::optional<double> position = fit(end - count, end, time)) return position;
  }
  return reports_[end - 1].position;
}

std::optional<double> MotionTrack::fit(std::size_t begin, std::size_t end, Clock::time_point time) const {
  const auto seconds_of = [&](std::size_t i) { return to_seconds(reports_[i].at - time); };
  const auto weight_of = [&](std::size_t i) { return std::pow(reports_[i].uncertainty_s, -2); };
  double weights = 0;
  double mean_s = 0;
  double mean_position = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const double weight = weight_of(i);
    weights += weight;
    mean_s += weight / weights * (seconds_of(i) - mean_s);
    mean_position += weight / weights * (reports_[i].position - mean_position);
  }
  double spread = 0;
  double covariance = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const double from_mean_s = seconds_of(i) - mean_s;
    spread += weight_of(i) * from_mean_s * from_mean_s;
    covariance += weight_of(i) * from_mean_s * (reports_[i].position - mean_position);
  }
  const double speed = covariance / spread;
  for (std::size_t i = begin; i < end; ++i) {
    const double miss = mean_position + speed * (seconds_of(i) - mean_s) - reports_[i].position;
    if (!(std::abs(miss) <= std::abs(speed) * reports_[i].uncertainty_s + kGrain)) return std::nullopt;
  }
  return mean_position - speed * mean_s;
}

Clock::time_point FrameClock::time_of(const FrameInfo& frame) {
  const Clock::time_point arrival = frame.arrival == Clock::time_point{} ? Clock::now() : frame.arrival;
  if (!frame.time_ns) return arrival;
  const std::chrono::nanoseconds taken(*frame.time_ns);
  const Clock::duration offset = arrival.time_since_epoch() - taken;
  // The two clocks may drift apart by 100 parts in a million, and the camera's may restart.
  const bool steady = offset_ && offset < *offset_ + 2s;
  offset_ = steady ? std::min(offset, *offset_ + (arrival - previous_) / 10000) : offset;
  previous_ = arrival;
  return Clock::time_point(taken + *offset_);
}

}  // namespace sheetlight::stage
