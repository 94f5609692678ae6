#include "core/scan/stages/exposures.hpp"

#include <algorithm>
#include <vector>

namespace sheetlight {
namespace {

/// From this share of full scale on, speckle outweighs the sensor's noise, so more light would gain nothing.
constexpr double kWellExposedShare = 0.2;

class ExposureMerger final : public ProfileStage {
 public:
  explicit ExposureMerger(std::size_t exposures) : exposures_(exposures) {}

  void add(const Profile& profile, const ProfileSink& next) override {
    if (cycles_.size() <= profile.laser) cycles_.resize(profile.laser + 1U);
    Cycle& cycle = cycles_[profile.laser];
    if (cycle.count > 0 && profile.frame / exposures_ != cycle.shots[0].profile.frame / exposures_)
      merge(cycle, next);
    cycle.shots.resize(exposures_);
    Shot& shot = cycle.shots[cycle.count++];
    shot.profile = profile;
    shot.points.assign(profile.points.begin(), profile.points.end());
    if (cycle.count == exposures_ || (profile.frame + 1) % exposures_ == 0) merge(cycle, next);
  }

  void flush(const ProfileSink& next) override {
    for (Cycle& cycle : cycles_) {
      if (cycle.count > 0) merge(cycle, next);
    }
  }

 private:
  struct Shot {
    Profile profile;
    std::vector<ScanPoint> points;
    std::size_t done = 0;
  };
  struct Cycle {
    std::vector<Shot> shots;
    std::size_t count = 0;
  };

  /// The points of `line` that come next in a shot.
  static std::span<const ScanPoint> take_line(Shot& shot, int line) {
    const std::size_t first = shot.done;
    while (shot.done < shot.points.size() && shot.points[shot.done].column == line) ++shot.done;
    return std::span(shot.points).subspan(first, shot.done - first);
  }

  /// Higher is better.
  static double merit(const Profile& profile, std::span<const ScanPoint> points) {
    const int intensity = std::ranges::max(points, {}, &ScanPoint::intensity).intensity;
    const double share = static_cast<double>(intensity) / profile.full_scale;
    return share < kWellExposedShare ? share : 1 + 1 / profile.exposure_us.value_or(1);
  }

  void merge(Cycle& cycle, const ProfileSink& next) {
    const std::span shots(cycle.shots.data(), std::exchange(cycle.count, 0));
    Profile merged = shots[0].profile;
    points_.clear();
    for (Shot& shot : shots) shot.done = 0;
    for (int line = next_line(shots); line <= UINT16_MAX; line = next_line(shots)) {
      std::span<const ScanPoint> best;
      const Profile* source = nullptr;
      for (Shot& shot : shots) {
        const std::span<const ScanPoint> seen = take_line(shot, line);
        if (seen.empty() || (source != nullptr && merit(shot.profile, seen) <= merit(*source, best)))
          continue;
        best = seen;
        source = &shot.profile;
      }
      for (ScanPoint point : best) {
        const Eigen::Vector3f place_mm = (source->place_mm(point) - merged.origin_mm).cast<float>();
        point.x_mm = place_mm.x();
        point.y_mm = place_mm.y();
        point.z_mm = place_mm.z();
        points_.push_back(point);
      }
    }
    merged.exposure_us.reset();
    merged.points = points_;
    next(merged);
  }

  static int next_line(std::span<const Shot> shots) {
    int line = UINT16_MAX + 1;
    for (const Shot& shot : shots) {
      if (shot.done < shot.points.size()) line = std::min<int>(line, shot.points[shot.done].column);
    }
    return line;
  }

  std::size_t exposures_;
  std::vector<Cycle> cycles_;  // for each laser
  std::vector<ScanPoint> points_;
};

}  // namespace

std::unique_ptr<ProfileStage> make_exposure_merger(const ScanOptions& options) {
  return std::make_unique<ExposureMerger>(options.exposures_us.size());
}

}  // namespace sheetlight
