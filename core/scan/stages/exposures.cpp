#include "core/scan/stages/exposures.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/parallel.hpp"

namespace sheetlight {
namespace {

/// From this share of full scale on, speckle outweighs the sensor's noise, so more light would gain nothing.
constexpr double kWellExposedShare = 0.2;

/// The profiles of one round of the exposures.
struct ExposureRound {
  std::array<Profile, kMostExposures> shots;
  std::size_t count = 0;
};

/// Ranks the points of one profile against those of its round's others. Higher is better.
class ExposureMerit {
 public:
  ExposureMerit() = default;
  explicit ExposureMerit(const Profile& shot)
      : per_level_(1.0 / shot.full_scale), when_well_exposed_(1 + 1 / shot.exposure_us.value_or(1)) {}

  [[nodiscard]] double of(std::span<const ScanPoint> points) const {
    int intensity = -1;
    for (const ScanPoint& point : points) intensity = std::max<int>(intensity, point.intensity);
    const double share = intensity * per_level_;
    return share < kWellExposedShare ? share : when_well_exposed_;
  }

 private:
  double per_level_ = 0;
  double when_well_exposed_ = 0;
};

/// Takes the points of `line` from the front of those that are left.
std::span<const ScanPoint> take_line(std::span<const ScanPoint>& points, int line) {
  std::size_t count = 0;
  while (count < points.size() && points[count].column == line) ++count;
  return std::exchange(points, points.subspan(count)).first(count);
}

int next_line(std::span<const Profile> shots) {
  int line = UINT16_MAX + 1;
  for (const Profile& shot : shots) {
    if (!shot.points.empty()) line = std::min<int>(line, shot.points[0].column);
  }
  return line;
}

/// The result's points are those that it puts in `points`.
Profile merge_round(ExposureRound round, std::vector<ScanPoint>& points) {
  const std::span shots(round.shots.data(), round.count);
  Profile merged = shots[0];
  std::array<ExposureMerit, kMostExposures> merits;
  std::array<Eigen::Vector3f, kMostExposures> shifts_mm;
  std::size_t most = 0;
  for (std::size_t i = 0; i < shots.size(); ++i) {
    merits[i] = ExposureMerit(shots[i]);
    shifts_mm[i] = (shots[i].origin_mm - merged.origin_mm).cast<float>();
    most += shots[i].points.size();
  }
  points.resize(std::max(points.size(), most));
  std::size_t count = 0;
  for (int line = next_line(shots); line <= UINT16_MAX; line = next_line(shots)) {
    std::span<const ScanPoint> best;
    double best_merit = -1;
    std::size_t source = 0;
    for (std::size_t i = 0; i < shots.size(); ++i) {
      const std::span<const ScanPoint> seen = take_line(shots[i].points, line);
      const double merit = merits[i].of(seen);
      if (seen.empty() || merit <= best_merit) continue;
      best = seen;
      best_merit = merit;
      source = i;
    }
    for (ScanPoint point : best) {
      point.x_mm += shifts_mm[source].x();
      point.y_mm += shifts_mm[source].y();
      point.z_mm += shifts_mm[source].z();
      points[count++] = point;
    }
  }
  merged.exposure_us.reset();
  merged.points = std::span(points).first(count);
  return merged;
}

class ExposureMerger final : public ProfileStage {
 public:
  explicit ExposureMerger(std::size_t exposures) : exposures_(exposures) {}

  void add(std::span<const Profile> profiles, const BatchSink& next) override {
    for (const Profile& profile : profiles) {
      if (open_.size() <= profile.laser) open_.resize(profile.laser + 1U);
      ExposureRound& round = open_[profile.laser].round;
      if (profile.frame / exposures_ != round.shots[0].frame / exposures_) close(round);
      round.shots[round.count++] = profile;
      if (round.count == exposures_ || (profile.frame + 1) % exposures_ == 0) close(round);
    }
    merge_closed(next);
    for (OpenRound& open : open_) open.hold_points();
  }

  void flush(const BatchSink& next) override {
    for (OpenRound& open : open_) close(open.round);
    merge_closed(next);
  }

 private:
  /// One that waits for the next batch needs a copy of its points.
  struct OpenRound {
    ExposureRound round;
    std::array<std::vector<ScanPoint>, kMostExposures> held;

    void hold_points() {
      for (std::size_t i = 0; i < round.count; ++i) {
        std::span<const ScanPoint>& points = round.shots[i].points;
        if (points.data() != held[i].data()) held[i].assign(points.begin(), points.end());
        points = std::span(held[i]).first(points.size());
      }
    }
  };

  void close(ExposureRound& round) {
    if (round.count > 0) closed_.push_back(round);
    round.count = 0;
  }

  void merge_closed(const BatchSink& next) {
    merged_.resize(closed_.size());
    points_.resize(std::max(points_.size(), closed_.size()));
    parallel_ranges(closed_.size(), kProfilesPerCore / kMostExposures,
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t i = begin; i < end; ++i)
                        merged_[i] = merge_round(closed_[i], points_[i]);
                    });
    closed_.clear();
    if (!merged_.empty()) next(merged_);
  }

  std::size_t exposures_;
  std::vector<OpenRound> open_;  // for each laser
  std::vector<ExposureRound> closed_;
  std::vector<Profile> merged_;
  std::vector<std::vector<ScanPoint>> points_;
};

}  // namespace

std::unique_ptr<ProfileStage> make_exposure_merger(const ScanOptions& options) {
  return std::make_unique<ExposureMerger>(options.exposures_us.size());
}

}  // namespace sheetlight
